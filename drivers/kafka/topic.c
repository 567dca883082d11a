/* Looks at the topic, and decides what may be written, emptied and deleted. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "kafka/kafka.h"

#define SETTLE_PAUSE (200 * SBK_MILLISECOND)
#define QUIET_NS (1500 * SBK_MILLISECOND)
#define LOOK_MS 100

sbk_status kafka_survey(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    kafka_shape shape = {0};
    const sbk_status status = kafka_find_shape(self, &shape);
    store->broker.stored = 0;
    if (status != SBK_OK)
        return status;
    free(store->partitions);
    store->partitions = sbk_alloc((size_t)shape.partitions, sizeof *store->partitions);
    store->partition_count = shape.partitions;
    store->replicas_found = (uint64_t)shape.replicas;
    for (int32_t i = 0; i < shape.partitions; i++) {
        kafka_partition *partition = &store->partitions[i];
        if (kafka_find_offsets(self, i, &partition->low, &partition->high) != SBK_OK)
            return SBK_FAILED;
        partition->own_end = partition->high;
        store->broker.stored += (uint64_t)(partition->high - partition->low);
        sbk_session_progress(&self->link.session, NULL, 0);
    }
    return SBK_OK;
}

sbk_status kafka_count(sbk_session *session)
{
    return kafka_survey((kafka_link *)session) == SBK_FAILED ? SBK_FAILED : SBK_OK;
}

static int64_t sum_of_ends(const kafka_store *store)
{
    int64_t sum = 0;
    for (int32_t i = 0; i < store->partition_count; i++)
        sum += store->partitions[i].high;
    return sum;
}

/* Kafka does not say who produces to a topic, so one is taken to be in use for as long as it grows.
 */
sbk_status kafka_claim(sbk_link *link, sbk_role role)
{
    kafka_link *self = (kafka_link *)link;
    kafka_store *store = kafka_store_of(self);
    if (role != SBK_ROLE_REMOVE)
        return SBK_OK;
    sbk_status status = kafka_survey(self);
    const int64_t before = sum_of_ends(store);
    const uint64_t end_ns = sbk_monotonic_ns() + QUIET_NS;
    while (status == SBK_OK && sbk_monotonic_ns() < end_ns) {
        if (sbk_session_abandoned(&link->session))
            return kafka_fail(self, RD_KAFKA_RESP_ERR__INTR, "examine");
        sbk_sleep_ns(SETTLE_PAUSE);
        status = kafka_survey(self);
        if (status == SBK_OK && sum_of_ends(store) != before)
            return SBK_EMPTY;
    }
    return status == SBK_FAILED ? status : SBK_OK;
}

typedef struct census {
    bool whole; /* go on after a foreign message */
    uint64_t own, foreign;
} census;

/* Judges the message at *offset, or the first after it, and moves past that. */
static rd_kafka_resp_err_t judge_next(kafka_link *self, int32_t number, int64_t *offset,
                                      census *found)
{
    rd_kafka_message_t *message = rd_kafka_consume(self->client->topic, number, LOOK_MS);
    if (!message)
        return RD_KAFKA_RESP_ERR_NO_ERROR;
    const rd_kafka_resp_err_t code = message->err;
    kafka_partition *partition = &kafka_store_of(self)->partitions[number];
    /* SBK's messages leave no gaps such as transactions do. */
    const bool foreign = code != RD_KAFKA_RESP_ERR_NO_ERROR ||
                         sbk_link_is_foreign(&self->link, message->payload, message->len);
    if (foreign)
        partition->own_end = SBK_MIN(partition->own_end, *offset);
    found->own += !foreign;
    found->foreign += foreign;
    *offset = message->offset + 1;
    rd_kafka_message_destroy(message);
    sbk_session_progress(&self->link.session, NULL, 0);
    return code == RD_KAFKA_RESP_ERR__PARTITION_EOF ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

/* Reads from `offset` up to `end`, outside any group, so that no one's position moves. */
static sbk_status examine(kafka_link *self, int32_t partition, int64_t offset, int64_t end,
                          census *found)
{
    if ((found->foreign > 0 && !found->whole) || offset >= end)
        return SBK_OK;
    if (rd_kafka_consume_start(self->client->topic, partition, offset) != 0)
        return kafka_fail(self, rd_kafka_last_error(), "examine");
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    while (code == RD_KAFKA_RESP_ERR_NO_ERROR && (found->whole || !found->foreign) && offset < end)
        code = kafka_may_wait(self) ? judge_next(self, partition, &offset, found)
                                    : RD_KAFKA_RESP_ERR__TIMED_OUT;
    rd_kafka_consume_stop(self->client->topic, partition);
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? SBK_OK : kafka_fail(self, code, "examine");
}

/* Before anything can be lost every message is read; before appending, both ends are enough. */
static sbk_status find_foreign(kafka_link *self, bool losing, census *found)
{
    const kafka_store *store = kafka_store_of(self);
    for (int32_t i = 0; i < store->partition_count; i++) {
        const int64_t low = store->partitions[i].low, high = store->partitions[i].high;
        const int64_t head_end = losing ? high : SBK_MIN(low + 1, high);
        self->link.session.host->progress("examining the topic", (uint64_t)i,
                                          (uint64_t)store->partition_count);
        if (examine(self, i, low, head_end, found) != SBK_OK ||
            examine(self, i, SBK_MAX(head_end, high - 1), high, found) != SBK_OK)
            return SBK_FAILED;
    }
    return SBK_OK;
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
        code = kafka_create_topic(self);
        exists = code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS;
    } while (exists && after_deletion && pause_before(self, deadline));
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && (after_deletion || !exists))
        return kafka_fail(self, code, "create");
    kafka_store_of(self)->broker.created |= !exists;
    sbk_status status;
    while ((status = kafka_survey(self)) != SBK_OK && pause_before(self, deadline))
        continue;
    return status == SBK_FAILED ? status : SBK_OK;
}

