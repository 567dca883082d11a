/* What the parts of the RabbitMQ driver share. */
#ifndef SBK_RABBITMQ_H
#define SBK_RABBITMQ_H

#include <stdatomic.h>

#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif

#include "base/buffer.h"
#include "common/broker.h"
#include "common/url.h"

#define CHANNEL 1
#define CLAIM_CHANNEL 2 /* a refusal closes a channel, which must not end the claim */
#define NAME_SIZE 256   /* the protocol's limit, and a NUL */

/* What the latest run recorded of the queue. */
typedef struct rabbit_note {
    uint32_t own; /* so many messages, from the head of the queue on, are SBK's */
    bool full;    /* the queue has dropped messages, so a foreign one would not add to its length */
} rabbit_note;

typedef struct rabbit_store {
    sbk_broker broker;
    const char *address, *vhost;
    bool persist;
    uint64_t prefetch;

    sbk_url url;
    uint64_t frame_max;
    amqp_table_t queue_arguments;
    atomic_uint private_queues;
    bool uses_queue;                 /* the lasting one, which was accepted and is not deleted */
    bool was_full;                   /* as the note said before this run */
    atomic_bool met_foreign;         /* a foreign message is, or may be, in that queue */
    atomic_uint_least64_t confirmed; /* messages, of the writers that have ended */
} rabbit_store;

typedef struct rabbit_link {
    sbk_link link;
    amqp_connection_state_t connection;
    char exchange[NAME_SIZE], queue[NAME_SIZE];
    bool private_queue;
    bool holding, consuming, claiming;
    uint64_t confirmed, redelivered;
    uint64_t last_tag;                /* published, or read and not yet acknowledged */
    uint64_t arriving_tag, body_left; /* of the message that is arriving */
    sbk_buffer body;                  /* its frames so far, if it has several */
} rabbit_link;

static inline rabbit_store *rabbit_store_of(const rabbit_link *self)
{
    return (rabbit_store *)self->link.session.store;
}

/* connection.c */
sbk_status rabbit_connect(rabbit_link *self);
/* Shortens the wait for replies, where all that is left can be done without. */
void rabbit_hurry(rabbit_link *self);
void rabbit_disconnect(rabbit_link *self);
/* The outcome of a library call, or of the latest remote one. Failure loses the connection. */
sbk_status rabbit_check(rabbit_link *self, int code, const char *doing);
sbk_status rabbit_check_reply(rabbit_link *self, const char *doing);
/* Whether the server refused the latest call with this code. It has then closed the channel. */
bool rabbit_was_refused(rabbit_link *self, amqp_channel_t channel, uint16_t code);
sbk_status rabbit_open_channel(rabbit_link *self, amqp_channel_t channel);
sbk_status rabbit_close_channel(rabbit_link *self, amqp_channel_t channel);
/* As rabbit_check_reply, but gives SBK_MISSING, and a new channel, if there is no such thing. */
sbk_status rabbit_check_found(rabbit_link *self, const char *doing);
/* SBK_EMPTY if none comes in time. A frame by which the server gives up is a failure. */
sbk_status rabbit_next_frame(rabbit_link *self, amqp_frame_t *frame, uint64_t timeout_ns);
/* While held, small messages share packets. */
void rabbit_hold_output(rabbit_link *self, bool hold);

/* queues.c */
/* Sets the link's `exchange` and `queue`. */
void rabbit_choose_names(rabbit_link *self);
/* The same, to those of a run that is not mixed. */
void rabbit_name_lasting_queue(rabbit_link *self);
sbk_status rabbit_declare(rabbit_link *self);
/* Fills `found`; SBK_MISSING if there is no such queue. NULL `arguments` only look for one. */
sbk_status rabbit_declare_queue(rabbit_link *self, const char *name, const amqp_table_t *arguments,
                                amqp_queue_declare_ok_t *found);
sbk_status rabbit_delete_queue(rabbit_link *self, const char *name);
/* Declares the fanout exchange of this name, or under `passive` gives SBK_MISSING for none. */
sbk_status rabbit_declare_exchange(rabbit_link *self, const char *name, bool passive);
sbk_status rabbit_delete_exchange(rabbit_link *self, const char *name);
sbk_status rabbit_bind(rabbit_link *self);
sbk_status rabbit_count_ready(rabbit_link *self, uint32_t *messages);

/* consume.c */
sbk_status rabbit_prepare_reader(rabbit_link *self);
sbk_status rabbit_take(sbk_link *link, sbk_request *request, uint64_t timeout_ns);
sbk_status rabbit_acknowledge(sbk_link *link);
sbk_status rabbit_drained(sbk_link *link);
/* The body of the message that amqp_basic_get has announced. It lasts until the next call. */
sbk_status rabbit_await_body(rabbit_link *self, amqp_bytes_t *body);
/* Removes SBK's messages until the queue is empty, or until one is foreign. */
sbk_status rabbit_discard_own(rabbit_link *self);
/* Fetches the first message, and removes it if `remove` and it is SBK's. SBK_EMPTY for none. */
sbk_status rabbit_judge_first(rabbit_link *self, bool remove);

/* records.c */
/* The name of one of the things that SBK keeps beside the lasting queue. */
typedef struct rabbit_name {
    char text[NAME_SIZE];
} rabbit_name;
rabbit_name rabbit_side_name(const rabbit_link *self, const char *suffix);
sbk_status rabbit_claim(sbk_link *link, sbk_role role);
sbk_status rabbit_count_runs(rabbit_link *self, uint32_t *runs);
/* SBK_MISSING if there is none. */
sbk_status rabbit_read_note(rabbit_link *self, rabbit_note *note);
sbk_status rabbit_write_note(rabbit_link *self, rabbit_note note);
sbk_status rabbit_delete_note(rabbit_link *self);
sbk_status rabbit_delete_records(rabbit_link *self);
sbk_step rabbit_leave;

/* guard.c */
sbk_step rabbit_prepare, rabbit_count, rabbit_remove;

/* durability.c */
sbk_status rabbit_give_facts(rabbit_link *self);

#endif
