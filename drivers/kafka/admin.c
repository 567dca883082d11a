/* The requests that create, describe, empty and delete a topic. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "kafka/kafka.h"

/*
 * A topic has no room for a label. SBK's are known by an odd value, a fraction of a second above
 * the default, of a setting that only compacted topics use.
 */
#define MARK_SETTING "delete.retention.ms"
#define MARK_VALUE "86400725"
#define LOOK_MS 100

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
    if (!store->unmarked)
        rd_kafka_NewTopic_set_config(topic, MARK_SETTING, MARK_VALUE);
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
            store->partitions[i].own_end;
    rd_kafka_DeleteRecords_t *records = rd_kafka_DeleteRecords_new(ends);
    rd_kafka_DeleteRecords(handle, &records, 1, options, replies);
    rd_kafka_DeleteRecords_destroy(records);
    rd_kafka_topic_partition_list_destroy(ends);
}

static void request_settings(const kafka_store *store, rd_kafka_t *handle,
                             const rd_kafka_AdminOptions_t *options, rd_kafka_queue_t *replies)
{
    rd_kafka_ConfigResource_t *topic =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, store->broker.topic);
    rd_kafka_DescribeConfigs(handle, &topic, 1, options, replies);
    rd_kafka_ConfigResource_destroy(topic);
}

static rd_kafka_resp_err_t outcome_of(rd_kafka_event_t *reply)
{
    rd_kafka_resp_err_t code = reply ? rd_kafka_event_error(reply) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return code;
    if (rd_kafka_event_type(reply) == RD_KAFKA_EVENT_DELETERECORDS_RESULT) {
        const rd_kafka_topic_partition_list_t *ends = rd_kafka_DeleteRecords_result_offsets(reply);
        for (int i = 0; i < ends->cnt && code == RD_KAFKA_RESP_ERR_NO_ERROR; i++)
            code = ends->elems[i].err;
        return code;
    }
    size_t count = 0;
    if (rd_kafka_event_type(reply) == RD_KAFKA_EVENT_DESCRIBECONFIGS_RESULT) {
        const rd_kafka_ConfigResource_t **found =
            rd_kafka_DescribeConfigs_result_resources(reply, &count);
        return count > 0 ? rd_kafka_ConfigResource_error(found[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
    }
    const rd_kafka_topic_result_t **topics =
        rd_kafka_event_type(reply) == RD_KAFKA_EVENT_CREATETOPICS_RESULT
            ? rd_kafka_CreateTopics_result_topics(reply, &count)
            : rd_kafka_DeleteTopics_result_topics(reply, &count);
    return count > 0 ? rd_kafka_topic_result_error(topics[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
}

/* The reply, which the caller destroys, or NULL if the wait was given up. */
static rd_kafka_event_t *ask(kafka_link *self, admin_request *request)
{
    rd_kafka_t *handle = self->client->handle;
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(handle, RD_KAFKA_ADMIN_OP_ANY);
    char unused[8];
    const int timeout_ms = SBK_MIN(kafka_stall_ms(self), 3600 * 1000); /* the library's limit */
    rd_kafka_AdminOptions_set_request_timeout(options, timeout_ms, unused, sizeof unused);
    rd_kafka_queue_t *replies = rd_kafka_queue_new(handle);
    request(kafka_store_of(self), handle, options, replies);
    rd_kafka_event_t *reply;
    while (!(reply = rd_kafka_queue_poll(replies, LOOK_MS)) && kafka_may_wait(self))
        continue;
    rd_kafka_queue_destroy(replies);
    rd_kafka_AdminOptions_destroy(options);
    return reply;
}

static rd_kafka_resp_err_t administer(kafka_link *self, admin_request *request)
{
    rd_kafka_event_t *reply = ask(self, request);
    const rd_kafka_resp_err_t code = outcome_of(reply);
    rd_kafka_event_destroy(reply);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        sbk_session_progress(&self->link.session, NULL, 0);
    return code;
}

/* A cluster may forbid the mark. Only the run that made such a topic can then delete it. */
rd_kafka_resp_err_t kafka_create_topic(kafka_link *self)
{
    const rd_kafka_resp_err_t code = administer(self, request_creation);
    if (code != RD_KAFKA_RESP_ERR_INVALID_CONFIG && code != RD_KAFKA_RESP_ERR_POLICY_VIOLATION)
        return code;
    kafka_store_of(self)->unmarked = true;
    return administer(self, request_creation);
}

static sbk_status change(kafka_link *self, admin_request *request, const char *doing)
{
    const rd_kafka_resp_err_t code = administer(self, request);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? SBK_OK : kafka_fail(self, code, doing);
}

/* A client that has read from a topic and then sees it vanish can never be destroyed. */
sbk_status kafka_delete_topic(kafka_link *self)
{
    kafka_client_close(&self->own, NULL);
    if (kafka_client_open(self, &self->own, RD_KAFKA_CONSUMER) != SBK_OK)
        return SBK_FAILED;
    return change(self, request_deletion, "delete");
}

sbk_status kafka_delete_records(kafka_link *self)
{
    return change(self, request_emptying, "empty");
}

static void read_setting(const char *name, const char *value, kafka_settings *settings)
{
    if (strcmp(name, MARK_SETTING) == 0)
        settings->made_by_sbk = strcmp(value, MARK_VALUE) == 0;
    else if (strcmp(name, "retention.bytes") == 0)
        settings->limited = *value != '-';
    else if (strcmp(name, "min.insync.replicas") == 0)
        sbk_parse_count(value, &settings->insync);
    else if (strcmp(name, "flush.messages") == 0)
        settings->syncs |= strcmp(value, "1") == 0;
    else if (strcmp(name, "write.caching") == 0) /* Redpanda's */
        settings->flushes_for_all = strcmp(value, "true") != 0;
}

/* The request goes to the controller, so a cluster that names none of its brokers cannot answer. */
static bool has_controller(kafka_link *self)
{
    const rd_kafka_metadata_t *metadata = NULL;
    if (rd_kafka_metadata(self->client->handle, 0, self->client->topic, &metadata,
                          kafka_stall_ms(self)) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return true; /* the request itself will say what is wrong */
    const int32_t controller = rd_kafka_controllerid(self->client->handle, 0);
    bool found = false;
    for (int i = 0; i < metadata->broker_cnt; i++)
        found |= metadata->brokers[i].id == controller;
    rd_kafka_metadata_destroy(metadata);
    return found;
}

/* What a cluster will not tell is taken to be as calls for the most care. */
sbk_status kafka_find_settings(kafka_link *self, kafka_settings *settings)
{
    *settings = (kafka_settings){.limited = true};
    if (!has_controller(self))
        return SBK_OK;
    rd_kafka_event_t *reply = ask(self, request_settings);
    const rd_kafka_resp_err_t code = outcome_of(reply);
    settings->known = code == RD_KAFKA_RESP_ERR_NO_ERROR;
    if (settings->known) {
        size_t count = 0;
        const rd_kafka_ConfigResource_t *topic =
            rd_kafka_DescribeConfigs_result_resources(reply, &count)[0];
        const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(topic, &count);
        for (size_t i = 0; i < count; i++)
            if (rd_kafka_ConfigEntry_value(entries[i]))
                read_setting(rd_kafka_ConfigEntry_name(entries[i]),
                             rd_kafka_ConfigEntry_value(entries[i]), settings);
    }
    rd_kafka_event_destroy(reply);
    if (settings->known || code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
        code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE)
        return SBK_OK;
    kafka_fail(self, code, "describe");
    /* A new topic takes a while to reach every broker. */
    self->link.session.transient |= code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    return SBK_FAILED;
}
