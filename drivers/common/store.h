/*
 * What the key-value and SQL drivers share: keys, connections, errors and the driver's hooks.
 * A driver supplies an sbk_backend. Its store starts with an sbk_store, and its connection with an
 * sbk_session.
 */
#ifndef SBK_COMMON_STORE_H
#define SBK_COMMON_STORE_H

#include <sbk/driver.h>

#include "common/key.h"

enum {
    SBK_STORE_WRITE,
    SBK_STORE_READ
};
extern const sbk_operation sbk_store_operations[];

typedef struct sbk_session sbk_session;

/* Each function that returns SBK_FAILED has said why through sbk_session_fail or _lose. */
typedef sbk_status sbk_step(sbk_session *session);

typedef struct sbk_backend {
    size_t session_size;
    uint64_t max_value; /* in bytes */
    sbk_step *connect;
    void (*disconnect)(sbk_session *session); /* also follows a failed connect */
    /*
     * These address session->key. `read` gets a NULL request when only existence matters, which is
     * all that a driver with an sbk_protocol needs of the two.
     */
    sbk_status (*write)(sbk_session *session, const sbk_request *request);
    sbk_status (*read)(sbk_session *session, sbk_request *request);
    sbk_step *sync;
    /* Once per cluster, on a connection of their own. */
    sbk_step *prepare;
    sbk_step *remove_keys;
} sbk_backend;

typedef struct sbk_store {
    const sbk_backend *backend;
    const sbk_job *job;
    char *name; /* starts every error; holds no secret */
    sbk_key first_key;
} sbk_store;

struct sbk_session {
    sbk_store *store;
    const sbk_host *host;
    bool writes, reads;      /* both false in prepare and cleanup */
    bool (*abandoned)(void); /* whether waits should end; NULL if they never should */
    bool connected;          /* connect has run, and disconnect has not */
    bool lost;               /* the connection is of no more use */
    bool failed_since_sync;
    sbk_key key;
    char cause[40]; /* of the latest failure */
    sbk_error error;
};

static inline bool sbk_session_abandoned(const sbk_session *session)
{
    return session->abandoned && session->abandoned();
}

/* For configure. Takes over `name`; on failure nothing is left to close. */
int sbk_store_configure(sbk_store *store, const sbk_backend *backend, const sbk_job *job,
                        char *name, sbk_error *error);
/* Runs one step on a connection of its own. */
int sbk_store_administer(sbk_store *store, sbk_step *step, bool (*abandoned)(void),
                         sbk_error *error);
/* Whether cleanup has anything to remove: what the run wrote, or a named data set. */
bool sbk_store_cleans(const sbk_store *store);
/* -stall-seconds in whole units, rounded up. Waiting for ever is the longest that an int holds. */
int sbk_store_stall(const sbk_store *store, uint64_t unit_ns);

/* Both return SBK_FAILED. After sbk_session_lose, the next operation connects anew. */
SBK_PRINTF(3, 4)
sbk_status sbk_session_fail(sbk_session *session, const char *cause, const char *format, ...);
SBK_PRINTF(3, 4)
sbk_status sbk_session_lose(sbk_session *session, const char *cause, const char *format, ...);
/* sbk_session_lose, for a server that has outlasted -stall-seconds. */
sbk_status sbk_session_stalled(sbk_session *session);
/* Hands over the value that a read found, and returns SBK_OK. `request` may be NULL. */
sbk_status sbk_session_deliver(sbk_session *session, sbk_request *request, const void *value,
                               size_t size);
/* Connects, unless there is a sound connection. */
sbk_status sbk_session_revive(sbk_session *session);
/* Gives the request its outcome. */
void sbk_session_finish(sbk_session *session, sbk_request *request, sbk_status status);

/* The hooks of sbk_driver. */
int sbk_store_prepare(void *store, sbk_error *error);
int sbk_store_open(void *store, sbk_target *target, sbk_error *error);
int sbk_store_open_worker(void *store, sbk_worker_info *info, void **worker, sbk_error *error);
int sbk_store_probe(void *worker, uint64_t index, sbk_error *error);
void sbk_store_execute(void *worker, sbk_request *request);
void sbk_store_sync(void *worker, sbk_request *request);
void sbk_store_describe(void *worker, const sbk_request *request, sbk_description *description);
int sbk_store_close_worker(void *worker, sbk_error *error);
int sbk_store_cleanup(void *store, sbk_error *error);
int sbk_store_close(void *store, sbk_error *error);

/* For a driver whose workers do one operation at a time. */
#define SBK_STORE_WORKER_HOOKS                                                                     \
    .open_worker = sbk_store_open_worker, .probe = sbk_store_probe, .execute = sbk_store_execute,  \
    .describe = sbk_store_describe, .close_worker = sbk_store_close_worker

#endif
