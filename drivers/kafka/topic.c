/* Looks at, creates, empties and deletes the topic. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "kafka/kafka.h"

#define SETTLE_PAUSE (200 * SBK_MILLISECOND)

sbk_status kafka_survey(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    kafka_shape shape = {0};
    const sbk_status status = kafka_find_shape(self, &shape);
    if (status != SBK_OK)
        return status;
    free(store->partitions);
    store->partitions = sbk_alloc((size_t)shape.partitions, sizeof *store->partitions);
    store->partition_count = shape.partitions;
    store->replicas_found = (uint64_t)shape.replicas;
    for (int32_t i = 0; i < shape.partitions; i++) {
        kafka_partition *partition = &store->partitions[i];
        const rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(
            self->client->handle, store->broker.topic, i, &partition->low, &partition->high,
            kafka_stall_ms(self));
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            return kafka_fail(self, code, "find the offsets of");
    }
    return SBK_OK;
}

/* Judges the message at *offset, or the first after it, and moves past that. */
static rd_kafka_resp_err_t judge_next(kafka_link *self, int32_t partition, int64_t *offset,
                                      bool *foreign)
{
    rd_kafka_message_t *message =
        rd_kafka_consume(self->client->topic, partition, kafka_stall_ms(self));
    if (!message)
        return RD_KAFKA_RESP_ERR__TIMED_OUT;
    const rd_kafka_resp_err_t code = message->err;
    /* SBK's messages leave no gaps such as transactions do. */
    *foreign = code != RD_KAFKA_RESP_ERR_NO_ERROR ||
               sbk_link_is_foreign(&self->link, message->payload, message->len);
    *offset = message->offset + 1;
    rd_kafka_message_destroy(message);
    return code == RD_KAFKA_RESP_ERR__PARTITION_EOF ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

/* Reads from `offset` up to `end`, outside any group, so that no one's position moves. */
static sbk_status examine(kafka_link *self, int32_t partition, int64_t offset, int64_t end,
                          bool *foreign)
{
    const sbk_session *session = &self->link.session;
    if (*foreign || offset >= end)
        return SBK_OK;
    if (rd_kafka_consume_start(self->client->topic, partition, offset) != 0)
        return kafka_fail(self, rd_kafka_last_error(), "examine");
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    while (code == RD_KAFKA_RESP_ERR_NO_ERROR && !*foreign && offset < end) {
        session->host->progress(NULL, 0, 0);
        code = sbk_session_abandoned(session) ? RD_KAFKA_RESP_ERR__INTR
                                              : judge_next(self, partition, &offset, foreign);
    }
    rd_kafka_consume_stop(self->client->topic, partition);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? SBK_OK : kafka_fail(self, code, "examine");
}

/* Before anything is deleted every message is read; before appending, both ends are enough. */
static sbk_status find_foreign(kafka_link *self, bool deleting, bool *foreign)
{
    const kafka_store *store = kafka_store_of(self);
    for (int32_t i = 0; i < store->partition_count; i++) {
        const int64_t low = store->partitions[i].low, high = store->partitions[i].high;
        const int64_t head_end = deleting ? high : SBK_MIN(low + 1, high);
        self->link.session.host->progress("examining the topic", (uint64_t)i,
                                          (uint64_t)store->partition_count);
        if (examine(self, i, low, head_end, foreign) != SBK_OK ||
            examine(self, i, SBK_MAX(head_end, high - 1), high, foreign) != SBK_OK)
            return SBK_FAILED;
    }
    return SBK_OK;
}

typedef void admin_request(const kafka_store *store, rd_kafka_t *handle,
                           const rd_kafka_AdminOptions_t *options, rd_kafka_queue_t *replies);

static void request_creation(const kafka_store *store, rd_kafka_t *handle,
                             const rd_kafka_AdminOptions_t *options, rd_kafka_queue_t *replies)
{
    char text[128];
    rd_kafka_NewTopic_t *topic = rd_kafka_NewTopic_new(
        store->broker.topic, (int)store->new_partitions, (int)store->replicas, text, sizeof text);
    snprintf(text, sizeof text, "%" PRIu64, store->insync);
    rd_kafka_NewTopic_set_config(topic, "min.insync.replicas", text);
    rd_kafka_CreateTopics(handle, &topic, 1, options, replies);
    rd_kafka_NewTopic_destroy(topic);
}

static void request_deletion(const kafka_store *store, rd_kafka_t *handle,
                             const rd_kafka_AdminOptions_t *options, rd_kafka_queue_t *replies)
{
    rd_kafka_DeleteTopic_t *topic = rd_kafka_DeleteTopic_new(store->broker.topic);
    rd_kafka_DeleteTopics(handle, &topic, 1, options, replies);
    rd_kafka_DeleteTopic_destroy(topic);
}

static void request_emptying(const kafka_store *store, rd_kafka_t *handle,
                             const rd_kafka_AdminOptions_t *options, rd_kafka_queue_t *replies)
{
    rd_kafka_topic_partition_list_t *ends =
        rd_kafka_topic_partition_list_new(store->partition_count);
    for (int32_t i = 0; i < store->partition_count; i++)
        rd_kafka_topic_partition_list_add(ends, store->broker.topic, i)->offset =
            store->partitions[i].high;
    rd_kafka_DeleteRecords_t *records = rd_kafka_DeleteRecords_new(ends);
    rd_kafka_DeleteRecords(handle, &records, 1, options, replies);
    rd_kafka_DeleteRecords_destroy(records);
    rd_kafka_topic_partition_list_destroy(ends);
}

static rd_kafka_resp_err_t outcome_of(rd_kafka_event_t *reply)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return code;
    if (rd_kafka_event_type(reply) == RD_KAFKA_EVENT_DELETERECORDS_RESULT) {
        const rd_kafka_topic_partition_list_t *ends = rd_kafka_DeleteRecords_result_offsets(reply);
        for (int i = 0; i < ends->cnt && code == RD_KAFKA_RESP_ERR_NO_ERROR; i++)
            code = ends->elems[i].err;
        return code;
    }
    size_t count = 0;
    const rd_kafka_topic_result_t **topics =
        rd_kafka_event_type(reply) == RD_KAFKA_EVENT_CREATETOPICS_RESULT
            ? rd_kafka_CreateTopics_result_topics(reply, &count)
            : rd_kafka_DeleteTopics_result_topics(reply, &count);
    return count > 0 ? rd_kafka_topic_result_error(topics[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
}

static rd_kafka_resp_err_t administer(kafka_link *self, admin_request *request)
{
    rd_kafka_t *handle = self->client->handle;
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(handle, RD_KAFKA_ADMIN_OP_ANY);
    char unused[8];
    const int timeout_ms = SBK_MIN(kafka_stall_ms(self), 3600 * 1000); /* the library's limit */
    rd_kafka_AdminOptions_set_request_timeout(options, timeout_ms, unused, sizeof unused);
    rd_kafka_queue_t *replies = rd_kafka_queue_new(handle);
    request(kafka_store_of(self), handle, options, replies);
    rd_kafka_event_t *reply = rd_kafka_queue_poll(replies, timeout_ms + 1000);
    const rd_kafka_resp_err_t code = reply ? outcome_of(reply) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    rd_kafka_event_destroy(reply);
    rd_kafka_queue_destroy(replies);
    rd_kafka_AdminOptions_destroy(options);
    return code;
}

static sbk_status change(kafka_link *self, admin_request *request, const char *doing)
{
    const rd_kafka_resp_err_t code = administer(self, request);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? SBK_OK : kafka_fail(self, code, doing);
}

/* A client that has read from a topic and then sees it vanish can never be destroyed. */
static sbk_status delete_topic(kafka_link *self)
{
    kafka_client_close(&self->own);
    if (kafka_client_open(self, &self->own, RD_KAFKA_CONSUMER) != SBK_OK)
        return SBK_FAILED;
    return change(self, request_deletion, "delete");
}

static bool pause_before(const kafka_link *self, uint64_t deadline_ns)
{
    const sbk_session *session = &self->link.session;
    if (session->lost || sbk_session_abandoned(session) || sbk_monotonic_ns() >= deadline_ns)
        return false;
    sbk_sleep_ns(SETTLE_PAUSE);
    return true;
}

/*
 * Both a deletion and a creation take a while to reach every broker. Except after a deletion, a
 * topic that exists after all is that of a client which started at the same time.
 */
static sbk_status create(kafka_link *self, bool after_deletion)
{
    const uint64_t deadline = sbk_monotonic_ns() + (uint64_t)kafka_stall_ms(self) * SBK_MILLISECOND;
    rd_kafka_resp_err_t code;
    bool exists;
    do {
        code = administer(self, request_creation);
        exists = code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS;
    } while (exists && after_deletion && pause_before(self, deadline));
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && (after_deletion || !exists))
        return kafka_fail(self, code, "create");
    kafka_store_of(self)->created = !exists;
    sbk_status status;
    while ((status = kafka_survey(self)) != SBK_OK && pause_before(self, deadline))
        continue;
    return status == SBK_FAILED ? status : SBK_OK;
}

/* The option that asks for another topic than the one that exists, or NULL. */
static const char *unmet_option(const kafka_store *store)
{
    if (store->new_partitions > 1 && store->new_partitions != (uint64_t)store->partition_count)
        return "partitions";
    return store->replicas > 1 && store->replicas != store->replicas_found ? "replica" : NULL;
}

bool kafka_has_messages(const kafka_store *store)
{
    for (int32_t i = 0; i < store->partition_count; i++)
        if (store->partitions[i].high > store->partitions[i].low)
            return true;
    return false;
}

sbk_status kafka_prepare(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const kafka_store *store = kafka_store_of(self);
    const sbk_job *job = store->broker.store.job;
    if (!job->writes)
        return SBK_OK;
    const sbk_status status = kafka_survey(self);
    if (status != SBK_OK)
        return status == SBK_MISSING ? create(self, false) : status;

    bool foreign = false;
    if (!sbk_broker_may_overwrite(&store->broker) &&
        find_foreign(self, store->create, &foreign) != SBK_OK)
        return SBK_FAILED;
    if (foreign)
        return sbk_broker_refuse(session, "the topic", store->broker.topic);
    if (store->create)
        return delete_topic(self) == SBK_OK ? create(self, true) : SBK_FAILED;
    if (unmet_option(store))
        return sbk_broker_mismatch(session, "the topic", store->broker.topic, unmet_option(store),
                                   "give -create true");
    return job->recreate && kafka_has_messages(store) ? change(self, request_emptying, "empty")
                                                      : SBK_OK;
}

/* A topic that someone else made keeps its settings, and one with their messages is left alone. */
sbk_status kafka_remove(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const kafka_store *store = kafka_store_of(self);
    bool foreign = false;
    sbk_status status = kafka_survey(self);
    if (status == SBK_OK)
        status = find_foreign(self, true, &foreign);
    if (status != SBK_OK || foreign)
        return status;
    if (store->created || store->broker.store.job->dataset)
        return delete_topic(self);
    return kafka_has_messages(store) ? change(self, request_emptying, "empty") : SBK_OK;
}
