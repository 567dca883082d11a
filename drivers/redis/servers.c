/*
 * Commands for a server as a whole, such as INFO and SCAN. A proxy like twemproxy hangs up on
 * those, but passes a script on to the server that holds the script's key. So behind a proxy they
 * go inside a script, with one key, called a route, for each of its servers.
 */
#include "redis/redis.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"

#define ROUTE_TRIALS 1024 /* random keys: enough to miss none of 50 servers */
#define ID_SCRIPT "return string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')"
#define CONNECTION_BYTES (64 * 1024)

static sbk_status find_routes(redis_session *self, sbk_pairs *routes)
{
    for (uint64_t trial = 0; trial < ROUTE_TRIALS; trial++) {
        char key[32];
        snprintf(key, sizeof key, "sbk:%" PRIx64, sbk_mix(trial));
        const redisReply *const id =
            redis_call(self, REDIS_REPLY_STRING, "EVAL %s 1 %s", ID_SCRIPT, key);
        if (!id) {
            sbk_pairs_free(routes);
            return trial == 0 ? redis_accept_refusal(self) : SBK_FAILED;
        }
        if (!sbk_pairs_get(routes, id->str))
            sbk_pairs_add(routes, id->str, key);
        sbk_session_progress(&self->pipeline.session, "finding the proxy's servers", trial);
    }
    return SBK_OK;
}

static sbk_status find_servers(redis_session *self)
{
    redis_store *const store = (redis_store *)self->pipeline.session.store;
    if (store->explored)
        return SBK_OK;
    sbk_status status =
        redis_call(self, REDIS_REPLY_STRING, "INFO server") ? SBK_OK : redis_accept_refusal(self);
    if (status == SBK_MISSING)
        status = find_routes(self, &store->routes);
    if (status == SBK_FAILED)
        return SBK_FAILED;
    store->explored = true;
    store->has_info = status == SBK_OK;
    store->backend.leases = store->routes.count > 0;
    return SBK_OK;
}

size_t redis_server_count(const redis_session *self)
{
    return SBK_MAX(redis_store_of(self)->routes.count, 1);
}

sbk_status redis_ask(redis_session *self, size_t server, int type, const char *const *words)
{
    const sbk_pairs *const routes = &redis_store_of(self)->routes;
    const char *all[16] = {"EVAL", "return redis.call(unpack(ARGV))", "1"};
    size_t count = 0;
    if (routes->count > 0) {
        all[3] = routes->items[server].value;
        count = 4;
    }
    while (*words)
        all[count++] = *words++;
    redis_queue_command(self, all, count);
    return redis_await(self, type) ? SBK_OK : redis_accept_refusal(self);
}

static const char *ask_info(redis_session *self, size_t server, const char *section)
{
    const char *const words[] = {"INFO", section, NULL};
    return redis_ask(self, server, REDIS_REPLY_STRING, words) == SBK_OK ? self->reply->str : NULL;
}

/* The number after `label` in the text of INFO, summed over every place where it appears. */
static uint64_t sum_of(const char *info, const char *label)
{
    uint64_t sum = 0;
    while ((info = strstr(info, label)))
        sum += strtoull(info += strlen(label), NULL, 10);
    return sum;
}

static bool evicts(const char *info)
{
    return sum_of(info, "\nmaxmemory:") > 0 && !strstr(info, "\nmaxmemory_policy:noeviction");
}

sbk_status redis_count_subscribers(redis_session *self, const char *channel, uint64_t *count)
{
    const char *const words[] = {"PUBSUB", "NUMSUB", channel, NULL};
    *count = 0;
    for (size_t server = 0; server < redis_server_count(self); server++) {
        const sbk_status status = redis_ask(self, server, REDIS_REPLY_ARRAY, words);
        if (status != SBK_OK)
            return status;
        if (self->reply->elements == 2)
            *count += (uint64_t)self->reply->element[1]->integer;
    }
    return SBK_OK;
}

/* Behind a proxy any write may go to the fullest server, so that one stands for all. */
static void add_reading(sbk_cache_memory *memory, const char *info)
{
    if (!evicts(info))
        return;
    const uint64_t limit = sum_of(info, "\nmaxmemory:");
    /* The table of keys may double at any write, to 16 bytes for each key. */
    const uint64_t used = sum_of(info, "\nused_memory:") + 16 * sum_of(info, ":keys=");
    const uint64_t room = limit - SBK_MIN(used, limit);
    memory->limit = memory->evicts ? SBK_MIN(memory->limit, limit) : limit;
    memory->free = memory->evicts ? SBK_MIN(memory->free, room) : room;
    memory->full = memory->free < CONNECTION_BYTES;
    memory->evictions += sum_of(info, "\nevicted_keys:");
    memory->clients += sum_of(info, "\nconnected_clients:");
    memory->accepted += sum_of(info, "\ntotal_connections_received:");
    memory->evicts = true;
}

