/* The Redis driver's own parts. */
#ifndef SBK_REDIS_H
#define SBK_REDIS_H

#include <hiredis.h>

#include "base/buffer.h"
#include "common/cache.h"
#include "common/lease.h"
#include "common/pipeline.h"
#include "common/url.h"

typedef enum redis_mode {
    MODE_AUTO,
    MODE_LIST,
    MODE_PUBSUB,
    MODE_KV
} redis_mode;

typedef struct redis_store {
    sbk_cache cache;
    const char *uri, *list, *user, *password, *settings_text;
    int mode;
    sbk_url url;
    char *socket_path; /* NULL for TCP */
    uint64_t database;
    bool keepalive;
    uint64_t maxbuf;
    char *name;          /* of the list or channel, with the data set */
    sbk_backend backend; /* for this mode and this server */

    bool explored, has_info;
    sbk_pairs routes; /* behind a proxy: each server's id, and a key that leads to it */

    /* Foreign messages that readers have taken from the list, each followed by its size. */
    pthread_mutex_t strays_lock;
    sbk_buffer strays;
    atomic_bool has_strays;
    _Atomic uint32_t readers_closed;

    char *claim_channels[4], *lease_name;
    sbk_lease lease;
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
    bool holds_claim;    /* as a subscription on this connection */
    sbk_allowance allowance;
    uint32_t replies_due; /* since the worker stopped sending */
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
/* Whether the latest failure was an error reply with this code, or else "nil". */
bool redis_failed_with(const redis_session *self, const char *code);
/* After a failure, gives up a connection on which more replies are due. Returns SBK_FAILED. */
sbk_status redis_abandon_replies(redis_session *self);
/*
 * After a failure: returns SBK_MISSING, with a sound connection, if the server only will not take
 * that command. A proxy says so by hanging up.
 */
sbk_status redis_accept_refusal(redis_session *self);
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
void redis_queue_command(redis_session *self, const char *const *words, size_t count);
void redis_identify(void *worker, sbk_request *request);

/* servers.c */
/* What a server could evict. */
typedef enum redis_exposure {
    EXPOSES_NOTHING,
    EXPOSES_OTHERS,
    EXPOSES_ONE_DATABASE /* the run's own, whose keys may all be SBK's */
} redis_exposure;

/* The first call also finds out which servers there are, for all of the following. */
sbk_status redis_read_memory(sbk_session *session, sbk_cache_memory *memory);
size_t redis_server_count(const redis_session *self);
/* `words` end with NULL. Sets self->reply, or returns SBK_MISSING if the command is refused. */
sbk_status redis_ask(redis_session *self, size_t server, int type, const char *const *words);
/* SBK_MISSING if the server will not tell. */
sbk_status redis_count_subscribers(redis_session *self, const char *channel, uint64_t *count);
sbk_status redis_read_exposure(redis_session *self, size_t server, redis_exposure *exposure);
sbk_status redis_give_facts(sbk_session *session);

/* list.c */
sbk_status redis_prepare_list(sbk_session *session);
sbk_status redis_prepare_channel(sbk_session *session);
/* The step `list`, which a list has only for a clean-up that keeps it and counts what is left. */
sbk_status redis_count_messages(sbk_session *session);
sbk_status redis_remove_messages(sbk_session *session);
/* Whether the key is a list, and its first messages, up to `most`, are all SBK's. */
sbk_status redis_list_is_ours(redis_session *self, const char *list, uint64_t most, bool *ours);
/* Keeps a message that is not SBK's, and stops all readers. Always fails, saying what happened. */
sbk_status redis_set_aside(redis_session *self, const redisReply *message);
/* The hook close_worker. The last reader returns to the list what was set aside. */
int redis_close_worker(void *worker, sbk_error *error);

/* keys.c */
sbk_status redis_prepare_keys(sbk_session *session);
sbk_status redis_remove_keys(sbk_session *session);
sbk_status redis_list_keys(sbk_session *session);
sbk_status redis_find_others(sbk_session *session, bool by_name, bool *found);

/* survey.c */
sbk_status redis_probe(sbk_session *session, uint64_t *size);
sbk_status redis_load_description(sbk_session *session, char *text);
sbk_status redis_save_description(sbk_session *session, const char *text);

/* claim.c */
/* For configure: sets the store's lease_name, lease and claim_channels. */
void redis_name_claim(redis_store *store, const sbk_job *job);
sbk_status redis_claim(sbk_session *session);
sbk_status redis_release(sbk_session *session);
sbk_status redis_find_partitions(sbk_session *session);

#endif
