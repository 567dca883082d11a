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
#define NAME_SIZE 256 /* the protocol's limit, and a NUL */

typedef struct rabbit_store {
    sbk_broker broker;
    const char *address, *vhost;
    bool persist;
    uint64_t prefetch;

    sbk_url url;
    uint64_t frame_max;
    amqp_table_t queue_arguments;
    bool has_messages; /* when the queue was opened */
    atomic_uint private_queues;
} rabbit_store;

typedef struct rabbit_link {
    sbk_link link;
    amqp_connection_state_t connection;
    char exchange[NAME_SIZE], queue[NAME_SIZE];
    bool private_queue;
    bool holding, consuming;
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
void rabbit_disconnect(rabbit_link *self);
/* The outcome of a library call, or of the latest remote one. Failure loses the connection. */
sbk_status rabbit_check(rabbit_link *self, int code, const char *doing);
sbk_status rabbit_check_reply(rabbit_link *self, const char *doing);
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
/* SBK_MISSING if there is no queue. One without SBK's exchange is not even looked into. */
sbk_status rabbit_examine(rabbit_link *self, bool *foreign);
/* Deletes the queue and the exchange. */
sbk_status rabbit_delete(rabbit_link *self);
sbk_status rabbit_count_ready(rabbit_link *self, uint32_t *messages);
sbk_step rabbit_prepare;

#endif
