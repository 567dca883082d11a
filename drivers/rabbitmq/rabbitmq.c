/* The rabbitmq driver: its options, and publishing with confirms. */
#include "rabbitmq/rabbitmq.h"

#include "base/memory.h"
#include "base/units.h"
#include "common/settings.h"

#define LONGEST_TOPIC 200
#define DEFAULT_PREFETCH 256

static sbk_status connect_link(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    self->last_tag = self->body_left = 0;
    rabbit_choose_names(self);
    if (rabbit_connect(self) != SBK_OK)
        return SBK_FAILED;
    if (!session->writes)
        return session->reads ? rabbit_prepare_reader(self) : SBK_OK;
    amqp_confirm_select(self->connection, CHANNEL);
    return rabbit_check_reply(self, "ask for confirms");
}

static void disconnect_link(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    if (self->connection && self->private_queue && !session->lost) {
        rabbit_hurry(self);
        rabbit_delete_queue(self, self->queue); /* failing that, it expires */
    }
    if (session->reads && self->redelivered > 0)
        session->host->count("redeliveries", self->redelivered);
    rabbit_store_of(self)->confirmed += self->confirmed;
    self->confirmed = self->redelivered = 0;
    rabbit_disconnect(self);
    sbk_buffer_free(&self->body);
}

static sbk_status ping(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    uint32_t ready = 0;
    if (session->reads)
        return rabbit_count_ready(self, &ready);
    amqp_confirm_select(self->connection, CHANNEL);
    return rabbit_check_reply(self, "reach the server");
}

/* Mandatory, because the server also confirms a message that no queue took. */
static sbk_status publish(sbk_link *link, sbk_request *const *requests, uint32_t count)
{
    rabbit_link *self = (rabbit_link *)link;
    const amqp_basic_properties_t properties = {._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                                .delivery_mode = rabbit_store_of(self)->persist
                                                                     ? AMQP_DELIVERY_PERSISTENT
                                                                     : AMQP_DELIVERY_NONPERSISTENT};
    const amqp_bytes_t exchange = amqp_cstring_bytes(self->exchange);
    int code = AMQP_STATUS_OK;
    rabbit_hold_output(self, count > 1);
    for (uint32_t i = 0; i < count && code == AMQP_STATUS_OK; i++) {
        const amqp_bytes_t body = {(size_t)requests[i]->size, requests[i]->buffer};
        link->flights[requests[i]->slot].tag = ++self->last_tag;
        code = amqp_basic_publish(self->connection, CHANNEL, exchange, amqp_empty_bytes, true,
                                  false, &properties, body);
    }
    const sbk_status status = rabbit_check(self, code, "publish");
    rabbit_hold_output(self, false);
    return status;
}

static void settle_up_to(sbk_link *link, uint64_t tag, bool multiple, sbk_status status)
{
    for (sbk_flight *flight = link->oldest; flight && flight->tag <= tag; flight = flight->newer)
        if (multiple || flight->tag == tag)
            sbk_link_settle(link, flight->request, status);
}

static sbk_status await_confirms(sbk_link *link, uint64_t timeout_ns)
{
    rabbit_link *self = (rabbit_link *)link;
    sbk_status status;
    do {
        amqp_frame_t frame;
        status = rabbit_next_frame(self, &frame, timeout_ns);
        if (status != SBK_OK || frame.frame_type != AMQP_FRAME_METHOD)
            break;
        if (frame.payload.method.id == AMQP_BASIC_ACK_METHOD) {
            const amqp_basic_ack_t *ack = frame.payload.method.decoded;
            const uint32_t done_before = link->done_count;
            settle_up_to(link, ack->delivery_tag, ack->multiple, SBK_OK);
            self->confirmed += link->done_count - done_before;
        } else if (frame.payload.method.id == AMQP_BASIC_NACK_METHOD) {
            const amqp_basic_nack_t *nack = frame.payload.method.decoded;
            settle_up_to(
                link, nack->delivery_tag, nack->multiple,
                sbk_session_fail(&link->session, "nack", "the server refused the message"));
        }
        timeout_ns = 0;
    } while (amqp_data_in_buffer(self->connection) || amqp_frames_enqueued(self->connection));
    return status == SBK_FAILED ? status : SBK_OK;
}

static sbk_status open_queue(sbk_session *session)
{
    if (!session->store->job->mixed && rabbit_count(session) != SBK_OK)
        return SBK_FAILED;
    return rabbit_give_facts((rabbit_link *)session);
}

static int close_target(void *opaque, sbk_error *error)
{
    rabbit_store *store = opaque;
    sbk_broker_leave(&store->broker);
    sbk_url_free(&store->url);
    free(store->queue_arguments.entries);
    return sbk_broker_close(store, error);
}

static int parse_address(rabbit_store *store, sbk_error *error)
{
    sbk_url *url = &store->url;
    if (sbk_url_parse(store->address, url, error) != 0)
        return -1;
    const bool secure = url->scheme && strcmp(url->scheme, "amqps") == 0;
    if (!url->host || strchr(url->host, ',') || url->query.count > 0 ||
        (url->scheme && !secure && strcmp(url->scheme, "amqp") != 0))
        return sbk_fail(error,
                        "-broker is HOST[:PORT] or amqp[s]://[USER:PASSWORD@]HOST[:PORT][/VHOST]");
    store->broker.tls |= secure;
    if (url->port == 0)
        url->port = sbk_broker_uses_tls(&store->broker) ? 5671 : 5672;
    return 0;
}

