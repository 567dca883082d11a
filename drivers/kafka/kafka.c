/* The kafka and redpanda driver: its connections, and producing. */
#include "kafka/kafka.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

/* In a mixed run a node writes where its own readers read. */
static int32_t next_partition(kafka_link *self)
{
    const kafka_store *store = kafka_store_of(self);
    const uint32_t turn = self->turn++;
    return store->broker.store.job->mixed
               ? kafka_own_partition(store, turn % kafka_own_partition_count(store))
               : (int32_t)(turn % (uint32_t)store->partition_count);
}

static sbk_status connect_link(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    kafka_store *store = kafka_store_of(self);
    if (session->reads)
        return kafka_connect_reader(self);
    self->client = &self->own;
    if (!session->writes)
        return kafka_client_open(self, &self->own, RD_KAFKA_CONSUMER);
    self->turn = store->writers_seen++ + store->broker.store.job->partition_index;
    self->batch = sbk_alloc(store->broker.store.job->depth, sizeof *self->batch);
    const sbk_status status = kafka_client_open(self, &self->own, RD_KAFKA_PRODUCER);
    return status == SBK_OK ? kafka_reach_leaders(self, NULL) : status;
}

static void disconnect_link(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    kafka_client_close(&self->own, session->writes ? kafka_store_of(self) : NULL);
    kafka_store_of(self)->sent += self->sent;
    self->sent = 0;
    free(self->batch);
    self->batch = NULL;
}

static void settle(kafka_link *self, const rd_kafka_message_t *message)
{
    sbk_link_settle(&self->link, message->_private,
                    message->err == RD_KAFKA_RESP_ERR_NO_ERROR
                        ? SBK_OK
                        : kafka_fail(self, message->err, "write to"));
}

/* Payloads are not copied: each stays in its request's buffer until it is acknowledged. */
static sbk_status send_batch(sbk_link *link, sbk_request *const *requests, uint32_t count)
{
    kafka_link *self = (kafka_link *)link;
    for (uint32_t i = 0; i < count; i++)
        self->batch[i] = (rd_kafka_message_t){.payload = requests[i]->buffer,
                                              .len = (size_t)requests[i]->size,
                                              ._private = requests[i]};
    self->sent += count;
    const int queued =
        rd_kafka_produce_batch(self->own.topic, next_partition(self), 0, self->batch, (int)count);
    for (uint32_t i = 0; i < count && queued < (int)count; i++)
        if (self->batch[i].err != RD_KAFKA_RESP_ERR_NO_ERROR)
            settle(self, &self->batch[i]);
    return SBK_OK;
}

static void settle_report(kafka_link *self, rd_kafka_event_t *report)
{
    const rd_kafka_message_t *message = rd_kafka_event_message_next(report);
    if (message)
        kafka_retries_note_report(&self->own.retries, message->err);
    for (; message; message = rd_kafka_event_message_next(report))
        settle(self, message);
}

static sbk_status await_reports(sbk_link *link, uint64_t timeout_ns)
{
    kafka_link *self = (kafka_link *)link;
    sbk_status status = SBK_OK;
    int wait_ms = sbk_timeout_ms(timeout_ns);
    for (rd_kafka_event_t *event; status == SBK_OK && link->oldest &&
                                  (event = rd_kafka_queue_poll(self->own.events, wait_ms));) {
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR)
            status = kafka_note_error(self, event);
        else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR)
            settle_report(self, event);
        rd_kafka_event_destroy(event);
        wait_ms = 0;
    }
    return status;
}

static sbk_status open_topic(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const sbk_status status = kafka_survey(self);
    if (status == SBK_MISSING)
        return kafka_fail(self, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "use");
    if (status != SBK_OK || (session->store->job->writes && kafka_give_promise(self) != SBK_OK))
        return SBK_FAILED;
    return session->store->job->reads ? kafka_deal_partitions(self) : SBK_OK;
}

static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    kafka_store *store = opaque;
    const sbk_host *host = store->broker.store.job->host;
    if (sbk_broker_open(opaque, target, error) != 0)
        return -1;
    host->fact("partitions", "%" PRId32, store->partition_count);
    host->fact("librdkafka", "%s", rd_kafka_version_str());
    return 0;
}

static int clean_up(void *opaque, sbk_error *error)
{
    sbk_error shared;
    const int result = kafka_stop_reading(opaque, &shared);
    if (sbk_broker_cleanup(opaque, error) != 0)
        return -1;
    return result == 0 ? 0 : sbk_fail(error, "%s", shared.text);
}

static int close_target(void *opaque, sbk_error *error)
{
    kafka_store *store = opaque;
    const int result = kafka_stop_reading(store, error);
    sbk_broker_leave(&store->broker);
    free(store->consumers);
    free(store->partitions);
    return sbk_broker_close(store, error) == 0 ? result : -1;
}

static int configure(void *opaque, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    static const sbk_transport transport = {{.session_size = sizeof(kafka_link),
                                             .max_value = 512 * SBK_MIB,
                                             .connect = connect_link,
                                             .disconnect = disconnect_link,
                                             .sync = kafka_ping,
                                             .prepare = kafka_prepare,
                                             .remove_keys = kafka_remove},
                                            .send = send_batch,
                                            .await = await_reports,
                                            .take = kafka_take,
                                            .drained = kafka_drained,
                                            .claim = kafka_claim,
                                            .open = open_topic,
                                            .count = kafka_count};
    kafka_store *store = opaque;
    if (strpbrk(store->servers, "@?="))
        return sbk_fail(error, "-broker takes no login: use -user and -password");
    store->broker.replaces = store->create;
    const bool redpanda = strcmp(job->class_name, "redpanda") == 0;
    can->title = redpanda ? "RedPanda" : NULL;
    if (!store->broker.topic_option)
        store->broker.topic_option = redpanda ? "redpanda-1" : "test";
    if (sbk_broker_configure(&store->broker, &transport, job, can, store->servers, error) != 0)
        return -1;
    if (kafka_check_options(store, error) == 0)
        return 0;
    sbk_broker_close(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
                                      .title = "Kafka",
                                      .summary = "Apache Kafka and Redpanda",
                                      .options = kafka_options,
                                      .store_size = sizeof(kafka_store),
                                      .configure = configure,
                                      .open = open_target,
                                      .cleanup = clean_up,
                                      .close = close_target,
                                      SBK_BROKER_HOOKS};
    return &driver;
}
