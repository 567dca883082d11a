/* What the parts of the Kafka driver share. */
#ifndef SBK_KAFKA_H
#define SBK_KAFKA_H

#include <stdatomic.h>

#include <librdkafka/rdkafka.h>

#include "common/broker.h"

/* By default the library stops fetching for a second when its queue is full. */
#define KAFKA_CAN_SHORTEN_PAUSE (rd_kafka_version() >= 0x020200ff)

typedef struct kafka_retries {
    atomic_uint_least64_t ended, unanswered; /* requests */
    uint64_t reported;                       /* delivery reports, each for one request */
} kafka_retries;

typedef struct kafka_client {
    rd_kafka_t *handle;
    rd_kafka_topic_t *topic;
    rd_kafka_queue_t *events; /* errors, and a producer's acknowledgements */
    kafka_retries retries;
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
    int64_t own_end;   /* the offset of the first foreign message found, or `high` */
    kafka_consumer *consumer;
    atomic_bool end_seen;
} kafka_partition;

typedef struct kafka_shape {
    int32_t partitions, replicas;
} kafka_shape;

/* What matters of a topic's settings. */
typedef struct kafka_settings {
    bool known; /* the cluster told them */
    bool made_by_sbk;
    bool limited;         /* by size, so that writes push out older messages */
    bool syncs;           /* every message is flushed before it is acknowledged */
    bool flushes_for_all; /* the same, but only under acks=all */
    uint64_t insync;
} kafka_settings;

typedef struct kafka_store {
    sbk_broker broker;
    const char *servers;
    uint64_t new_partitions, replicas, insync;
    bool create;

    bool unmarked; /* the cluster refused the setting that marks a topic as SBK's */
    kafka_partition *partitions;
    int32_t partition_count;
    uint64_t replicas_found;
    kafka_consumer *consumers;
    uint32_t consumer_count;
    atomic_uint writers_seen, readers_seen;
    atomic_uint_least64_t sent; /* messages, of the writers that have ended */
    atomic_bool resent;         /* some of them perhaps twice */
} kafka_store;

typedef struct kafka_link {
    sbk_link link;
    kafka_client own;
    const kafka_client *client; /* `own`, or the consumer's */
    kafka_consumer *consumer;
    uint32_t turn; /* picks the partition of the next batch */
    rd_kafka_message_t *batch;
    uint64_t sent;
} kafka_link;

static inline kafka_store *kafka_store_of(const kafka_link *self)
{
    return (kafka_store *)self->link.session.store;
}

/* client.c */
rd_kafka_conf_t *kafka_configuration(const kafka_store *store, rd_kafka_type_t type,
                                     sbk_error *error);
sbk_status kafka_client_open(kafka_link *self, kafka_client *client, rd_kafka_type_t type);
/* Counts the client's retries, unless `counted_for` is NULL. */
void kafka_client_close(kafka_client *client, kafka_store *counted_for);
sbk_status kafka_fail(kafka_link *self, rd_kafka_resp_err_t code, const char *doing);
/* Keeps an error event as the link's hint. Fails if the client cannot recover from it. */
sbk_status kafka_note_error(kafka_link *self, rd_kafka_event_t *event);
/* Waits until all partitions have leaders; SBK_MISSING if there is no such topic. */
sbk_status kafka_find_shape(kafka_link *self, kafka_shape *shape);
int kafka_stall_ms(const kafka_link *self);

/* Whether an untimed call may go on waiting or be tried again. */
bool kafka_may_wait(const kafka_link *self);
sbk_status kafka_find_offsets(kafka_link *self, int32_t partition, int64_t *low, int64_t *high);
sbk_step kafka_ping;
/* `only_for` may be NULL. */
sbk_status kafka_reach_leaders(kafka_link *self, const kafka_consumer *only_for);

/* consume.c */
/* The partitions that this node reads. */
uint32_t kafka_own_partition_count(const kafka_store *store);
int32_t kafka_own_partition(const kafka_store *store, uint32_t number);
sbk_status kafka_deal_partitions(kafka_link *self);
sbk_status kafka_connect_reader(kafka_link *self);
sbk_status kafka_take(sbk_link *link, sbk_request *request, uint64_t timeout_ns);
sbk_status kafka_drained(sbk_link *link);
int kafka_stop_reading(kafka_store *store, sbk_error *error);

/* retries.c */
void kafka_retries_watch(kafka_retries *retries, rd_kafka_conf_t *configuration);
/* For each delivery report, with the outcome of its first message. */
void kafka_retries_note_report(kafka_retries *retries, rd_kafka_resp_err_t code);
/* Adds to the run's counters. Returns how many of the retries may have stored a second copy. */
uint64_t kafka_retries_report(const kafka_retries *retries, const sbk_host *host);

/* admin.c */
rd_kafka_resp_err_t kafka_create_topic(kafka_link *self);
sbk_status kafka_delete_topic(kafka_link *self);
/* Deletes the messages before each partition's `own_end`. */
sbk_status kafka_delete_records(kafka_link *self);
sbk_status kafka_find_settings(kafka_link *self, kafka_settings *settings);

/* topic.c */
/* Fills the store's `partitions` and `stored`. */
sbk_status kafka_survey(kafka_link *self);
sbk_status kafka_claim(sbk_link *link, sbk_role role);
sbk_step kafka_prepare, kafka_count, kafka_remove;

/* options.c */
extern const sbk_option kafka_options[];
int kafka_check_options(const kafka_store *store, sbk_error *error);
sbk_status kafka_give_promise(kafka_link *self);

#endif
