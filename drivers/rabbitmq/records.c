/*
 * What SBK records on the server about the lasting queue, in three small queues beside it.
 *
 * sbk.TOPIC:runs has a consumer for each run that uses the queue. A run that removes messages
 * consumes exclusively, so the server keeps the two kinds apart. sbk.TOPIC:readers does the same
 * between reader runs, and by existing shows that one has come since the latest note.
 *
 * sbk.TOPIC:note holds one message, written by the last run to leave, which says how long the
 * queue then was. AMQP cannot look at a message without delivering it, and a delivery counts
 * towards a queue's limit, so a queue that has grown since is how foreign messages are noticed.
 * There is no note while a run changes the queue.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "rabbitmq/rabbitmq.h"

#define NOTE_TRIES 20
#define NOTE_PAUSE_NS (10 * SBK_MILLISECOND)
#define FULL " full"

rabbit_name rabbit_side_name(const rabbit_link *self, const char *suffix)
{
    rabbit_name name;
    snprintf(name.text, sizeof name.text, "sbk.%s:%s", rabbit_store_of(self)->broker.topic, suffix);
    return name;
}

/* The type is named, since a virtual host may have another default. */
static void declare_record(rabbit_link *self, amqp_channel_t channel, const rabbit_name *name,
                           bool auto_delete)
{
    amqp_table_entry_t entries[] = {
        {amqp_cstring_bytes("x-queue-type"),
         {AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes("classic")}},
        {amqp_cstring_bytes("x-max-length"), {AMQP_FIELD_KIND_I64, .value.i64 = 1}}};
    amqp_queue_declare(self->connection, channel, amqp_cstring_bytes(name->text), false, true,
                       false, auto_delete, (amqp_table_t){2, entries});
}

/* The server has one code for a queue that is taken and for a login that may not read it. */
static bool is_taken(const rabbit_link *self)
{
    const amqp_rpc_reply_t reply = amqp_get_rpc_reply(self->connection);
    if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION)
        return false;
    const amqp_bytes_t text = ((amqp_channel_close_t *)reply.reply.decoded)->reply_text;
    char *copy = sbk_strndup(text.bytes, text.len);
    const bool taken = !strstr(copy, "access to queue");
    free(copy);
    return taken;
}

/* SBK_EMPTY, with the channel closed, if another consumer or its departure is in the way. */
static sbk_status attend(rabbit_link *self, const rabbit_name *name, bool exclusive)
{
    amqp_basic_consume(self->connection, CLAIM_CHANNEL, amqp_cstring_bytes(name->text),
                       amqp_empty_bytes, false, true, exclusive, amqp_empty_table);
    if (!rabbit_was_refused(self, CLAIM_CHANNEL, AMQP_NOT_FOUND) &&
        !(is_taken(self) && rabbit_was_refused(self, CLAIM_CHANNEL, AMQP_ACCESS_REFUSED)))
        return rabbit_check_reply(self, "claim the queue");
    self->claiming = false;
    return SBK_EMPTY;
}

static sbk_status release(rabbit_link *self)
{
    if (!self->claiming)
        return SBK_OK;
    self->claiming = false;
    return rabbit_close_channel(self, CLAIM_CHANNEL);
}

sbk_status rabbit_claim(sbk_link *link, sbk_role role)
{
    rabbit_link *self = (rabbit_link *)link;
    if (role == SBK_ROLE_BOTH)
        return SBK_OK; /* a mixed run has queues of its own */
    if (release(self) != SBK_OK || rabbit_open_channel(self, CLAIM_CHANNEL) != SBK_OK)
        return SBK_FAILED;
    self->claiming = true;
    const rabbit_name runs = rabbit_side_name(self, "runs");
    declare_record(self, CLAIM_CHANNEL, &runs, true);
    sbk_status status = rabbit_check_reply(self, "claim the queue");
    if (status == SBK_OK)
        status = attend(self, &runs, role == SBK_ROLE_REMOVE);
    if (status != SBK_OK || role != SBK_ROLE_READ)
        return status;
    const rabbit_name readers = rabbit_side_name(self, "readers");
    declare_record(self, CLAIM_CHANNEL, &readers, false);
    status = rabbit_check_reply(self, "claim the queue");
    return status == SBK_OK && !link->session.store->job->overwrite ? attend(self, &readers, true)
                                                                    : status;
}

sbk_status rabbit_count_runs(rabbit_link *self, uint32_t *runs)
{
    amqp_queue_declare_ok_t found;
    const sbk_status status =
        rabbit_declare_queue(self, rabbit_side_name(self, "runs").text, NULL, &found);
    *runs = found.consumer_count;
    return status == SBK_FAILED ? status : SBK_OK;
}

