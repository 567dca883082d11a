/*
 * What the message brokers share: options, acknowledgements in any order, batched reads and the end
 * of the data. A driver's store starts with an sbk_broker, and its connection with an sbk_link.
 */
#ifndef SBK_COMMON_BROKER_H
#define SBK_COMMON_BROKER_H

#include <stdatomic.h>

#include "base/pairs.h"
#include "common/store.h"

typedef struct sbk_link sbk_link;

/* What a run is about to do to a topic. */
typedef enum sbk_role {
    SBK_ROLE_READ,
    SBK_ROLE_WRITE,
    SBK_ROLE_BOTH, /* write, and read what it wrote */
    SBK_ROLE_REMOVE
} sbk_role;

typedef struct sbk_transport {
    /* Its disconnect may be called twice, and must drop every reference to a request. */
    sbk_backend backend;
    /* Nodes that cannot share out one topic get one each. */
    bool topic_per_node;
    /* Publishes these, which are already in flight. Failure must lose the connection. */
    sbk_status (*send)(sbk_link *link, sbk_request *const *requests, uint32_t count);
    /* Waits for a first acknowledgement, and calls sbk_link_settle for all that have come. */
    sbk_status (*await)(sbk_link *link, uint64_t timeout_ns);
    /* Gives the next message to sbk_link_deliver, or returns SBK_EMPTY. */
    sbk_status (*take)(sbk_link *link, sbk_request *request, uint64_t timeout_ns);
    /* After a batch of takes, outside its latency; may be NULL. */
    sbk_status (*acknowledge)(sbk_link *link);
    /* SBK_END if this reader has had all that is stored, else SBK_EMPTY. */
    sbk_status (*drained)(sbk_link *link);

    /*
     * Gives up the link's claim, if it has one, and takes that of `role` for as long as the
     * connection lasts. Returns SBK_EMPTY, with no claim, if another run's role conflicts.
     */
    sbk_status (*claim)(sbk_link *link, sbk_role role);
    /* Untimed steps, like the backend's. Both set broker->stored, and `open` gives the facts. */
    sbk_step *open, *count;
    /* The last step before the claim ends. Its failure is ignored. May be NULL. */
    sbk_step *leave;
} sbk_transport;

typedef struct sbk_broker {
    sbk_store store;
    const sbk_transport *transport;
    const char *topic_option, *user, *password, *cacert, *cert, *key, *settings_option;
    bool tls, insecure, follow;

    char *topic; /* with the data set and the node */
    sbk_pairs settings;
    bool readers_end; /* at the end of what is stored */

    /* For the driver to set. */
    bool replaces;       /* prepare removes messages even without -recreate */
    bool stores_nothing; /* no message outlasts the run, so a clean-up has nothing to do */
    bool created;        /* this run made the topic, stream or queue */
    uint64_t stored;     /* how many messages it holds */

    /* Only broker-steps.c changes these. */
    sbk_session *keeper;
    sbk_role role;
    sbk_step *step;
    bool claimed, opened;
    atomic_bool worker_lost; /* a worker ended without a sound connection */
} sbk_broker;

/* A request that has been submitted and is not yet complete. */
typedef struct sbk_flight {
    sbk_request *request;
    uint64_t tag; /* the driver's, to match an acknowledgement by */
    struct sbk_flight *older, *newer;
} sbk_flight;

struct sbk_link {
    sbk_session session;
    sbk_flight *flights; /* by slot */
    sbk_flight *oldest, *newest;
    sbk_request **unsent, **done;
    uint32_t unsent_count, done_count;
    uint64_t silent_since_ns; /* 0 while things move */
    uint64_t waited_ns;       /* by the present read, before silent_since_ns */
    uint64_t pinged_ns;
    bool failure_owed; /* it came in the middle of a batch, and belongs to the next read */
    char hint[256];    /* the library's latest complaint, to explain a stall */
};

