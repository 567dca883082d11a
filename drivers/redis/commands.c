/* The timed commands of each mode, and what their replies mean. */
#include "redis/redis.h"

#include "base/memory.h"

/* Text is queued in the protocol's own form, since hiredis's formatter allocates for each word. */
static bool queue(redis_session *self, const void *data, size_t size)
{
    return redisAppendFormattedCommand(self->context, data, size) == REDIS_OK;
}

static bool queue_text(redis_session *self, const char *text)
{
    return queue(self, text, strlen(text));
}

/* One argument, with the line end of what precedes it. */
static bool queue_word(redis_session *self, const void *data, size_t size)
{
    char head[32], *const end = head + sizeof head, *at = end - 2;
    memcpy(at, "\r\n", 2);
    size_t rest = size;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    at -= 3;
    memcpy(at, "\r\n$", 3);
    return queue(self, at, (size_t)(end - at)) && queue(self, data, size);
}

static sbk_status send_command(sbk_session *session, const sbk_request *request)
{
    static const char *const writes[] = {[MODE_LIST] = "*3\r\n$5\r\nRPUSH",
                                         [MODE_PUBSUB] = "*3\r\n$7\r\nPUBLISH",
                                         [MODE_KV] = "*3\r\n$3\r\nSET"};
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    const bool keyed = store->mode == MODE_KV;
    const char *const name = keyed ? session->key.text : store->list;
    const size_t name_size = keyed ? session->key.size : strlen(name);
    bool queued = false;
    if (request->op == SBK_STORE_WRITE) {
        queued = queue_text(self, writes[store->mode]) && queue_word(self, name, name_size) &&
                 queue_word(self, request->buffer, (size_t)request->size);
    } else if (store->mode == MODE_PUBSUB) {
        return SBK_OK;
    } else if (!keyed && store->store.job->mixed && self->pipeline.in_flight == 0) {
        /* Only the first of a pipeline waits for the writers, or the waits would add up. */
        queued = queue_text(self, "*3\r\n$5\r\nBLPOP") && queue_word(self, name, name_size) &&
                 queue_word(self, "0.02", 4);
    } else {
        queued = queue_text(self, keyed ? "*2\r\n$3\r\nGET" : "*2\r\n$4\r\nLPOP") &&
                 queue_word(self, name, name_size);
    }
    return queued && queue(self, "\r\n", 2) ? SBK_OK : redis_broken(self);
}

/* A subscriber asks nothing, so only a PING tells a quiet channel from a frozen server. */
static sbk_status listen_to_channel(redis_session *self, uint64_t timeout_ns)
{
    const sbk_status parsed = redis_parse(self);
    if (parsed != SBK_EMPTY)
        return parsed;
    const sbk_status status =
        redis_exchange(&self->pipeline.session, timeout_ns);
    if (status != SBK_EMPTY || self->pinged || self->pipeline.silent_since_ns == 0 ||
        sbk_monotonic_ns() - self->pipeline.silent_since_ns < SBK_PIPELINE_SLICE_NS)
        return status;
    self->pinged = true;
    return queue_text(self, "*1\r\n$4\r\nPING\r\n") ? SBK_EMPTY : redis_broken(self);
}

static sbk_status exchange(sbk_session *session, uint64_t timeout_ns)
{
    redis_session *const self = (redis_session *)session;
    if (session->reads && redis_store_of(self)->mode == MODE_PUBSUB)
        return listen_to_channel(self, timeout_ns);
    return redis_exchange(session, timeout_ns);
}

static sbk_status judge_read(redis_session *self, sbk_request *request, const redisReply *reply)
{
    sbk_session *const session = &self->pipeline.session;
    const redis_store *const store = redis_store_of(self);
    const sbk_job *const job = store->store.job;
    if (reply->type == REDIS_REPLY_NIL)
        return store->mode == MODE_KV ? SBK_MISSING : job->writes ? SBK_EMPTY : SBK_END;
    if (reply->type == REDIS_REPLY_ARRAY && store->mode == MODE_PUBSUB && reply->elements == 2) {
        self->pinged = false;
        self->idle_reads = SBK_MAX(self->pipeline.in_flight, 1) - 1;
        return SBK_EMPTY;
    }
    if (reply->type == REDIS_REPLY_ARRAY && reply->elements > 0)
        reply = reply->element[reply->elements - 1]; /* after the list's or channel's name */
    if (reply->type != REDIS_REPLY_STRING)
        return redis_refused(self, reply);
    if (store->mode == MODE_LIST && !job->overwrite && !job->host->is_ours(reply->str, reply->len))
        return redis_put_back(self, reply);
    return sbk_session_deliver(session, request, reply->str, reply->len);
}

static bool take(sbk_session *session, sbk_request *request, sbk_status *status)
{
    redis_session *const self = (redis_session *)session;
    if (self->idle_reads > 0) {
        self->idle_reads--;
        *status = SBK_EMPTY;
        return true;
    }
    *status = redis_parse(self);
    if (*status != SBK_OK)
        return *status == SBK_FAILED;
    const redisReply *const reply = self->reply;
    if (request->op == SBK_STORE_READ)
        *status = judge_read(self, request, reply);
    else if (reply->type != REDIS_REPLY_STATUS && reply->type != REDIS_REPLY_INTEGER)
        *status = redis_refused(self, reply);
    freeReplyObject(self->reply);
    self->reply = NULL;
    return true;
}

const sbk_protocol redis_protocol = {send_command, exchange, take};
