/* The nats driver: core publish and subscribe, and JetStream. */
#include "nats/driver.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define SHUTDOWN_MS 1000

static natsStatus subscribe_to_stream(const nats_store *store, nats_client *client)
{
    return nats_client_subscribe(client, store->stream, store->stream_subject,
                                 store->broker.store.job->mixed ? js_DeliverNew : js_DeliverAll);
}

static sbk_status open_subscriber(nats_link *self)
{
    const nats_store *store = nats_store_of(self);
    nats_client *client = &self->own;
    if (nats_client_open(self, client, NULL, NULL) != SBK_OK)
        return SBK_FAILED;
    const natsStatus status =
        store->jetstream ? subscribe_to_stream(store, client)
                         : natsConnection_SubscribeSync(&client->subscription, client->connection,
                                                        store->broker.topic);
    self->subscription = client->subscription;
    /* The answer to a ping proves that the subscription is in place before anyone writes. */
    return status == NATS_OK ? nats_ping(&self->link.session)
                             : nats_check(self, status, "subscribe");
}

/* Stored messages are not asked for before the first read, or they would come for free. */
static sbk_status join_shared_subscription(nats_link *self)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    nats_store *store = nats_store_of(self);
    pthread_mutex_lock(&lock);
    const natsStatus status =
        store->shared.subscription ? NATS_OK : subscribe_to_stream(store, &store->shared);
    self->subscription = store->shared.subscription;
    pthread_mutex_unlock(&lock);
    return nats_check(self, status, "subscribe");
}

static bool shares_stream(const nats_store *store)
{
    return store->jetstream && !store->broker.store.job->writes;
}

static sbk_status connect_link(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    const nats_store *store = nats_store_of(self);
    if (session->writes)
        return nats_open_publisher(self);
    if (!session->reads)
        return nats_client_open(self, &self->own, NULL, NULL);
    if (!shares_stream(store))
        return open_subscriber(self);
    self->client = &store->shared;
    return SBK_OK;
}

static void disconnect_link(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    nats_client_close(&self->own);
    nats_release(self);
}

