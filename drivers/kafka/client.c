/* librdkafka clients: their settings, their errors, and reaching the cluster. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "kafka/kafka.h"

#define FIRST_TRY_MS 250
#define LONGEST_TRY_MS 8000
#define LONGEST_STALL_MS (24 * 3600 * 1000)

static void add_login(const sbk_broker *broker, sbk_pairs *settings)
{
    static const char *const protocols[2][2] = {{"plaintext", "ssl"},
                                                {"sasl_plaintext", "sasl_ssl"}};
    sbk_pairs_set(settings, "security.protocol", protocols[broker->user != NULL][broker->tls]);
    sbk_pairs_set(settings, "sasl.mechanisms", broker->user ? "PLAIN" : NULL);
    sbk_pairs_set(settings, "sasl.username", broker->user);
    sbk_pairs_set(settings, "sasl.password", broker->password);
    sbk_pairs_set(settings, "ssl.ca.location", broker->cacert);
    sbk_pairs_set(settings, "ssl.certificate.location", broker->cert);
    sbk_pairs_set(settings, "ssl.key.location", broker->key);
    if (broker->tls) {
        sbk_pairs_set(settings, "enable.ssl.certificate.verification",
                      broker->insecure ? "false" : "true");
        sbk_pairs_set(settings, "ssl.endpoint.identification.algorithm",
                      broker->insecure ? "none" : "https");
    }
}

static void set_number(sbk_pairs *settings, const char *name, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    sbk_pairs_set(settings, name, text);
}

static void add_defaults(const kafka_store *store, rd_kafka_type_t type, sbk_pairs *settings)
{
    const sbk_job *job = store->broker.store.job;
    sbk_pairs_set(settings, "bootstrap.servers", store->servers);
    sbk_pairs_set(settings, "client.id", "sbk");
    sbk_pairs_set(settings, "socket.nagle.disable", "true");
    sbk_pairs_set(settings, "allow.auto.create.topics", "false");
    /* It is for the broker to say what is too large. */
    set_number(settings, "message.max.bytes", SBK_MAX(job->max_size + 1024, 1000000));
    if (type == RD_KAFKA_PRODUCER) {
        sbk_pairs_set(settings, "acks", "all");
        /* A worker hands over all that it has at once, so lingering would gather nothing. */
        sbk_pairs_set(settings, "linger.ms", "0");
        /* The depth is the limit. */
        sbk_pairs_set(settings, "queue.buffering.max.kbytes", "2147483647");
    } else {
        sbk_pairs_set(settings, "enable.partition.eof", "true");
        sbk_pairs_set(settings, "enable.auto.commit", "false");
        sbk_pairs_set(settings, "enable.auto.offset.store", "false");
        sbk_pairs_set(settings, "auto.offset.reset", "earliest");
        sbk_pairs_set(settings, "fetch.wait.max.ms", "100");
        sbk_pairs_set(settings, "fetch.queue.backoff.ms", KAFKA_CAN_SHORTEN_PAUSE ? "10" : NULL);
    }
}

rd_kafka_conf_t *kafka_configuration(const kafka_store *store, rd_kafka_type_t type,
                                     sbk_error *error)
{
    sbk_pairs settings = {0};
    add_defaults(store, type, &settings);
    add_login(&store->broker, &settings);
    sbk_pairs_add_all(&settings, &store->broker.settings);

    rd_kafka_conf_t *configuration = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(configuration, NULL);
    rd_kafka_conf_set_events(
        configuration, RD_KAFKA_EVENT_ERROR | (type == RD_KAFKA_PRODUCER ? RD_KAFKA_EVENT_DR : 0));
    for (size_t i = 0; i < settings.count && configuration; i++) {
        /* The library's own complaint would repeat the value, which may be a secret. */
        const sbk_pair *setting = &settings.items[i];
        char unused[8];
        const rd_kafka_conf_res_t result =
            rd_kafka_conf_set(configuration, setting->name, setting->value, unused, sizeof unused);
        if (result == RD_KAFKA_CONF_OK)
            continue;
        sbk_fail(error, "librdkafka %s the setting %s",
                 result == RD_KAFKA_CONF_UNKNOWN ? "does not have" : "refuses the value of",
                 setting->name);
        rd_kafka_conf_destroy(configuration);
        configuration = NULL;
    }
    sbk_pairs_free(&settings);
    return configuration;
}

