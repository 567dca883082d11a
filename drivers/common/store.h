/*
 * What the key-value and SQL drivers share: keys, connections, errors and the driver's hooks.
 * A driver supplies an sbk_backend. Its store starts with an sbk_store, and its connection with an
 * sbk_session.
 */
#ifndef SBK_COMMON_STORE_H
#define SBK_COMMON_STORE_H

#include <stdatomic.h>

#include <sbk/driver.h>

#include "common/claim.h"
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
    /* These address session->key. A driver with an sbk_protocol needs neither. */
    sbk_status (*write)(sbk_session *session, const sbk_request *request);
    sbk_status (*read)(sbk_session *session, sbk_request *request);
    sbk_step *sync;
    /*
     * The steps of the survey, which share one connection and are retried as the untimed steps are.
     * `probe` and `load_description` may come before prepare: they must change nothing, and they
     * give SBK_MISSING for an absent table too. `probe` addresses session->key.
     */
    sbk_status (*probe)(sbk_session *session, uint64_t *size);
    /*
     * Calls sbk_session_found for each key of the data set, and sbk_session_turn_page now and then.
     * It may be NULL, or give SBK_EMPTY, if the server cannot list.
     */
    sbk_step *list;
    /*
     * For these two, session->key is sbk_key_of_description. `text` is zeroed, and has room for
     * SBK_DESCRIPTION_BYTES. A login that may not use the description gets SBK_MISSING from both.
     * `remove_keys` removes the description, and so does `prepare` under -recreate.
     */
    sbk_status (*load_description)(sbk_session *session, char *text);
    sbk_status (*save_description)(sbk_session *session, const char *text);
    /*
     * The untimed steps, each on a connection of its own. A step that loses its connection, or
     * fails with session->transient set, is run again after a pause, so it must bear repeating.
     */
    sbk_step *prepare;    /* once per cluster */
    sbk_step *give_facts; /* in sbk_store_open: host->fact("acknowledged", ...); may be NULL */
    /*
     * Once per cluster. It calls sbk_session_removed as it goes, and sets store->left. Under
     * -cleanup only no prepare has run: it must create nothing, and finding nothing is success.
     */
    sbk_step *remove_keys;
    const char *things; /* what those two count, such as "rows"; NULL if it calls host->cleaned */
    /*
     * Takes or renews the claim of claim.h: SBK_OK, or SBK_EMPTY if another run holds one that
     * conflicts. It comes before prepare, open and cleanup where the run needs a claim, and then
     * once a second from another thread, always on the same session. Both may be NULL.
     */
    sbk_step *claim;
    sbk_step *release; /* must leave another run's claim alone */
    bool leases;       /* the claim ends after SBK_CLAIM_LEASE_SECONDS, not with its connection */
    /* `claim` runs in every run, if only to show others that the table or the like is in use. */
    bool shows_use;
    /*
     * SBK_OK if a partition of the data set is running, SBK_MISSING if none is, and SBK_EMPTY if
     * there is no telling. With this step, `claim` also runs wherever sbk_store_is_partition holds,
     * even in a run that only reads, and must show that. It may be NULL.
     */
    sbk_step *find_partitions;
} sbk_backend;

typedef struct sbk_store {
    const sbk_backend *backend;
    const sbk_job *job;
    char *name; /* starts every error; holds no secret */
    sbk_key first_key;
    uint64_t removed, left; /* by the clean-up; what is left is foreign, or resisted removal */
    bool reached;           /* an untimed step has had a connection */
    bool created;     /* for prepare to set: it made something that no clean-up has dealt with */
    bool leaving;     /* the load is over, and this run does not count as a running partition */
    sbk_claim *claim; /* NULL unless one is held */
    sbk_session *claim_session;
    _Atomic(sbk_session *) survey; /* the connection of the survey, or NULL */
} sbk_store;

struct sbk_session {
    sbk_store *store;
    const sbk_host *host;
    bool writes, reads;      /* both false in prepare and cleanup */
    bool (*abandoned)(void); /* whether waits should end; NULL if they never should */
    bool connected;          /* connect has run, and disconnect has not */
    bool lost;               /* the connection is of no more use */
    bool failed_since_sync;
    bool transient;         /* for an untimed step to set: its failure may pass by itself */
    uint64_t progressed_ns; /* when untimed work last got something done; 0 during the load */
    bool wants_size;        /* for `probe`, which may otherwise leave the size alone */
    void *context;          /* what the step in progress works on */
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
                        sbk_capabilities *can, char *name, sbk_error *error);
/* Runs one untimed step on a connection of its own, with retries. */
int sbk_store_administer(sbk_store *store, sbk_step *step, bool (*abandoned)(void),
                         sbk_error *error);
