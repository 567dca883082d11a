/* The kafka and redpanda driver: producing and consuming. */
#include "kafka/kafka.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define LONGEST_TOPIC 249
/* A consumer's queue is full at 64 MiB or 100,000 messages. */
#define FULL_QUEUE_BYTES (64 * SBK_MIB)
#define MESSAGE_OVERHEAD (FULL_QUEUE_BYTES / 100000)
#define TOPIC_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* Partition p is read by node p % nodes. */
static uint32_t own_partition_count(const kafka_store *store)
{
    const sbk_job *job = store->broker.store.job;
    return ((uint32_t)store->partition_count + job->partition_count - 1 - job->partition_index) /
           job->partition_count;
}

static int32_t own_partition(const kafka_store *store, uint32_t number)
{
    const sbk_job *job = store->broker.store.job;
    return (int32_t)(number * job->partition_count + job->partition_index);
}

/* In a mixed run a node writes where its own readers read. */
static int32_t next_partition(kafka_link *self)
{
    const kafka_store *store = kafka_store_of(self);
    const uint32_t turn = self->turn++;
    return store->broker.store.job->mixed ? own_partition(store, turn % own_partition_count(store))
                                          : (int32_t)(turn % (uint32_t)store->partition_count);
}

static sbk_status ping(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const sbk_status status = kafka_find_shape(self, &(kafka_shape){0});
    return status == SBK_MISSING ? kafka_fail(self, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "use")
                                 : status;
}

/* A client connects to a leader when it first needs it, which must not be in a timed operation. */
static sbk_status reach_leaders(kafka_link *self, const kafka_consumer *only_for)
{
    const kafka_store *store = kafka_store_of(self);
    sbk_status status = ping(&self->link.session);
    for (int32_t i = 0; i < store->partition_count && status == SBK_OK; i++) {
        if (only_for && store->partitions[i].consumer != only_for)
            continue;
        int64_t low = 0, high = 0;
        const rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(
            self->client->handle, store->broker.topic, i, &low, &high, kafka_stall_ms(self));
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            status = kafka_fail(self, code, "reach a leader of");
    }
    return status;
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
static sbk_status connect_reader(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    if (!self->consumer)
        self->consumer = &store->consumers[store->readers_seen++ % store->consumer_count];
    self->client = &self->consumer->client;
    const sbk_status status = reach_leaders(self, self->consumer);
    return status == SBK_OK && store->broker.store.job->mixed ? start_fetching(self) : status;
}

static sbk_status connect_link(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    kafka_store *store = kafka_store_of(self);
    if (session->reads)
        return connect_reader(self);
    self->client = &self->own;
    if (!session->writes)
        return kafka_client_open(self, &self->own, RD_KAFKA_CONSUMER);
    self->turn = store->writers_seen++ + store->broker.store.job->partition_index;
    self->batch = sbk_alloc(store->broker.store.job->depth, sizeof *self->batch);
    const sbk_status status = kafka_client_open(self, &self->own, RD_KAFKA_PRODUCER);
    return status == SBK_OK ? reach_leaders(self, NULL) : status;
}

static void disconnect_link(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    kafka_client_close(&self->own);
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
    const int queued =
        rd_kafka_produce_batch(self->own.topic, next_partition(self), 0, self->batch, (int)count);
    for (uint32_t i = 0; i < count && queued < (int)count; i++)
        if (self->batch[i].err != RD_KAFKA_RESP_ERR_NO_ERROR)
            settle(self, &self->batch[i]);
    return SBK_OK;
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
        for (const rd_kafka_message_t *message; rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR &&
                                                (message = rd_kafka_event_message_next(event));)
            settle(self, message);
        rd_kafka_event_destroy(event);
        wait_ms = 0;
    }
    return status;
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

static sbk_status take(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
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

static sbk_status drained(sbk_link *link)
{
    const kafka_consumer *consumer = ((kafka_link *)link)->consumer;
    return consumer->unfinished == 0 && rd_kafka_queue_length(consumer->messages) == 0 ? SBK_END
                                                                                       : SBK_EMPTY;
}

static sbk_status deal_partitions(kafka_link *self)
{
    kafka_store *store = kafka_store_of(self);
    const sbk_job *job = store->broker.store.job;
    const uint32_t partitions = own_partition_count(store);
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
        store->partitions[own_partition(store, i)].consumer = consumer;
        consumer->unfinished++;
    }
    return SBK_OK;
}

static sbk_status open_topic(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const sbk_status status = kafka_survey(self);
    if (status == SBK_MISSING)
        return kafka_fail(self, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "use");
    return status == SBK_OK && session->store->job->reads ? deal_partitions(self) : status;
}

static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    kafka_store *store = opaque;
    const sbk_host *host = store->broker.store.job->host;
    if (sbk_store_administer(opaque, open_topic, host->stopping, error) != 0)
        return -1;
    sbk_broker_opened(&store->broker, target, kafka_has_messages(store));
    if (strcmp(store->broker.store.job->class_name, "redpanda") == 0)
        target->title = "RedPanda";
    host->fact("partitions", "%" PRId32, store->partition_count);
    host->fact("librdkafka", "%s", rd_kafka_version_str());
    return 0;
}