static sbk_status take(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
{
    nats_link *self = (nats_link *)link;
    if (!self->subscription && join_shared_subscription(self) != SBK_OK)
        return SBK_FAILED;
    natsMsg *message = NULL;
    const natsStatus status =
        natsSubscription_NextMsg(&message, self->subscription, sbk_timeout_ms(timeout_ns));
    if (status == NATS_SLOW_CONSUMER)
        link->session.host->count("slow-consumer", 1);
    if (status == NATS_TIMEOUT || status == NATS_SLOW_CONSUMER)
        return SBK_EMPTY;
    if (status != NATS_OK)
        return nats_check(self, status, "receive");
    sbk_link_deliver(link, request, natsMsg_GetData(message),
                     (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
    return SBK_OK;
}

static sbk_status drained(sbk_link *link)
{
    nats_link *self = (nats_link *)link;
    natsSubscription *subscription = self->subscription;
    jsConsumerInfo *consumer = NULL;
    const natsStatus status = natsSubscription_GetConsumerInfo(&consumer, subscription, NULL, NULL);
    if (status != NATS_OK)
        return nats_check(self, status, "ask for the backlog");
    int64_t taken = 0;
    natsSubscription_GetDelivered(subscription, &taken);
    const bool none = consumer->NumPending == 0 && (uint64_t)taken >= consumer->Delivered.Consumer;
    jsConsumerInfo_Destroy(consumer);
    return none ? SBK_END : SBK_EMPTY;
}

static sbk_status open_stream(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    nats_store *store = nats_store_of(self);
    if (!store->jetstream)
        return SBK_OK;
    sbk_status status = nats_find_own_stream(session);
    if (status != SBK_OK || !shares_stream(store))
        return status;
    nats_client_close(&store->shared);
    status = nats_client_open(self, &store->shared, NULL, NULL);
    self->client = &self->own;
    return status;
}

static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    nats_store *store = opaque;
    const sbk_host *host = store->broker.store.job->host;
    if (sbk_broker_open(opaque, target, error) != 0)
        return -1;
    if (!store->jetstream && store->broker.store.job->writes)
        host->fact("acknowledged", "the server, which passes it on and stores nothing");
    host->fact("libnats", "%s", nats_GetVersion());
    return 0;
}

static int close_target(void *opaque, sbk_error *error)
{
    nats_store *store = opaque;
    nats_client_close(&store->shared);
    sbk_broker_leave(&store->broker);
    natsOptions_Destroy(store->options);
    if (store->options && nats_CloseAndWait(SHUTDOWN_MS) == NATS_OK)
        nats_free_mailboxes(store);
    sbk_buffer_free(&store->escaped_subject);
    free(store->stream_subject);
    free(store->stream);
    free(store->addresses);
    sbk_url_free(&store->login);
    return sbk_broker_close(store, error);
}

/* The library writes a subject into its commands as it is. */
static bool is_literal_subject(const char *subject)
{
    for (const char *at = subject; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("*>\x7F", *at))
            return false;
    return !strchr(".$", *subject) && subject[strlen(subject) - 1] != '.' && !strstr(subject, "..");
}

/* The first option that asks for something of a stream, or NULL. */
static const char *stream_option(const nats_store *store)
{
    const sbk_job *job = store->broker.store.job;
    const struct {
        const char *name;
        bool asks;
    } asked[] = {{"once", job->once},
                 {"recreate", job->recreate},
                 {"cleanup", job->cleanup},
                 {"memory", store->memory},
                 {"replica", store->replicas > 1},
                 {"max-bytes", store->max_bytes > 0}};
    for (size_t i = 0; i < SBK_COUNT_OF(asked); i++)
        if (asked[i].asks)
            return asked[i].name;
    return NULL;
}

static int check_options(const nats_store *store, sbk_error *error)
{
    const sbk_broker *broker = &store->broker;
    const bool named = broker->user || store->login.user;
    if (!is_literal_subject(broker->topic))
        return sbk_fail(error, "a NATS -topic is words joined by dots, without spaces, wildcards "
                               "or a leading $");
    if (!store->jetstream && stream_option(store))
        return sbk_fail(error,
                        "-%s has no effect: core NATS stores nothing, so add -jetstream true",
                        stream_option(store));
    if (store->cluster && *store->cluster)
        return sbk_fail(error, "-cluster has no effect: it is for NATS Streaming, and this driver "
                               "uses JetStream");
    if (named + (store->token != NULL) + (store->credentials != NULL) > 1)
        return sbk_fail(error, "give one login: -user or that in -uri, -token or -credentials");
    if (broker->password && !named)
        return sbk_fail(error, "-password needs -user");
    return 0;
}

static int configure(void *opaque, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    static const sbk_transport transport = {{.session_size = sizeof(nats_link),
                                             .max_value = 64 * SBK_MIB,
                                             .connect = connect_link,
                                             .disconnect = disconnect_link,
                                             .sync = nats_ping,
                                             .prepare = nats_prepare,
                                             .remove_keys = nats_remove},
                                            .topic_per_node = true,
                                            .send = nats_send,
                                            .await = nats_await,
                                            .take = take,
                                            .drained = drained,
                                            .claim = nats_claim,
                                            .open = open_stream,
                                            .count = nats_count};
    nats_store *store = opaque;
    store->jetstream |= strcmp(job->class_name, "natsstream") == 0;
    int result = nats_parse_uri(store, error);
    if (result == 0)
        result =
            sbk_broker_configure(&store->broker, &transport, job, can, store->addresses, error);
    if (result == 0)
        result = check_options(store, error);
    if (result == 0)
        result = nats_make_options(store, error);
    if (result != 0) {
        close_target(store, error);
        return -1;
    }
    can->fanout = !shares_stream(store);
    can->title = store->jetstream ? "NatsStream" : NULL;
    return 0;
}

#define AT(field) offsetof(nats_store, field)

static const sbk_option options[] = {
    {"uri", SBK_TEXT, AT(uri), "URL,...", "nats://127.0.0.1:4222",
     "The server, or several of one cluster.", .flags = SBK_OPT_URL | SBK_OPT_LIST},
    {"topic", SBK_TEXT, AT(broker.topic_option), "SUBJECT", "sbk", "The subject of the messages."},
    {"jetstream", SBK_BOOL, AT(jetstream), NULL, NULL,
     "Store messages in a stream, as the class natsstream does."},
    {"memory", SBK_BOOL, AT(memory), NULL, NULL, "A new stream is kept in memory, not in files."},
    {"replica", SBK_COUNT, AT(replicas), "N", "1", "The copies of a new stream.", .min = 1,
     .max = 5},
    {"max-bytes", SBK_SIZE, AT(max_bytes), "BYTES", NULL,
     "A new stream drops its oldest messages beyond this size.", .max = 0x1p62},
    {"domain", SBK_TEXT, AT(domain), "NAME", NULL, "The JetStream domain."},
    {"cluster", SBK_TEXT, AT(cluster), "NAME", NULL,
     "Names a NATS Streaming cluster in Java SBK; refused, since JetStream has no such name."},
    {"token", SBK_TEXT, AT(token), "TEXT", NULL, "Log in with a token.", .flags = SBK_OPT_SECRET},
    {"credentials", SBK_TEXT, AT(credentials), "FILE", NULL, "Log in with a .creds file.",
     .flags = SBK_OPT_INPUT},
    SBK_BROKER_OPTIONS,
    {0}};

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
                                      .title = "Nats",
                                      .summary = "NATS, core and JetStream",
                                      .options = options,
                                      .store_size = sizeof(nats_store),
                                      .configure = configure,
                                      .open = open_target,
                                      .cleanup = sbk_broker_cleanup,
                                      .close = close_target,
                                      SBK_BROKER_HOOKS};
    return &driver;
}
