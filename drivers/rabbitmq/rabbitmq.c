/* The rabbitmq driver: publishing with confirms, and consuming with acknowledgements. */
#include "rabbitmq/rabbitmq.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "common/settings.h"

#define LONGEST_TOPIC 200
#define DISCARD_WAIT_NS (10 * SBK_MILLISECOND)

static sbk_status start_consuming(rabbit_link *self)
{
    self->consuming = true;
    amqp_basic_consume(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), amqp_empty_bytes,
                       false, false, false, amqp_empty_table);
    return rabbit_check_reply(self, "consume");
}

/* Stored messages are not asked for before the first read, or they would come for free. */
static sbk_status prepare_reader(rabbit_link *self)
{
    self->consuming = false;
    amqp_basic_qos(self->connection, CHANNEL, 0, (uint16_t)rabbit_store_of(self)->prefetch, false);
    const sbk_status status = rabbit_check_reply(self, "set the prefetch");
    if (status != SBK_OK || !self->private_queue)
        return status;
    return rabbit_declare(self) == SBK_OK ? start_consuming(self) : SBK_FAILED;
}

static sbk_status connect_link(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    self->last_tag = self->body_left = 0;
    rabbit_choose_names(self);
    if (rabbit_connect(self) != SBK_OK)
        return SBK_FAILED;
    if (!session->writes)
        return session->reads ? prepare_reader(self) : SBK_OK;
    amqp_confirm_select(self->connection, CHANNEL);
    return rabbit_check_reply(self, "ask for confirms");
}

static void disconnect_link(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    if (self->connection && self->private_queue && !session->lost) {
        amqp_queue_delete(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), false, false);
        rabbit_check_reply(self, "delete the queue"); /* failing that, it expires */
    }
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
            settle_up_to(link, ack->delivery_tag, ack->multiple, SBK_OK);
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

static sbk_status acknowledge(sbk_link *link)
{
    rabbit_link *self = (rabbit_link *)link;
    if (self->last_tag == 0)
        return SBK_OK;
    const int code = amqp_basic_ack(self->connection, CHANNEL, self->last_tag, true);
    self->last_tag = 0;
    return rabbit_check(self, code, "acknowledge");
}

/* Someone else's message is never acknowledged, so dropping the connection puts it back. */
static sbk_status accept_message(rabbit_link *self, sbk_request *request, amqp_bytes_t body)
{
    sbk_session *session = &self->link.session;
    if (!session->store->job->overwrite && sbk_link_is_foreign(&self->link, body.bytes, body.len)) {
        if (acknowledge(&self->link) == SBK_OK)
            rabbit_disconnect(self);
        session->lost = true;
        return sbk_broker_refuse(session, "the queue", self->queue);
    }
    self->last_tag = self->arriving_tag;
    sbk_link_deliver(&self->link, request, body.bytes, body.len);
    return SBK_OK;
}

/* A message is a method, a header and its body's frames, and may span several calls. */
static sbk_status receive(rabbit_link *self, amqp_bytes_t *body, uint64_t timeout_ns)
{
    *body = amqp_empty_bytes;
    if (!self->consuming && start_consuming(self) != SBK_OK)
        return SBK_FAILED;
    amqp_frame_t frame;
    sbk_status status;
    while ((status = rabbit_next_frame(self, &frame, timeout_ns)) == SBK_OK) {
        if (frame.frame_type == AMQP_FRAME_METHOD) {
            if (frame.payload.method.id == AMQP_BASIC_DELIVER_METHOD)
                self->arriving_tag =
                    ((amqp_basic_deliver_t *)frame.payload.method.decoded)->delivery_tag;
        } else if (frame.frame_type == AMQP_FRAME_HEADER) {
            self->body.size = 0;
            self->body_left = frame.payload.properties.body_size;
            if (self->body_left == 0)
                break;
        } else if (frame.frame_type == AMQP_FRAME_BODY) {
            *body = frame.payload.body_fragment;
            self->body_left -= SBK_MIN(body->len, self->body_left);
            if (self->body_left > 0 || self->body.size > 0) {
                sbk_buffer_append(&self->body, body->bytes, body->len);
                *body = (amqp_bytes_t){self->body.size, self->body.data};
            }
            if (self->body_left == 0)
                break;
        }
    }
    return status;
}

