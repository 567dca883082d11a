/* Finds out what a confirm promises, which depends on the queue's type and the server's version. */
#include "base/memory.h"
#include "base/text.h"
#include "rabbitmq/rabbitmq.h"

#define TYPE_ARGUMENT "x-queue-type"
#define FIRST_WITHOUT_FSYNC 313 /* version 3.13 */

static void find_version(const rabbit_link *self, char *version, size_t size)
{
    const amqp_table_t *properties = amqp_get_server_properties(self->connection);
    sbk_text_copy(version, size, "unknown");
    for (int i = 0; i < properties->num_entries; i++) {
        const amqp_table_entry_t *entry = &properties->entries[i];
        if (entry->key.len == 7 && memcmp(entry->key.bytes, "version", 7) == 0 &&
            entry->value.kind == AMQP_FIELD_KIND_UTF8)
            snprintf(version, size, "%.*s", (int)entry->value.value.bytes.len,
                     (const char *)entry->value.value.bytes.bytes);
    }
}

/* The server names the first argument that differs, and the value that the queue has for it. */
static const char *type_in_refusal(amqp_bytes_t complaint)
{
    char *text = sbk_strndup(complaint.bytes, complaint.len);
    const char *current =
        strstr(text, "arg '" TYPE_ARGUMENT "'") ? strstr(text, "current is") : NULL;
    const char *type = !current                    ? NULL
                       : strstr(current, "quorum") ? "quorum"
                       : strstr(current, "stream") ? "stream"
                                                   : "classic";
    free(text);
    return type;
}

/* Only a declaration reveals the type. It stays NULL if another argument differs as well. */
static sbk_status ask_type(rabbit_link *self, const char *queue, const char **type)
{
    const amqp_table_t *given = &rabbit_store_of(self)->queue_arguments;
    amqp_table_t table = {1, sbk_alloc((size_t)given->num_entries + 1, sizeof *table.entries)};
    table.entries[0] =
        (amqp_table_entry_t){amqp_cstring_bytes(TYPE_ARGUMENT),
                             {AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes("classic")}};
    for (int i = 0; i < given->num_entries; i++)
        table.entries[table.num_entries++] = given->entries[i];
    amqp_queue_declare(self->connection, CHANNEL, amqp_cstring_bytes(queue), false, true, false,
                       false, table);
    free(table.entries);
    *type = "classic";
    if (!rabbit_was_refused(self, CHANNEL, AMQP_PRECONDITION_FAILED))
        return rabbit_check_reply(self, "declare the queue");
    const amqp_channel_close_t *reason = amqp_get_rpc_reply(self->connection).reply.decoded;
    *type = type_in_refusal(reason->reply_text);
    return rabbit_open_channel(self, CHANNEL);
}

/* The queues of a mixed run do not exist yet, so one like them stands in. */
static sbk_status find_type(rabbit_link *self, const char **type)
{
    rabbit_store *store = rabbit_store_of(self);
    *type = sbk_pairs_get(&store->broker.settings, TYPE_ARGUMENT);
    if (*type)
        return SBK_OK;
    if (!store->broker.store.job->mixed)
        return ask_type(self, self->queue, type);
    amqp_queue_declare_ok_t found;
    if (rabbit_declare_queue(self, self->exchange, &store->queue_arguments, &found) != SBK_OK ||
        ask_type(self, self->exchange, type) != SBK_OK)
        return SBK_FAILED;
    return rabbit_delete_queue(self, self->exchange);
}

static const char *classic_promise(const rabbit_store *store, const char *version)
{
    if (!store->persist)
        return "the server's memory";
    char *rest = NULL;
    const unsigned long major = strtoul(version, &rest, 10);
    const unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    const char *layout = sbk_pairs_get(&store->broker.settings, "x-queue-version");
    if (major == 0 || major * 100 + minor >= FIRST_WITHOUT_FSYNC ||
        (layout && strcmp(layout, "1") != 0))
        return "the server's page cache at best, without fsync";
    return "a consumer or the server's disk, synced unless a policy selects queue version 2";
}

sbk_status rabbit_give_facts(rabbit_link *self)
{
    const rabbit_store *store = rabbit_store_of(self);
    const sbk_host *host = self->link.session.host;
    const char *type = NULL;
    if (store->broker.store.job->writes && find_type(self, &type) != SBK_OK)
        return SBK_FAILED;
    char version[32];
    find_version(self, version, sizeof version);
    host->fact("server", "RabbitMQ %s", version);
    host->fact("librabbitmq", "%s", amqp_version());
    if (!store->broker.store.job->writes)
        return SBK_OK;
    if (!type)
        host->fact("acknowledged", "%s, or more if this is a quorum queue",
                   classic_promise(store, version));
    else if (strcmp(type, "quorum") == 0)
        host->fact("acknowledged", "disk, synced, on a majority of the quorum queue's replicas");
    else if (strcmp(type, "stream") == 0)
        host->fact("acknowledged", "the page cache of a majority of the stream's replicas");
    else
        host->fact("acknowledged", "%s", classic_promise(store, version));
    return SBK_OK;
}
