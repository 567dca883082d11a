/* The timed commands of each mode, and what their replies mean. */
#include "redis/redis.h"

#include "base/memory.h"
#include "common/census.h"

void redis_queue_word(redis_session *self, const void *data, size_t size)
{
    sbk_buffer *const output = &self->output.bytes;
    uint8_t *const start = sbk_buffer_reserve(output, size + 32), *at = start + 1;
    *start = '$';
    for (size_t rest = size; rest >= 10; rest /= 10)
        at++;
    uint8_t *const body = at + 3;
    body[-2] = body[size] = '\r';
    body[-1] = body[size + 1] = '\n';
    for (size_t rest = size; at > start; rest /= 10)
        *at-- = (uint8_t)('0' + rest % 10);
    if (size > 0)
        memcpy(body, data, size);
    output->size += (size_t)(body - start) + size + 2;
}

void redis_queue_command(redis_session *self, const char *const *words, size_t count)
{
    sbk_buffer_printf(&self->output.bytes, "*%zu\r\n", count);
    for (size_t i = 0; i < count; i++)
        redis_queue_word(self, words[i], strlen(words[i]));
}

/* Written in the protocol's own form, since hiredis's formatter allocates for each word. */
static const char *command_start(const redis_store *store, bool writing, bool waiting)
{
    if (store->mode == MODE_KV)
        return writing ? "*3\r\n$3\r\nSET\r\n" : "*2\r\n$3\r\nGET\r\n";
    if (store->mode == MODE_PUBSUB)
        return writing ? "*3\r\n$7\r\nPUBLISH\r\n" : NULL;
    if (writing)
        return "*3\r\n$5\r\nRPUSH\r\n";
    return waiting ? "*3\r\n$5\r\nBLPOP\r\n" : "*2\r\n$4\r\nLPOP\r\n";
}

static void stop_sending(redis_session *self);

static sbk_status send_command(sbk_session *session, const sbk_request *request)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    const bool writing = request->op == SBK_STORE_WRITE;
    if (!writing && atomic_load_explicit(&store->has_strays, memory_order_relaxed)) {
        stop_sending(self);
        return SBK_OK;
    }
    /* Only the first pop of a pipeline waits for the writers, or the waits would add up. */
    const bool waiting = !writing && store->mode == MODE_LIST && session->store->job->mixed &&
                         self->pipeline.in_flight == 0;
    const char *const start = command_start(store, writing, waiting);
    if (!start)
        return SBK_OK;
    sbk_buffer_append_text(&self->output.bytes, start);
    if (store->mode == MODE_KV)
        redis_queue_word(self, session->key.text, session->key.size);
    else
        redis_queue_word(self, store->name, strlen(store->name));
    if (writing)
        redis_queue_word(self, request->buffer, (size_t)request->size);
    else if (waiting)
        redis_queue_word(self, "0.02", 4);
    return SBK_OK;
}

/* A subscriber asks nothing, so only a PING tells a quiet channel from a frozen server. */
static sbk_status listen_to_channel(redis_session *self, uint64_t timeout_ns)
{
    const sbk_status parsed = redis_parse(self);
    if (parsed != SBK_EMPTY)
        return parsed;
    const sbk_status status = redis_exchange(&self->pipeline.session, timeout_ns);
    if (status != SBK_EMPTY || self->pinged || self->pipeline.silent_since_ns == 0 ||
        sbk_monotonic_ns() - self->pipeline.silent_since_ns < SBK_PIPELINE_SLICE_NS)
        return status;
    self->pinged = true;
    sbk_buffer_append_text(&self->output.bytes, "*1\r\n$4\r\nPING\r\n");
    return SBK_EMPTY;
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
    const sbk_job *const job = session->store->job;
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
    if (store->mode == MODE_LIST && !job->overwrite &&
        !sbk_census_is_ours(job, reply->str, reply->len))
        return redis_set_aside(self, reply);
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
    redis_drop_reply(self);
    return true;
}

const sbk_protocol redis_protocol = {send_command, exchange, take};

/*
 * A writer that the guard of cache.h has stopped changes to the following protocol, and so does
 * every reader of a list in which a foreign message has turned up. It sends nothing more, collects
 * the replies that are due, and then fails each write and ends each read.
 */
static sbk_status send_nothing(sbk_session *session, const sbk_request *request)
{
    (void)session;
    (void)request;
    return SBK_OK;
}

static sbk_status exchange_due(sbk_session *session, uint64_t timeout_ns)
{
    return ((redis_session *)session)->replies_due > 0 ? exchange(session, timeout_ns) : SBK_OK;
}

static bool take_due(sbk_session *session, sbk_request *request, sbk_status *status)
{
    redis_session *const self = (redis_session *)session;
    if (self->replies_due == 0) {
        *status = request->op == SBK_STORE_WRITE ? sbk_cache_refuse(session) : SBK_END;
        return true;
    }
    const bool taken = take(session, request, status);
    self->replies_due -= taken;
    return taken;
}

static void stop_sending(redis_session *self)
{
    static const sbk_protocol stopped = {send_nothing, exchange_due, take_due};
    if (self->pipeline.protocol == &stopped)
        return;
    self->pipeline.protocol = &stopped;
    self->replies_due = self->pipeline.in_flight;
}

void redis_identify(void *worker, sbk_request *request)
{
    redis_session *const self = worker;
    sbk_cache_charge(worker, &self->allowance, request);
    if (self->allowance.refused)
        stop_sending(self);
}