static sbk_status take(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
{
    rabbit_link *self = (rabbit_link *)link;
    amqp_bytes_t body;
    const sbk_status status = receive(self, &body, timeout_ns);
    return status == SBK_OK ? accept_message(self, request, body) : status;
}

static sbk_status drained(sbk_link *link)
{
    rabbit_link *self = (rabbit_link *)link;
    uint32_t ready = 0;
    /* The first answer may overtake the last deliveries; the second cannot. */
    for (int i = 0; i < 2 && ready == 0; i++)
        if (rabbit_count_ready(self, &ready) != SBK_OK)
            return SBK_FAILED;
    const bool arriving = self->body_left > 0 || amqp_frames_enqueued(self->connection) ||
                          amqp_data_in_buffer(self->connection);
    return ready == 0 && !arriving ? SBK_END : SBK_EMPTY;
}

/* SBK_END once the queue is empty; SBK_OK at a foreign message, which stays in it. */
static sbk_status discard_own_messages(rabbit_link *self)
{
    const uint64_t batch = rabbit_store_of(self)->prefetch / 2 + 1;
    sbk_status status = prepare_reader(self);
    while (status == SBK_OK || status == SBK_EMPTY) {
        amqp_bytes_t body;
        status = receive(self, &body, DISCARD_WAIT_NS);
        if (status == SBK_EMPTY) {
            status = drained(&self->link);
        } else if (status == SBK_OK) {
            if (sbk_link_is_foreign(&self->link, body.bytes, body.len))
                return acknowledge(&self->link);
            self->link.session.host->progress("removing messages", self->arriving_tag, 0);
            self->last_tag = self->arriving_tag;
            if (self->last_tag % batch == 0)
                status = acknowledge(&self->link);
        }
    }
    return status;
}

/* Only the first message can be looked at, so the rest are examined by consuming them. */
static sbk_status remove_queue(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    const sbk_job *job = session->store->job;
    if (job->mixed && !job->dataset)
        return SBK_OK;
    rabbit_name_lasting_queue(self);
    bool foreign = false;
    sbk_status status = rabbit_examine(self, &foreign);
    if (status != SBK_OK || foreign)
        return status == SBK_MISSING ? SBK_OK : status;
    status = discard_own_messages(self);
    return status == SBK_END ? rabbit_delete(self) : status;
}

static sbk_status look_at_queue(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    uint32_t ready = 0;
    const sbk_status status = rabbit_count_ready(self, &ready);
    rabbit_store_of(self)->has_messages = ready > 0;
    return status;
}

static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    rabbit_store *store = opaque;
    const sbk_job *job = store->broker.store.job;
    if (!job->writes &&
        sbk_store_administer(opaque, look_at_queue, job->host->stopping, error) != 0)
        return -1;
    sbk_broker_opened(&store->broker, target, store->has_messages);
    target->fanout = job->mixed;
    job->host->fact("librabbitmq", "%s", amqp_version());
    return 0;
}

static int close_target(void *opaque, sbk_error *error)
{
    rabbit_store *store = opaque;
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
    if (!url->host || url->query.count > 0 ||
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

static int configure(void *opaque, sbk_job *job, sbk_error *error)
{
    static const sbk_transport transport = {{.session_size = sizeof(rabbit_link),
                                             .max_value = 512 * SBK_MIB,
                                             .connect = connect_link,
                                             .disconnect = disconnect_link,
                                             .sync = ping,
                                             .prepare = rabbit_prepare,
                                             .remove_keys = remove_queue},
                                            .topic_per_node = true,
                                            .send = publish,
                                            .await = await_confirms,
                                            .take = take,
                                            .acknowledge = acknowledge,
                                            .drained = drained};
    rabbit_store *store = opaque;
    int result = parse_address(store, error);
    if (result == 0) {
        char *address = sbk_url_address(&store->url);
        result = sbk_broker_configure(&store->broker, &transport, job, address, error);
        free(address);
    }
    if (result == 0 && strlen(store->broker.topic) > LONGEST_TOPIC)
        result = sbk_fail(error, "a RabbitMQ -topic has at most %d bytes", LONGEST_TOPIC);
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
     "The server confirms a message only once it is on disk."},
    {"prefetch", SBK_COUNT, AT(prefetch), "N", "256",
     "How many messages the server may send a reader ahead of its reads.", .min = 1, .max = 65535},
    SBK_BROKER_OPTIONS,
    {0}};

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {.abi = SBK_DRIVER_ABI,
                                      .size = sizeof driver,
                                      .title = "RabbitMQ",
                                      .summary = "RabbitMQ",
                                      .options = options,
                                      .store_size = sizeof(rabbit_store),
                                      .configure = configure,
                                      .open = open_target,
                                      .close = close_target,
                                      SBK_BROKER_HOOKS};
    return &driver;
}