sbk_status redis_read_memory(sbk_session *session, sbk_cache_memory *memory)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    const sbk_job *const job = session->store->job;
    if (find_servers(self) == SBK_FAILED)
        return SBK_FAILED;
    for (size_t server = 0; store->has_info && server < redis_server_count(self); server++) {
        const char *const info = ask_info(self, server, "default");
        if (!info)
            return SBK_FAILED;
        add_reading(memory, info);
    }
    /* A message waits in the buffer of each subscriber. */
    uint64_t copies = 0;
    if (store->mode == MODE_PUBSUB && memory->evicts) {
        if (redis_count_subscribers(self, store->name, &copies) == SBK_FAILED)
            return SBK_FAILED;
        copies = SBK_MAX(copies, (uint64_t)job->readers * job->partition_count);
    }
    memory->known = store->has_info;
    memory->connection = CONNECTION_BYTES;
    memory->expansion = 1.25 * (double)SBK_MAX(copies, 1); /* the allocator's rounding */
    return SBK_OK;
}

sbk_status redis_read_exposure(redis_session *self, size_t server, redis_exposure *exposure)
{
    const char *const info = ask_info(self, server, "default");
    if (!info)
        return SBK_FAILED;
    const redis_store *const store = redis_store_of(self);
    const char *const first = strstr(info, ":keys=");
    char own[32];
    snprintf(own, sizeof own, "\ndb%" PRIu64 ":keys=", store->database);
    if (!evicts(info) || !first)
        *exposure = EXPOSES_NOTHING;
    else if (strstr(info, "\nmaxmemory_policy:volatile-")) /* SBK's keys never expire. */
        *exposure = sum_of(info, ",expires=") > 0 ? EXPOSES_OTHERS : EXPOSES_NOTHING;
    else if (store->routes.count == 0 && !strstr(info, own)) /* A proxy chooses the database. */
        *exposure = EXPOSES_OTHERS;
    else
        *exposure = strstr(first + 1, ":keys=") ? EXPOSES_OTHERS : EXPOSES_ONE_DATABASE;
    return SBK_OK;
}

/* The value of a setting, or "" if the server will not tell. NULL on failure. */
static const char *ask_setting(redis_session *self, const char *name)
{
    const char *const words[] = {"CONFIG", "GET", name, NULL};
    const sbk_status status = redis_ask(self, 0, REDIS_REPLY_ARRAY, words);
    if (status == SBK_FAILED)
        return NULL;
    const redisReply *const pair = self->reply;
    return status == SBK_OK && pair->elements == 2 && pair->element[1]->str ? pair->element[1]->str
                                                                            : "";
}

/* NULL on failure. */
static const char *describe_durability(redis_session *self)
{
    if (redis_store_of(self)->mode == MODE_PUBSUB)
        return "the server, which keeps nothing, whether or not anyone listens";
    if (!redis_store_of(self)->has_info)
        return "the server's memory at least; it does not tell its settings";
    for (size_t server = 0; server < redis_server_count(self); server++) {
        const char *const info = ask_info(self, server, "persistence");
        if (!info || sum_of(info, "\naof_enabled:") == 0)
            return info ? "the server's memory (appendonly no)" : NULL;
    }
    const char *value = ask_setting(self, "appendfsync");
    if (!value)
        return NULL;
    if (strcmp(value, "everysec") == 0)
        return "the server's memory, and its disk about a second later (appendfsync everysec)";
    if (strcmp(value, "no") == 0)
        return "the server's page cache (appendfsync no)";
    if (strcmp(value, "always") != 0)
        return "the server's memory at least (appendonly yes; it does not tell its appendfsync)";
    if (!(value = ask_setting(self, "no-appendfsync-on-rewrite")))
        return NULL;
    return strcmp(value, "yes") == 0
               ? "the server's disk, except while it saves (no-appendfsync-on-rewrite yes)"
               : "the server's disk (appendfsync always)";
}

sbk_status redis_give_facts(sbk_session *session)
{
    const char *const durability = describe_durability((redis_session *)session);
    if (!durability)
        return SBK_FAILED;
    session->host->fact("acknowledged", "%s", durability);
    return SBK_OK;
}
