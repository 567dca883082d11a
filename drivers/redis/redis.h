/* The Redis driver's own parts. */
#ifndef SBK_REDIS_H
#define SBK_REDIS_H

#include <hiredis.h>

#include "base/buffer.h"
#include "common/pipeline.h"
#include "common/url.h"

typedef enum redis_mode {
    MODE_AUTO,
    MODE_LIST,
    MODE_PUBSUB,
    MODE_KV
} redis_mode;

typedef struct redis_store {
    sbk_store store;
    const char *uri, *list, *user, *password, *settings_text;
    int mode;
    sbk_url url;
    char *socket_path; /* NULL for TCP */
    bool keepalive;
    uint64_t maxbuf;
} redis_store;

/* Bytes on their way, of which the first `done` have been passed on. */
typedef struct redis_queue {
    sbk_buffer bytes;
    size_t done;
} redis_queue;

typedef struct redis_session {
    sbk_pipeline pipeline;
    redisContext *context;
    redis_queue output, input;
    redisReply *reply; /* parsed, and not yet taken */
    /* A reply that is one status, string or integer is built here, without any allocation. */
    redisReply plain;
    sbk_buffer plain_text; /* of SBK's own values only the mark, unless the job wants data */
    redisReplyObjectFunctions builders, *stock_builders;
    bool pinged;         /* a subscriber's PING is unanswered */
    uint32_t idle_reads; /* how many of a subscriber's reads the latest PONG still ends */
} redis_session;

static inline const redis_store *redis_store_of(const redis_session *self)
{
    return (const redis_store *)self->pipeline.session.store;
}

/* connection.c */
sbk_status redis_connect(sbk_session *session);
void redis_disconnect(sbk_session *session);

/* wire.c */
/* Takes over the socket of a context that has just connected. */
void redis_start_wire(redis_session *self);
sbk_status redis_exchange(sbk_session *session, uint64_t timeout_ns);
/* Fails with an error reply, or with a reply of a kind that was not expected. */
sbk_status redis_refused(redis_session *self, const redisReply *reply);
/* Sets self->reply to the next one, unless it is set or has yet to arrive in full. */
sbk_status redis_parse(redis_session *self);
void redis_drop_reply(redis_session *self);
/* Sends what is queued. Returns the reply, valid until the next call, or fails and returns NULL. */
const redisReply *redis_await(redis_session *self, int type);
/* The same for a command in hiredis's format. */
const redisReply *redis_call(redis_session *self, int type, const char *format, ...);

static inline sbk_status redis_done(const redisReply *reply)
{
    return reply ? SBK_OK : SBK_FAILED;
}

/* commands.c */
extern const sbk_protocol redis_protocol;
/* Queues one argument of a command. */
void redis_queue_word(redis_session *self, const void *data, size_t size);

/* data.c */
sbk_status redis_prepare(sbk_session *session);
sbk_status redis_remove(sbk_session *session);
sbk_status redis_exists(sbk_session *session, sbk_request *request);
/* Returns to the list a message that is not SBK's. Always fails, saying what happened. */
sbk_status redis_put_back(redis_session *self, const redisReply *message);

#endif