sbk_status kafka_client_open(kafka_link *self, kafka_client *client, rd_kafka_type_t type)
{
    const kafka_store *store = kafka_store_of(self);
    sbk_error error;
    rd_kafka_conf_t *configuration = kafka_configuration(store, type, &error);
    if (configuration) {
        kafka_retries_watch(&client->retries, configuration);
        client->handle = rd_kafka_new(type, configuration, error.text, sizeof error.text);
    }
    if (!client->handle) {
        if (configuration)
            rd_kafka_conf_destroy(configuration);
        return sbk_session_lose(&self->link.session, "settings", "%s", error.text);
    }
    client->events = rd_kafka_queue_get_main(client->handle);
    client->topic = rd_kafka_topic_new(client->handle, store->broker.topic, NULL);
    return client->topic ? SBK_OK : kafka_fail(self, rd_kafka_last_error(), "use");
}

void kafka_client_close(kafka_client *client, kafka_store *counted_for)
{
    if (!client->handle)
        return;
    if (rd_kafka_type(client->handle) == RD_KAFKA_PRODUCER) {
        rd_kafka_purge(client->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        for (rd_kafka_event_t *event; (event = rd_kafka_queue_poll(client->events, 0));) {
            if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR)
                kafka_retries_note_report(&client->retries,
                                          rd_kafka_event_message_next(event)->err);
            rd_kafka_event_destroy(event);
        }
    }
    if (counted_for &&
        kafka_retries_report(&client->retries, counted_for->broker.store.job->host) > 0)
        counted_for->resent = true;
    rd_kafka_queue_destroy(client->events);
    if (client->topic)
        rd_kafka_topic_destroy(client->topic);
    rd_kafka_destroy(client->handle);
    *client = (kafka_client){0};
}

static bool is_transient(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
    case RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR:
    case RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NOT_CONTROLLER:
    case RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION:
    case RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT:
    case RD_KAFKA_RESP_ERR_THROTTLING_QUOTA_EXCEEDED:
        return true;
    default:
        return false;
    }
}

sbk_status kafka_fail(kafka_link *self, rd_kafka_resp_err_t code, const char *doing)
{
    const char *name = rd_kafka_err2name(code);
    self->link.session.transient = is_transient(code);
    return sbk_session_fail(&self->link.session, name + (*name == '_'),
                            "cannot %s the topic %s: %s", doing, kafka_store_of(self)->broker.topic,
                            rd_kafka_err2str(code));
}

sbk_status kafka_note_error(kafka_link *self, rd_kafka_event_t *event)
{
    const rd_kafka_resp_err_t code = rd_kafka_event_error(event);
    const char *text = rd_kafka_event_error_string(event);
    if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION || rd_kafka_event_error_is_fatal(event))
        return sbk_session_lose(&self->link.session, "refused", "%s", text);
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        sbk_text_copy(self->link.hint, sizeof self->link.hint, text);
    return SBK_OK;
}

int kafka_stall_ms(const kafka_link *self)
{
    return SBK_MIN(sbk_store_stall(self->link.session.store, SBK_MILLISECOND), LONGEST_STALL_MS);
}

bool kafka_may_wait(const kafka_link *self)
{
    return !sbk_session_abandoned(&self->link.session) && !sbk_session_overdue(&self->link.session);
}

/* Short tries come first, so that Ctrl-C is noticed, and passing failures are tried again. */
sbk_status kafka_find_offsets(kafka_link *self, int32_t partition, int64_t *low, int64_t *high)
{
    const uint64_t deadline = sbk_monotonic_ns() + (uint64_t)kafka_stall_ms(self) * SBK_MILLISECOND;
    for (int try_ms = FIRST_TRY_MS;; try_ms = SBK_MIN(2 * try_ms, LONGEST_TRY_MS)) {
        const rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(
            self->client->handle, kafka_store_of(self)->broker.topic, partition, low, high,
            SBK_MIN(4 * try_ms, kafka_stall_ms(self)));
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
            return SBK_OK;
        if ((code != RD_KAFKA_RESP_ERR__TIMED_OUT && !is_transient(code)) ||
            try_ms == LONGEST_TRY_MS || sbk_monotonic_ns() >= deadline ||
            sbk_session_abandoned(&self->link.session))
            return kafka_fail(self, code, "find the offsets of");
        sbk_sleep_ns((uint64_t)try_ms * SBK_MILLISECOND / 4);
    }
}

