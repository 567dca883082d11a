/* Connecting and logging in. */
#include "redis/redis.h"

#include <sys/time.h>

#include "base/memory.h"

static struct timeval milliseconds(int count)
{
    return (struct timeval){.tv_sec = count / 1000, .tv_usec = count % 1000 * 1000};
}

static sbk_status open_socket(redis_session *self)
{
    const redis_store *const store = redis_store_of(self);
    /* hiredis refuses a timeout that comes near the largest int. */
    const struct timeval patience =
        milliseconds(SBK_MIN(sbk_store_stall(&store->cache.store, SBK_MILLISECOND), INT32_MAX / 2));
    redisContext *const context =
        store->socket_path ? redisConnectUnixWithTimeout(store->socket_path, patience)
                           : redisConnectWithTimeout(store->url.host, store->url.port, patience);
    if (!context)
        return sbk_session_lose(&self->pipeline.session, "memory", "out of memory");
    self->context = context;
    if (context->err ||
        redisSetTimeout(context, milliseconds(SBK_PIPELINE_SLICE_NS / SBK_MILLISECOND)) ||
        (store->keepalive && redisEnableKeepAlive(context)))
        return sbk_session_lose(&self->pipeline.session, "connection", "%s", context->errstr);
    sbk_cache_note_connection(&self->pipeline.session);
    redis_start_wire(self);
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
    if (!self->allowance.refused)
        self->pipeline.protocol = &redis_protocol;
    if (open_socket(self) == SBK_FAILED || log_in(self) == SBK_FAILED)
        return SBK_FAILED;
    if (store->url.path && !store->socket_path &&
        !redis_call(self, REDIS_REPLY_STATUS, "SELECT %s", store->url.path))
        return SBK_FAILED;
    if (store->mode == MODE_PUBSUB && session->reads &&
        !redis_call(self, REDIS_REPLY_ARRAY, "SUBSCRIBE %s", store->name))
        return SBK_FAILED;
    redis_drop_reply(self);
    return SBK_OK;
}

void redis_disconnect(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    if (self->stock_builders)
        sbk_cache_note_disconnection(session);
    redis_drop_reply(self);
    redisFree(self->context);
    sbk_buffer_free(&self->output.bytes);
    sbk_buffer_free(&self->input.bytes);
    sbk_buffer_free(&self->plain_text);
    *self = (redis_session){.pipeline = self->pipeline, .allowance = self->allowance};
}
