/* Dealing out the partitions, and reading them. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "kafka/kafka.h"

/* A consumer's queue is full at 64 MiB or 100,000 messages. */
#define FULL_QUEUE_BYTES (64 * SBK_MIB)
#define MESSAGE_OVERHEAD (FULL_QUEUE_BYTES / 100000)

/* Partition p is read by node p % nodes. */
uint32_t kafka_own_partition_count(const kafka_store *store)
{
    const sbk_job *job = store->broker.store.job;
    return ((uint32_t)store->partition_count + job->partition_count - 1 - job->partition_index) /
           job->partition_count;
}

int32_t kafka_own_partition(const kafka_store *store, uint32_t number)
{
    const sbk_job *job = store->broker.store.job;
    return (int32_t)(number * job->partition_count + job->partition_index);
}

/* Partitions are assigned directly: no group is joined, and no one's offsets move. */
static sbk_status start_fetching(kafka_link *self)
{
    const kafka_store *store = kafka_store_of(self);
    kafka_consumer *consumer = self->consumer;
    if (consumer->fetching || atomic_exchange(&consumer->fetching, true))
        return SBK_OK;
    for (int32_t i = 0; i < store->partition_count; i++) {
        const kafka_partition *partition = &store->partitions[i];
        const int64_t first = store->broker.store.job->mixed ? partition->high : partition->low;
        if (partition->consumer == consumer &&
            rd_kafka_consume_start_queue(consumer->client.topic, i, first, consumer->messages) != 0)
            return kafka_fail(self, rd_kafka_last_error(), "read");
    }
    return SBK_OK;
}

/* Stored messages are not fetched before the first read, or they would come for free. */
sbk_status kafka_connect_reader(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    if (!self->consumer)
        self->consumer = &store->consumers[store->readers_seen++ % store->consumer_count];
    self->client = &self->consumer->client;
    const sbk_status status = kafka_reach_leaders(self, self->consumer);
    return status == SBK_OK && store->broker.store.job->mixed ? start_fetching(self) : status;
}

/* In older libraries only another request to the leaders ends the pause after a full queue. */
static void resume_fetching(kafka_link *self)
{
    const kafka_store *store = kafka_store_of(self);
    if (atomic_exchange(&self->consumer->taken, 0) < FULL_QUEUE_BYTES / 2 ||
        KAFKA_CAN_SHORTEN_PAUSE)
        return;
    rd_kafka_topic_partition_list_t *ends = rd_kafka_topic_partition_list_new(1);
    for (int32_t i = 0; i < store->partition_count; i++)
        if (store->partitions[i].consumer == self->consumer)
            rd_kafka_topic_partition_list_add(ends, store->broker.topic, i)->offset =
                RD_KAFKA_OFFSET_END;
    rd_kafka_offsets_for_times(self->client->handle, ends, kafka_stall_ms(self));
    rd_kafka_topic_partition_list_destroy(ends);
}

sbk_status kafka_take(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
{
    kafka_link *self = (kafka_link *)link;
    if (start_fetching(self) != SBK_OK)
        return SBK_FAILED;
    if (request->records == 0 && rd_kafka_queue_length(self->consumer->messages) == 0)
        resume_fetching(self);
    rd_kafka_message_t *message =
        rd_kafka_consume_queue(self->consumer->messages, sbk_timeout_ms(timeout_ns));
    if (!message)
        return SBK_EMPTY;
    atomic_fetch_add_explicit(&self->consumer->taken, message->len + MESSAGE_OVERHEAD,
                              memory_order_relaxed);
    sbk_status status = SBK_OK;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        sbk_link_deliver(link, request, message->payload, message->len);
    } else if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        if (!atomic_exchange(&kafka_store_of(self)->partitions[message->partition].end_seen, true))
            self->consumer->unfinished--;
        status = SBK_EMPTY;
    } else {
        status = kafka_fail(self, message->err, "read");
    }
    rd_kafka_message_destroy(message);
    return status;
}

sbk_status kafka_drained(sbk_link *link)
{
    const kafka_consumer *consumer = ((kafka_link *)link)->consumer;
    return consumer->unfinished == 0 && rd_kafka_queue_length(consumer->messages) == 0 ? SBK_END
                                                                                       : SBK_EMPTY;
}

sbk_status kafka_deal_partitions(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    const sbk_job *job = store->broker.store.job;
    const uint32_t partitions = kafka_own_partition_count(store);
    if (partitions == 0)
        return sbk_session_fail(&self->link.session, "partitions",
                                "the topic %s has fewer partitions than there are nodes to read it",
                                store->broker.topic);
    store->consumer_count = SBK_MIN(job->readers, partitions);
    store->consumers = sbk_alloc(store->consumer_count, sizeof *store->consumers);
    for (uint32_t i = 0; i < partitions; i++) {
        kafka_consumer *consumer = &store->consumers[i % store->consumer_count];
        if (!consumer->messages) {
            if (kafka_client_open(self, &consumer->client, RD_KAFKA_CONSUMER) != SBK_OK)
                return SBK_FAILED;
            consumer->messages = rd_kafka_queue_new(consumer->client.handle);
        }
        store->partitions[kafka_own_partition(store, i)].consumer = consumer;
        consumer->unfinished++;
    }
    return SBK_OK;
}

/* How far the partitions of a mixed run have grown, by what its readers last heard. */
static uint64_t growth(const kafka_store *store)
{
    uint64_t sum = 0;
    for (int32_t i = 0; i < store->partition_count; i++) {
        const kafka_partition *partition = &store->partitions[i];
        int64_t low = 0, high = 0;
        if (partition->consumer &&
            rd_kafka_get_watermark_offsets(partition->consumer->client.handle, store->broker.topic,
                                           i, &low, &high) == RD_KAFKA_RESP_ERR_NO_ERROR &&
            high > partition->high)
            sum += (uint64_t)(high - partition->high);
    }
    return sum;
}

/* Fails if the readers of a mixed run were offered more than its writers sent. */
int kafka_stop_reading(kafka_store *store, sbk_error *error)
{
    const uint64_t grown = store->broker.store.job->mixed && !store->resent ? growth(store) : 0;
    for (int32_t i = 0; i < store->partition_count; i++) {
        kafka_partition *partition = &store->partitions[i];
        if (partition->consumer && partition->consumer->fetching)
            rd_kafka_consume_stop(partition->consumer->client.topic, i);
        partition->consumer = NULL;
    }
    for (uint32_t i = 0; i < store->consumer_count; i++) {
        if (store->consumers[i].messages)
            rd_kafka_queue_destroy(store->consumers[i].messages);
        kafka_client_close(&store->consumers[i].client, store);
    }
    store->consumer_count = 0;
    if (grown <= store->sent)
        return 0;
    return sbk_fail(
        error,
        "%s: another run or program wrote %" PRIu64 " messages to the topic %s, which "
        "this run's readers take for its own: give each run a -topic or -dataset of its own",
        store->broker.store.name, grown - store->sent, store->broker.topic);
}