static int close_target(void *opaque, sbk_error *error)
{
    kafka_store *store = opaque;
    for (int32_t i = 0; i < store->partition_count; i++)
        if (store->partitions[i].consumer && store->partitions[i].consumer->fetching)
            rd_kafka_consume_stop(store->partitions[i].consumer->client.topic, i);
    for (uint32_t i = 0; i < store->consumer_count; i++) {
        if (store->consumers[i].messages)
            rd_kafka_queue_destroy(store->consumers[i].messages);
        kafka_client_close(&store->consumers[i].client);
    }
    free(store->consumers);
    free(store->partitions);
    return sbk_broker_close(store, error);
}

static int check_options(const kafka_store *store, sbk_error *error)
{
    const char *topic = store->broker.topic;
    if (topic[strspn(topic, TOPIC_LETTERS)] != '\0' || strlen(topic) > LONGEST_TOPIC)
        return sbk_fail(error, "a Kafka -topic is up to %d letters, digits, '.', '_' and '-'",
                        LONGEST_TOPIC);
    if (store->insync > store->replicas)
        return sbk_fail(error, "-insync is more than -replica");
    if (!store->broker.user != !store->broker.password)
        return sbk_fail(error, "-user and -password go together");
    rd_kafka_conf_t *configuration = kafka_configuration(store, RD_KAFKA_PRODUCER, error);
    if (!configuration)
        return -1;
    rd_kafka_conf_destroy(configuration);
    return 0;
}

static int configure(void *opaque, sbk_job *job, sbk_error *error)
{
    static const sbk_transport transport = {{.session_size = sizeof(kafka_link),
                                             .max_value = 512 * SBK_MIB,
                                             .connect = connect_link,
                                             .disconnect = disconnect_link,
                                             .sync = ping,
                                             .prepare = kafka_prepare,
                                             .remove_keys = kafka_remove},
                                            .send = send_batch,
                                            .await = await_reports,
                                            .take = take,
                                            .drained = drained};
    kafka_store *store = opaque;
    if (strchr(store->servers, '@'))
        return sbk_fail(error, "-broker takes no login: use -user and -password");
    if (!store->broker.topic_option)
        store->broker.topic_option =
            strcmp(job->class_name, "redpanda") == 0 ? "redpanda-1" : "test";
    if (sbk_broker_configure(&store->broker, &transport, job, store->servers, error) != 0)
        return -1;
    if (check_options(store, error) == 0)
        return 0;
    sbk_broker_close(store, error);
    return -1;
}

#define AT(field) offsetof(kafka_store, field)

static const sbk_option options[] = {
    {"broker", SBK_TEXT, AT(servers), "HOST:PORT,...", "127.0.0.1:9092",
     "Brokers from which to discover the cluster.", .flags = SBK_OPT_LIST | SBK_OPT_URL},
    {"topic", SBK_TEXT, AT(broker.topic_option), "NAME", NULL,
     "The topic: test, or redpanda-1 for that class, unless given."},
    {"create", SBK_BOOL, AT(create), NULL, NULL,
     "Writers delete the topic and create it anew. A missing one is created in any case."},
    {"partitions", SBK_COUNT, AT(new_partitions), "N", "1", "The partitions of a new topic.",
     .min = 1, .max = 100000},
    {"replica", SBK_COUNT, AT(replicas), "N", "1", "Its copies of each.", .min = 1, .max = 1000},
    {"insync", SBK_COUNT, AT(insync), "N", "1", "The copies that a write must reach.", .min = 1,
     .max = 1000},
    SBK_BROKER_OPTIONS,
    {0}};

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {.abi = SBK_DRIVER_ABI,
                                      .size = sizeof driver,
                                      .title = "Kafka",
                                      .summary = "Apache Kafka and Redpanda",
                                      .options = options,
                                      .store_size = sizeof(kafka_store),
                                      .configure = configure,
                                      .open = open_target,
                                      .close = close_target,
                                      SBK_BROKER_HOOKS};
    return &driver;
}
