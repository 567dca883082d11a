/* The Redis driver's own parts. */
#ifndef SBK_REDIS_H
#define SBK_REDIS_H

#include <hiredis.h>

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

typedef struct redis_session {
    sbk_pipeline pipeline;
    redisContext *context;
    redisReply *reply;   /* parsed, and not yet taken */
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
sbk_status redis_exchange(sbk_session *session, uint64_t timeout_ns);
/* Loses the connection, giving hiredis's reason. */
sbk_status redis_broken(redis_session *self);
/* Fails with an error reply, or with a reply of a kind that was not expected. */
sbk_status redis_refused(redis_session *self, const redisReply *reply);
/* Sets self->reply to the next one, unless it is set or has yet to arrive in full. */
sbk_status redis_parse(redis_session *self);
/* Returns the next reply, to be freed, if it is of that type; else fails and returns NULL. */
redisReply *redis_await(redis_session *self, int type);
/* The same, after sending a command in hiredis's format. */
redisReply *redis_call(redis_session *self, int type, const char *format, ...);
/* Frees what redis_call returned, and tells whether the call succeeded. */
sbk_status redis_done(redisReply *reply);

/* commands.c */
extern const sbk_protocol redis_protocol;

/* data.c */
sbk_status redis_prepare(sbk_session *session);
sbk_status redis_remove(sbk_session *session);
sbk_status redis_exists(sbk_session *session, sbk_request *request);
/* Returns to the list a message that is not SBK's. Always fails, saying what happened. */
sbk_status redis_put_back(redis_session *self, const redisReply *message);

#endif
