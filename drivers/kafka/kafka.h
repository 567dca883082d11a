/* What the parts of the Kafka driver share. */
#ifndef SBK_KAFKA_H
#define SBK_KAFKA_H

#include <stdatomic.h>

#include <librdkafka/rdkafka.h>

#include "common/broker.h"

/* By default the library stops fetching for a second when its queue is full. */
#define KAFKA_CAN_SHORTEN_PAUSE (rd_kafka_version() >= 0x020200ff)

typedef struct kafka_client {
    rd_kafka_t *handle;
    rd_kafka_topic_t *topic;
    rd_kafka_queue_t *events; /* errors, and a producer's acknowledgements */
} kafka_client;

/* Some partitions and their client. Readers share one only if they outnumber the partitions. */
typedef struct kafka_consumer {
    kafka_client client;
    rd_kafka_queue_t *messages;
    atomic_bool fetching;
    atomic_int unfinished; /* partitions whose end has not been seen yet */
    atomic_size_t taken;   /* bytes and overhead, since `messages` was last empty */
} kafka_consumer;

typedef struct kafka_partition {
    int64_t low, high; /* the first offset, and the one after the last */
    kafka_consumer *consumer;
    atomic_bool end_seen;
} kafka_partition;

typedef struct kafka_shape {
    int32_t partitions, replicas;
} kafka_shape;

typedef struct kafka_store {
    sbk_broker broker;
    const char *servers;
    uint64_t new_partitions, replicas, insync;
    bool create;

    bool created; /* the topic, by this run */
    kafka_partition *partitions;
    int32_t partition_count;
    uint64_t replicas_found;
    kafka_consumer *consumers;
    uint32_t consumer_count;
    atomic_uint writers_seen, readers_seen;
} kafka_store;

typedef struct kafka_link {
    sbk_link link;
    kafka_client own;
    const kafka_client *client; /* `own`, or the consumer's */
    kafka_consumer *consumer;
    uint32_t turn; /* picks the partition of the next batch */
    rd_kafka_message_t *batch;
} kafka_link;

static inline kafka_store *kafka_store_of(const kafka_link *self)
{
    return (kafka_store *)self->link.session.store;
}

/* client.c */
rd_kafka_conf_t *kafka_configuration(const kafka_store *store, rd_kafka_type_t type,
                                     sbk_error *error);
sbk_status kafka_client_open(kafka_link *self, kafka_client *client, rd_kafka_type_t type);
void kafka_client_close(kafka_client *client);
sbk_status kafka_fail(kafka_link *self, rd_kafka_resp_err_t code, const char *doing);
/* Keeps an error event as the link's hint. Fails if the client cannot recover from it. */
sbk_status kafka_note_error(kafka_link *self, rd_kafka_event_t *event);
/* Waits until all partitions have leaders; SBK_MISSING if there is no such topic. */
sbk_status kafka_find_shape(kafka_link *self, kafka_shape *shape);
int kafka_stall_ms(const kafka_link *self);

/* topic.c */
/* Fills the store's `partitions`. */
sbk_status kafka_survey(kafka_link *self);
bool kafka_has_messages(const kafka_store *store);
sbk_step kafka_prepare, kafka_remove;

#endif