#define SBK_BROKER_AT(field) offsetof(sbk_broker, field)
#define SBK_BROKER_OPTIONS                                                                         \
    {"follow",                                                                                     \
     SBK_BOOL,                                                                                     \
     SBK_BROKER_AT(follow),                                                                        \
     NULL,                                                                                         \
     NULL,                                                                                         \
     "Readers with a count wait for new messages instead of stopping after the stored ones."},     \
        {"user", SBK_TEXT, SBK_BROKER_AT(user), "NAME", NULL, "The login name."},                  \
        {"password", SBK_TEXT,        SBK_BROKER_AT(password), "TEXT",                             \
         NULL,       "Its password.", .flags = SBK_OPT_SECRET},                                    \
        {"tls", SBK_BOOL, SBK_BROKER_AT(tls),                                                      \
         NULL,  NULL,     "Encrypt connections. -cacert, -cert and -insecure imply it."},          \
        {"cacert",                                                                                 \
         SBK_TEXT,                                                                                 \
         SBK_BROKER_AT(cacert),                                                                    \
         "FILE",                                                                                   \
         NULL,                                                                                     \
         "Trust these certificates instead of the system's.",                                      \
         .flags = SBK_OPT_INPUT},                                                                  \
        {"cert",                                                                                   \
         SBK_TEXT,                                                                                 \
         SBK_BROKER_AT(cert),                                                                      \
         "FILE",                                                                                   \
         NULL,                                                                                     \
         "The client's certificate.",                                                              \
         .flags = SBK_OPT_INPUT},                                                                  \
        {"key",                                                                                    \
         SBK_TEXT,                                                                                 \
         SBK_BROKER_AT(key),                                                                       \
         "FILE",                                                                                   \
         NULL,                                                                                     \
         "Its private key, unless that is in the same file.",                                      \
         .flags = SBK_OPT_INPUT},                                                                  \
        {"insecure", SBK_BOOL, SBK_BROKER_AT(insecure),                                            \
         NULL,       NULL,     "Accept any certificate from the server."},                         \
    {                                                                                              \
        "settings", SBK_TEXT, SBK_BROKER_AT(settings_option), "NAME=VALUE,...", NULL,              \
            "The client library's own settings.", .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST         \
    }

bool sbk_broker_uses_tls(const sbk_broker *broker);
/* For configure. `address` holds no secret. On failure nothing is left to close. */
int sbk_broker_configure(sbk_broker *broker, const sbk_transport *transport, const sbk_job *job,
                         sbk_capabilities *can, const char *address, sbk_error *error);
/* Ends the claim and its connection. For close to call first, while the driver's state is whole. */
void sbk_broker_leave(sbk_broker *broker);
/* Whether the user allows changes to what is not SBK's. */
bool sbk_broker_may_overwrite(const sbk_broker *broker);
/* Fails, saying that "the topic", say, of this name is not SBK's, and how to allow using it. */
sbk_status sbk_broker_refuse(sbk_session *session, const char *kind, const char *name);
/* Fails, saying that it is not as `option` asks, and what else the user can do. */
sbk_status sbk_broker_mismatch(sbk_session *session, const char *kind, const char *name,
                               const char *option, const char *remedy);

/* SBK's messages are never empty. */
static inline bool sbk_link_is_foreign(const sbk_link *link, const void *message, size_t size)
{
    return size == 0 || !link->session.host->is_ours(message, size);
}

/* sbk_session_stalled, with the hint. */
sbk_status sbk_link_stalled(sbk_link *link);
/* Completes a request. For SBK_FAILED, call sbk_session_fail first. */
void sbk_link_settle(sbk_link *link, sbk_request *request, sbk_status status);
/* Adds a message to a read. */
void sbk_link_deliver(sbk_link *link, sbk_request *request, const void *data, size_t size);

/* The hooks of sbk_driver. */
int sbk_broker_prepare(void *store, sbk_error *error);
int sbk_broker_open(void *store, sbk_target *target, sbk_error *error);
int sbk_broker_open_worker(void *store, sbk_worker_info *info, void **worker, sbk_error *error);
void sbk_broker_submit(void *worker, sbk_request *request);
uint32_t sbk_broker_reap(void *worker, sbk_request **done, uint64_t timeout_ns);
void sbk_broker_sync(void *worker, sbk_request *request);
int sbk_broker_close_worker(void *worker, sbk_error *error);
int sbk_broker_cleanup(void *store, sbk_error *error);
int sbk_broker_close(void *store, sbk_error *error);

extern const sbk_operation sbk_broker_operations[];

#define SBK_BROKER_HOOKS                                                                           \
    .operations = sbk_broker_operations, .prepare = sbk_broker_prepare,                            \
    .open_worker = sbk_broker_open_worker, .submit = sbk_broker_submit, .reap = sbk_broker_reap,   \
    .sync = sbk_broker_sync, .close_worker = sbk_broker_close_worker

#endif