static amqp_field_value_t typed_value(const char *text)
{
    uint64_t number = 0;
    if (sbk_parse_count(text, &number) && number <= INT64_MAX)
        return (amqp_field_value_t){AMQP_FIELD_KIND_I64, .value.i64 = (int64_t)number};
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return (amqp_field_value_t){AMQP_FIELD_KIND_BOOLEAN, .value.boolean = *text == 't'};
    return (amqp_field_value_t){AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes(text)};
}

static int apply_settings(rabbit_store *store, sbk_error *error)
{
    sbk_pairs *settings = &store->broker.settings;
    /* The queues of a run that is killed go away by themselves. */
    if (store->broker.store.job->mixed && !sbk_pairs_get(settings, "x-expires"))
        sbk_pairs_add(settings, "x-expires", "60000");
    amqp_table_t *table = &store->queue_arguments;
    table->entries = sbk_alloc(settings->count + 1, sizeof *table->entries);
    store->frame_max = AMQP_DEFAULT_FRAME_SIZE;
    for (size_t i = 0; i < settings->count; i++) {
        const sbk_pair *setting = &settings->items[i];
        if (strncmp(setting->name, "x-", 2) == 0)
            table->entries[table->num_entries++] = (amqp_table_entry_t){
                amqp_cstring_bytes(setting->name), typed_value(setting->value)};
        else if (strcmp(setting->name, "frame_max") != 0)
            return sbk_fail(error,
                            "unknown setting %s: there are frame_max and a queue's x- arguments",
                            setting->name);
        else if (sbk_setting_size(setting, INT32_MAX, &store->frame_max, error) != 0)
            return -1;
    }
    return 0;
}

static int check_options(const rabbit_store *store, sbk_error *error)
{
    const sbk_job *job = store->broker.store.job;
    if (strlen(store->broker.topic) > LONGEST_TOPIC)
        return sbk_fail(error, "a RabbitMQ -topic has at most %d bytes", LONGEST_TOPIC);
    if (job->mixed && job->recreate)
        return sbk_fail(error, "-recreate has no effect: a mixed run always has new queues");
    if (store->prefetch != DEFAULT_PREFETCH && !job->reads && !job->cleanup)
        return sbk_fail(error, "-prefetch has no effect: this run does not read");
    return 0;
}

static int configure(void *opaque, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    static const sbk_transport transport = {{.session_size = sizeof(rabbit_link),
                                             .max_value = 512 * SBK_MIB,
                                             .connect = connect_link,
                                             .disconnect = disconnect_link,
                                             .sync = ping,
                                             .prepare = rabbit_prepare,
                                             .remove_keys = rabbit_remove},
                                            .topic_per_node = true,
                                            .send = publish,
                                            .await = await_confirms,
                                            .take = rabbit_take,
                                            .acknowledge = rabbit_acknowledge,
                                            .drained = rabbit_drained,
                                            .claim = rabbit_claim,
                                            .open = open_queue,
                                            .count = rabbit_count,
                                            .leave = rabbit_leave};
    rabbit_store *store = opaque;
    int result = parse_address(store, error);
    if (result == 0) {
        char *address = sbk_url_address(&store->url);
        result = sbk_broker_configure(&store->broker, &transport, job, can, address, error);
        free(address);
    }
    if (result == 0)
        result = check_options(store, error);
    can->fanout = job->mixed;
    store->broker.stores_nothing = job->mixed && !job->dataset;
    if (result == 0)
        result = apply_settings(store, error);
    if (result != 0)
        close_target(store, error);
    return result;
}

#define AT(field) offsetof(rabbit_store, field)

static const sbk_option options[] = {
    {"broker", SBK_TEXT, AT(address), "HOST|URL", "127.0.0.1",
     "The server: HOST[:PORT], or an amqp:// or amqps:// URL.", .flags = SBK_OPT_URL},
    {"vhost", SBK_TEXT, AT(vhost), "NAME", NULL, "The virtual host, if not /."},
    {"topic", SBK_TEXT, AT(broker.topic_option), "NAME", "sbk",
     "Names the exchange and the queues."},
    {"persist", SBK_BOOL, AT(persist), NULL, NULL,
     "Mark messages as persistent. The fact acknowledged says whether they are synced to disk."},
    {"prefetch", SBK_COUNT, AT(prefetch), "N", "256",
     "How many messages the server may send a reader ahead of its reads.", .min = 1, .max = 65535},
    SBK_BROKER_OPTIONS,
    {0}};

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
                                      .title = "RabbitMQ",
                                      .summary = "RabbitMQ",
                                      .options = options,
                                      .store_size = sizeof(rabbit_store),
                                      .configure = configure,
                                      .open = sbk_broker_open,
                                      .cleanup = sbk_broker_cleanup,
                                      .close = close_target,
                                      SBK_BROKER_HOOKS};
    return &driver;
}
