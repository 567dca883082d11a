/* Connecting, logging in, and moving bytes between hiredis and the socket. */
#include "redis/redis.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/memory.h"

sbk_status redis_broken(redis_session *self)
{
    return sbk_session_lose(&self->pipeline.session, "connection", "%s", self->context->errstr);
}

sbk_status redis_refused(redis_session *self, const redisReply *reply)
{
    sbk_session *const session = &self->pipeline.session;
    if (reply->type != REDIS_REPLY_ERROR)
        return sbk_session_lose(session, "protocol", "the reply does not fit the command");
    char *const code = sbk_strndup(reply->str, strcspn(reply->str, " "));
    sbk_session_fail(session, code, "%s", reply->str);
    free(code);
    return SBK_FAILED;
}

sbk_status redis_parse(redis_session *self)
{
    void *reply = self->reply;
    if (!reply && redisGetReplyFromReader(self->context, &reply) != REDIS_OK)
        return redis_broken(self);
    self->reply = reply;
    return reply ? SBK_OK : SBK_EMPTY;
}

/* SBK_EMPTY if the socket took nothing for a whole slice. */
static sbk_status flush(redis_session *self, int *flushed)
{
    errno = 0;
    if (redisBufferWrite(self->context, flushed) != REDIS_OK)
        return redis_broken(self);
    return *flushed || errno != EAGAIN ? SBK_OK : SBK_EMPTY;
}

sbk_status redis_exchange(sbk_session *session, uint64_t timeout_ns)
{
    redis_session *const self = (redis_session *)session;
    int flushed = 0;
    const sbk_status sent = flush(self, &flushed);
    if (sent != SBK_OK || !flushed)
        return sent;
    /* For a full slice the socket's own timeout does the waiting, which saves a system call. */
    if (timeout_ns < SBK_PIPELINE_SLICE_NS &&
        !sbk_await_socket(self->context->fd, POLLIN, timeout_ns))
        return SBK_EMPTY;
    errno = 0;
    if (redisBufferRead(self->context) != REDIS_OK)
        return redis_broken(self);
    return errno == EAGAIN || errno == EINTR ? SBK_EMPTY : SBK_OK;
}

redisReply *redis_await(redis_session *self, int type)
{
    sbk_status status = SBK_EMPTY;
    while (status == SBK_EMPTY)
        status = sbk_pipeline_exchange(&self->pipeline, SBK_PIPELINE_SLICE_NS) == SBK_FAILED
                     ? SBK_FAILED
                     : redis_parse(self);
    redisReply *const reply = self->reply;
    self->reply = NULL;
    if (!reply || reply->type == type)
        return reply;
    redis_refused(self, reply);
    freeReplyObject(reply);
    return NULL;
}

redisReply *redis_call(redis_session *self, int type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int queued = redisvAppendCommand(self->context, format, arguments);
    va_end(arguments);
    if (queued == REDIS_OK)
        return redis_await(self, type);
    redis_broken(self);
    return NULL;
}

sbk_status redis_done(redisReply *reply)
{
    if (!reply)
        return SBK_FAILED;
    freeReplyObject(reply);
    return SBK_OK;
}

static struct timeval milliseconds(int count)
{
    return (struct timeval){.tv_sec = count / 1000, .tv_usec = count % 1000 * 1000};
}

static sbk_status open_socket(redis_session *self)
{
    const redis_store *const store = redis_store_of(self);
    /* hiredis refuses a timeout that comes near the largest int. */
    const struct timeval patience =
        milliseconds(SBK_MIN(sbk_store_stall(&store->store, SBK_MILLISECOND), INT32_MAX / 2));
    redisContext *const context =
        store->socket_path ? redisConnectUnixWithTimeout(store->socket_path, patience)
                           : redisConnectWithTimeout(store->url.host, store->url.port, patience);
    if (!context)
        return sbk_session_lose(&self->pipeline.session, "memory", "out of memory");
    self->context = context;
    if (context->err ||
        redisSetTimeout(context, milliseconds(SBK_PIPELINE_SLICE_NS / SBK_MILLISECOND)) ||
        (store->keepalive && redisEnableKeepAlive(context)))
        return redis_broken(self);
    /* The socket blocks for a slice at most, and hiredis is to take that for "try again". */
    context->flags &= ~REDIS_BLOCK;
    context->reader->maxbuf = (size_t)store->maxbuf;
    return SBK_OK;
}

static sbk_status log_in(redis_session *self)
{
    const redis_store *const store = redis_store_of(self);
    const char *user = store->user ? store->user : store->url.user;
    const char *password = store->password ? store->password : store->url.password;
    if (!password && !store->user) {
        password = user; /* redis://PASSWORD@HOST, as redis-cli reads it */
        user = NULL;
    }
    if (user)
        return redis_done(
            redis_call(self, REDIS_REPLY_STATUS, "AUTH %s %s", user, password ? password : ""));
    return redis_done(password ? redis_call(self, REDIS_REPLY_STATUS, "AUTH %s", password)
                               : redis_call(self, REDIS_REPLY_STATUS, "PING"));
}

sbk_status redis_connect(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    self->pipeline.protocol = &redis_protocol;
    if (open_socket(self) == SBK_FAILED || log_in(self) == SBK_FAILED)
        return SBK_FAILED;
    if (store->url.path && !store->socket_path &&
        redis_done(redis_call(self, REDIS_REPLY_STATUS, "SELECT %s", store->url.path)) != SBK_OK)
        return SBK_FAILED;
    if (store->mode == MODE_PUBSUB && session->reads)
        return redis_done(redis_call(self, REDIS_REPLY_ARRAY, "SUBSCRIBE %s", store->list));
    return SBK_OK;
}

void redis_disconnect(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    redis_done(self->reply);
    redisFree(self->context);
    self->context = NULL;
    self->reply = NULL;
    self->pinged = false;
    self->idle_reads = 0;
}