/* The option that asks for another topic than the one that exists, or NULL. */
static const char *unmet_option(const kafka_store *store, const kafka_settings *settings)
{
    if (store->insync > 1 && settings->known && store->insync != settings->insync)
        return "insync";
    if (store->new_partitions > 1 && store->new_partitions != (uint64_t)store->partition_count)
        return "partitions";
    return store->replicas > 1 && store->replicas != store->replicas_found ? "replica" : NULL;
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

    const bool may_remove = store->broker.role == SBK_ROLE_REMOVE;
    kafka_settings settings;
    census found = {0};
    if (kafka_find_settings(self, &settings) != SBK_OK ||
        (!sbk_broker_may_overwrite(&store->broker) &&
         find_foreign(self, store->create || settings.limited, &found) != SBK_OK))
        return SBK_FAILED;
    if (found.foreign > 0)
        return sbk_broker_refuse(session, "the topic", store->broker.topic);
    if (store->create && may_remove)
        return kafka_delete_topic(self) == SBK_OK ? create(self, true) : SBK_FAILED;
    const char *unmet = unmet_option(store, &settings);
    if (unmet)
        return sbk_broker_mismatch(session, "the topic", store->broker.topic, unmet,
                                   "give -create true");
    return may_remove && store->broker.stored > 0 ? kafka_delete_records(self) : SBK_OK;
}

/* A partition can only be cut from its start, so what follows a foreign message has to stay. */
sbk_status kafka_remove(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const kafka_store *store = kafka_store_of(self);
    kafka_settings settings;
    census found = {.whole = true};
    const sbk_status status = kafka_survey(self);
    if (status != SBK_OK)
        return status == SBK_MISSING ? SBK_OK : status;
    session->store->left = store->broker.stored;
    if (kafka_find_settings(self, &settings) != SBK_OK ||
        find_foreign(self, true, &found) != SBK_OK)
        return SBK_FAILED;
    uint64_t removable = 0;
    for (int32_t i = 0; i < store->partition_count; i++)
        removable += (uint64_t)(store->partitions[i].own_end - store->partitions[i].low);
    removable = SBK_MIN(removable, found.own);
    if (removable > 0 && kafka_delete_records(self) != SBK_OK)
        return SBK_FAILED;
    sbk_session_removed(session, removable);
    /* The topic is looked at again, since a message may have come while it was examined. */
    if (kafka_count(session) != SBK_OK)
        return SBK_FAILED;
    session->store->left = store->broker.stored;
    const bool deletes =
        store->broker.stored == 0 && (store->broker.created || settings.made_by_sbk);
    if (deletes && kafka_delete_topic(self) != SBK_OK)
        return SBK_FAILED;
    session->host->cleaned("topics", deletes, !deletes);
    if (found.own == removable)
        return SBK_OK;
    return sbk_session_fail(session, "foreign data",
                            "%" PRIu64
                            " of SBK's messages are left in the topic %s, behind foreign ones",
                            found.own - removable, store->broker.topic);
}