static rabbit_note parse_note(amqp_bytes_t body)
{
    char text[32];
    snprintf(text, sizeof text, "%.*s", (int)body.len, body.len ? (const char *)body.bytes : "");
    char *full = strstr(text, FULL);
    if (full)
        *full = '\0';
    uint64_t own = 0;
    const bool sound = sbk_parse_count(text, &own) && own <= UINT32_MAX;
    return (rabbit_note){sound ? (uint32_t)own : 0, full != NULL};
}

/* The note is out of its queue for a moment while another run reads it. */
sbk_status rabbit_read_note(rabbit_link *self, rabbit_note *note)
{
    const rabbit_name name = rabbit_side_name(self, "note");
    for (int tries = 0; tries < NOTE_TRIES; tries++) {
        const amqp_rpc_reply_t reply =
            amqp_basic_get(self->connection, CHANNEL, amqp_cstring_bytes(name.text), false);
        const sbk_status status = rabbit_check_found(self, "read SBK's note");
        if (status != SBK_OK)
            return status;
        if (reply.reply.id == AMQP_BASIC_GET_OK_METHOD) {
            const uint64_t tag = ((amqp_basic_get_ok_t *)reply.reply.decoded)->delivery_tag;
            amqp_bytes_t body;
            if (rabbit_await_body(self, &body) != SBK_OK)
                return SBK_FAILED;
            *note = parse_note(body);
            return rabbit_check(self, amqp_basic_reject(self->connection, CHANNEL, tag, true),
                                "read SBK's note");
        }
        sbk_sleep_ns(NOTE_PAUSE_NS);
    }
    return SBK_MISSING;
}

/* The queue's limit of one message drops the note before. Declaring again waits for the write. */
sbk_status rabbit_write_note(rabbit_link *self, rabbit_note note)
{
    static const char doing[] = "write SBK's note";
    const rabbit_name name = rabbit_side_name(self, "note");
    const amqp_basic_properties_t persistent = {._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                                .delivery_mode = AMQP_DELIVERY_PERSISTENT};
    char text[32];
    snprintf(text, sizeof text, "%" PRIu32 "%s", note.own, note.full ? FULL : "");
    declare_record(self, CHANNEL, &name, false);
    if (rabbit_check_reply(self, doing) != SBK_OK ||
        rabbit_check(self,
                     amqp_basic_publish(self->connection, CHANNEL, amqp_empty_bytes,
                                        amqp_cstring_bytes(name.text), false, false, &persistent,
                                        amqp_cstring_bytes(text)),
                     doing) != SBK_OK)
        return SBK_FAILED;
    declare_record(self, CHANNEL, &name, false);
    return rabbit_check_reply(self, doing);
}

sbk_status rabbit_delete_note(rabbit_link *self)
{
    return rabbit_delete_queue(self, rabbit_side_name(self, "note").text);
}

sbk_status rabbit_delete_records(rabbit_link *self)
{
    if (rabbit_delete_note(self) != SBK_OK)
        return SBK_FAILED;
    return rabbit_delete_queue(self, rabbit_side_name(self, "readers").text);
}

/* A note that is there already was written for a foreign message, and stays. */
static sbk_status note_length(rabbit_link *self, bool was_read)
{
    const rabbit_store *store = rabbit_store_of(self);
    amqp_queue_declare_ok_t found;
    sbk_status status =
        rabbit_declare_queue(self, rabbit_side_name(self, "note").text, NULL, &found);
    if (status != SBK_MISSING)
        return status;
    status = rabbit_declare_queue(self, self->queue, NULL, &found);
    if (status != SBK_OK || found.consumer_count > 0)
        return status;
    const uint32_t ready = found.message_count;
    const bool dropped = !was_read && store->broker.stored + store->confirmed > ready;
    return rabbit_write_note(self, (rabbit_note){ready, ready > 0 && (store->was_full || dropped)});
}

sbk_status rabbit_leave(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    const rabbit_store *store = rabbit_store_of(self);
    const rabbit_name readers = rabbit_side_name(self, "readers");
    if (!self->claiming)
        return SBK_OK;
    rabbit_hurry(self);
    if (store->uses_queue && store->met_foreign &&
        rabbit_write_note(self, (rabbit_note){0}) != SBK_OK)
        return SBK_FAILED;
    sbk_status status = rabbit_claim(&self->link, SBK_ROLE_REMOVE);
    if (status != SBK_OK)
        return status;
    amqp_queue_declare_ok_t found;
    status = rabbit_declare_queue(self, readers.text, NULL, &found);
    const bool was_read = status == SBK_OK;
    if (status == SBK_FAILED || (was_read && rabbit_delete_queue(self, readers.text) != SBK_OK))
        return SBK_FAILED;
    return store->uses_queue ? note_length(self, was_read) : SBK_OK;
}