/* After a request has gone unanswered: there is no use in waiting if every broker has refused. */
static sbk_status check_reachable(kafka_link *self)
{
    sbk_status status = SBK_OK;
    bool all_down = false;
    for (rd_kafka_event_t *event; (event = rd_kafka_queue_poll(self->client->events, 0));) {
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR && status == SBK_OK) {
            all_down |= rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
            status = kafka_note_error(self, event);
        }
        rd_kafka_event_destroy(event);
    }
    if (status == SBK_OK && all_down)
        return sbk_session_lose(&self->link.session, "connection", "no broker can be reached: %s",
                                self->link.hint);
    return status;
}

/* SBK_EMPTY while the topic is still being set up. */
static sbk_status read_topic(kafka_link *self, const rd_kafka_metadata_t *metadata,
                             kafka_shape *shape)
{
    const rd_kafka_metadata_topic_t *topic = metadata->topics;
    if (metadata->topic_cnt == 0 || topic->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
        return SBK_MISSING;
    if (topic->err != RD_KAFKA_RESP_ERR_NO_ERROR &&
        topic->err != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE)
        return kafka_fail(self, topic->err, "use");
    bool ready = topic->partition_cnt > 0;
    for (int i = 0; i < topic->partition_cnt; i++)
        ready = ready && topic->partitions[i].leader >= 0;
    if (!ready)
        sbk_text_copy(self->link.hint, sizeof self->link.hint, "a partition has no leader");
    else
        *shape = (kafka_shape){topic->partition_cnt, topic->partitions[0].replica_cnt};
    return ready ? SBK_OK : SBK_EMPTY;
}

/* Short tries come first, so that a refusal or Ctrl-C is noticed long before a stall would be. */
sbk_status kafka_find_shape(kafka_link *self, kafka_shape *shape)
{
    sbk_session *session = &self->link.session;
    const uint64_t deadline = sbk_monotonic_ns() + (uint64_t)kafka_stall_ms(self) * SBK_MILLISECOND;
    for (int try_ms = FIRST_TRY_MS;; try_ms = SBK_MIN(2 * try_ms, LONGEST_TRY_MS)) {
        const uint64_t now = sbk_monotonic_ns();
        if (now >= deadline || sbk_session_abandoned(session))
            return sbk_link_stalled(&self->link);
        const rd_kafka_metadata_t *metadata = NULL;
        const rd_kafka_resp_err_t code =
            rd_kafka_metadata(self->client->handle, 0, self->client->topic, &metadata,
                              SBK_MIN(try_ms, sbk_timeout_ms(deadline - now)));
        sbk_status status = SBK_EMPTY;
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
            status = read_topic(self, metadata, shape);
            rd_kafka_metadata_destroy(metadata);
        } else if (check_reachable(self) == SBK_FAILED) {
            status = SBK_FAILED;
        }
        if (status != SBK_EMPTY)
            return status;
        sbk_sleep_ns(50 * SBK_MILLISECOND);
    }
}

sbk_status kafka_ping(sbk_session *session)
{
    kafka_link *self = (kafka_link *)session;
    const sbk_status status = kafka_find_shape(self, &(kafka_shape){0});
    return status == SBK_MISSING ? kafka_fail(self, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "use")
                                 : status;
}

/* A client connects to a leader when it first needs it, which must not be in a timed operation. */
sbk_status kafka_reach_leaders(kafka_link *self, const kafka_consumer *only_for)
{
    const kafka_store *store = kafka_store_of(self);
    sbk_status status = kafka_ping(&self->link.session);
    for (int32_t i = 0; i < store->partition_count && status == SBK_OK; i++) {
        int64_t low = 0, high = 0;
        if (!only_for || store->partitions[i].consumer == only_for)
            status = kafka_find_offsets(self, i, &low, &high);
    }
    return status;
}