/* Closes the connection of the survey. The next step of it makes another. */
void sbk_store_end_survey(sbk_store *store);
/* Gives up the claim. sbk_store_close does so too; call this first if `release` needs more. */
void sbk_store_release(sbk_store *store);
/* For close to call first: under -cleanup, removes what a set-up that did not finish created. */
int sbk_store_undo(sbk_store *store, sbk_error *error);
/* Whether cleanup has anything to remove. A run that only reads must name its data set. */
bool sbk_store_cleans(const sbk_store *store);
/* Reports a clean-up that removes nothing, because of `why`, and how much it leaves. */
int sbk_store_keep(sbk_store *store, const char *why, sbk_error *error);
#define SBK_STORE_ONLY_READS "a run that only reads removes only a -dataset that it names"
/* Whether the clean-ups of other partitions should leave the data set alone for this run. */
bool sbk_store_is_partition(const sbk_store *store);
/* Whether -recreate replaces the whole table or the like. With -dataset it empties that alone. */
static inline bool sbk_store_recreates_all(const sbk_store *store)
{
    return store->job->recreate && !store->job->dataset;
}
/* Whether the run needs the claim of claim.h. */
bool sbk_store_needs_claim(const sbk_store *store);
/* A text that sorts after every key that this run can write. */
sbk_key sbk_store_end_of_writes(const sbk_store *store);
/* -stall-seconds in whole units, rounded up. Waiting for ever is the longest that an int holds. */
int sbk_store_stall(const sbk_store *store, uint64_t unit_ns);

/* Not yet connected. sbk_store_close_worker frees it. */
sbk_session *sbk_session_new(sbk_store *store, bool (*abandoned)(void));
/* Runs an untimed step with retries, as sbk_store_administer does, on a session that lasts. */
sbk_status sbk_session_persist(sbk_session *session, sbk_step *step);
/* Puts the latest failure into `error`, and returns -1. */
int sbk_session_explain(const sbk_session *session, sbk_error *error);
/* Tells the engine, and sbk_session_overdue, that an untimed step has got something done. */
void sbk_session_progress(sbk_session *session, const char *step, uint64_t done);
/* sbk_session_progress for a clean-up, which has removed `count` more things. */
void sbk_session_removed(sbk_session *session, uint64_t count);
/* Reports the data set's keys as left by a clean-up. SBK_EMPTY if the server cannot list them. */
sbk_status sbk_session_count_left(sbk_session *session);
/* For `list`: reports a key, which is ignored unless it is one of the data set's. */
void sbk_session_found(sbk_session *session, const char *key, size_t size);
/* For `list`: shows progress, and fails once the run has been stopped. */
sbk_status sbk_session_turn_page(sbk_session *session);
/* Whether untimed work has got nothing done for -stall-seconds, however many bytes trickle in. */
bool sbk_session_overdue(const sbk_session *session);

/* Both return SBK_FAILED. After sbk_session_lose, the next operation connects anew. */
SBK_PRINTF(3, 4)
sbk_status sbk_session_fail(sbk_session *session, const char *cause, const char *format, ...);
SBK_PRINTF(3, 4)
sbk_status sbk_session_lose(sbk_session *session, const char *cause, const char *format, ...);
/* sbk_session_lose, for a server that has outlasted -stall-seconds. */
sbk_status sbk_session_stalled(sbk_session *session);
/* Fails set-up, which has found a value that is not SBK's under `key`. Returns SBK_FAILED. */
sbk_status sbk_session_foreign(sbk_session *session, const char *key, size_t key_size);
/* Fails set-up, since -recreate would drop a `place`, such as "table", that is in use. */
sbk_status sbk_session_refuse_recreate(sbk_session *session, const char *place);
/* Hands over the value that a read found, and returns SBK_OK. */
sbk_status sbk_session_deliver(sbk_session *session, sbk_request *request, const void *value,
                               size_t size);
/* Connects, unless there is a sound connection. */
sbk_status sbk_session_revive(sbk_session *session);
/* Gives the request its outcome. */
void sbk_session_finish(sbk_session *session, sbk_request *request, sbk_status status);

/* The hooks of sbk_driver. */
int sbk_store_probe(void *store, uint64_t index, uint64_t *size, sbk_error *error);
int sbk_store_list(void *store, sbk_listing *listing, sbk_error *error);
int sbk_store_load_description(void *store, char *text, sbk_error *error);
int sbk_store_save_description(void *store, const char *text, sbk_error *error);
int sbk_store_prepare(void *store, sbk_error *error);
int sbk_store_open(void *store, sbk_target *target, sbk_error *error);
int sbk_store_open_worker(void *store, sbk_worker_info *info, void **worker, sbk_error *error);
void sbk_store_execute(void *worker, sbk_request *request);
void sbk_store_sync(void *worker, sbk_request *request);
void sbk_store_describe(void *worker, const sbk_request *request, sbk_label *label);
int sbk_store_close_worker(void *worker, sbk_error *error);
int sbk_store_cleanup(void *store, sbk_error *error);
int sbk_store_close(void *store, sbk_error *error);

#define SBK_STORE_SURVEY_HOOKS                                                                     \
    .probe = sbk_store_probe, .list = sbk_store_list,                                              \
    .load_description = sbk_store_load_description, .save_description = sbk_store_save_description

/* For a driver whose workers do one operation at a time. */
#define SBK_STORE_WORKER_HOOKS                                                                     \
    .open_worker = sbk_store_open_worker, .execute = sbk_store_execute,                            \
    .describe = sbk_store_describe, .close_worker = sbk_store_close_worker

#endif
