/* What the parts of the NATS driver share. */
#ifndef SBK_NATS_H
#define SBK_NATS_H

#include <nats/nats.h>

#include "base/buffer.h"
#include "common/broker.h"
#include "common/url.h"

#define NATS_LOOK_MS 100 /* how often an untimed wait looks whether it should end */

typedef struct nats_client {
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription;
} nats_client;

typedef struct nats_store {
    sbk_broker broker;
    const char *uri, *token, *credentials, *domain, *cluster;
    bool jetstream, memory;
    uint64_t replicas, max_bytes;

    char *addresses; /* HOST:PORT,... */
    sbk_buffer escaped_subject;
    sbk_url login;        /* from -uri */
    natsOptions *options; /* copied by each connection */
    char *stream;         /* the one that stores this node's subject */
    char *stream_subject; /* that subject, escaped */
    nats_client shared;   /* by readers that share out a stream */
    _Atomic(struct nats_mailbox *) mailboxes;
} nats_store;

typedef struct nats_link {
    sbk_link link;
    nats_client own;
    const nats_client *client;      /* `own`, or the store's */
    natsSubscription *subscription; /* the client's */
    struct nats_mailbox *mailbox;
    natsSubscription *claims[4];
} nats_link;

static inline nats_store *nats_store_of(const nats_link *self)
{
    return (nats_store *)self->link.session.store;
}

/* client.c */
int nats_parse_uri(nats_store *store, sbk_error *error);
int nats_make_options(nats_store *store, sbk_error *error);
sbk_status nats_client_open(nats_link *self, nats_client *client, jsPubAckHandler on_ack,
                            void *context);
/* Sets client->subscription. `subject` is escaped for JSON. */
natsStatus nats_client_subscribe(nats_client *client, const char *stream, const char *subject,
                                 jsDeliverPolicy from);
void nats_client_close(nats_client *client);
/* SBK_OK for NATS_OK; otherwise fails, and loses a connection that is of no more use. */
sbk_status nats_check(nats_link *self, natsStatus status, const char *doing);
/* libnats pastes subjects into JSON as they are, so its JetStream calls get this one. */
const char *nats_subject_for_json(nats_store *store);
int64_t nats_stall_ms(const nats_link *self);

/* claim.c */
sbk_status nats_claim(sbk_link *link, sbk_role role);
void nats_release(nats_link *self);

/* examine.c */
typedef struct nats_census {
    uint64_t own, foreign; /* under this run's subject */
    uint64_t foreign_elsewhere;
} nats_census;

extern const char nats_made_by_sbk[]; /* the description of such a stream */
bool nats_is_made_by_sbk(const nats_link *self, const jsStreamInfo *stream);
/* Adds one message to the census, unless it has been removed. */
natsStatus nats_judge_at(nats_link *self, const jsStreamInfo *stream, uint64_t number,
                         nats_census *census, bool *own);
/* Adds all messages, or without `whole` those up to the first foreign one. */
sbk_status nats_examine(nats_link *self, const jsStreamInfo *stream, bool whole,
                        nats_census *census);
/* Refuses a stream in which this run would join, push out or consume foreign messages. */
sbk_status nats_guard(nats_link *self, const jsStreamInfo *stream);

/* stream.c */
sbk_step nats_prepare, nats_find_own_stream, nats_count, nats_remove;

/* publish.c */
sbk_status nats_open_publisher(nats_link *self);
sbk_status nats_send(sbk_link *link, sbk_request *const *requests, uint32_t count);
sbk_status nats_await(sbk_link *link, uint64_t timeout_ns);
sbk_step nats_ping;
/* Only once the library has stopped its threads. */
void nats_free_mailboxes(nats_store *store);

#endif
