/* Taking messages from a queue: for readers, for the guard and for the clean-up. */
#include "base/clock.h"
#include "base/memory.h"
#include "rabbitmq/rabbitmq.h"

#define DISCARD_WAIT_NS (10 * SBK_MILLISECOND)

static sbk_status start_consuming(rabbit_link *self)
{
    sbk_session *session = &self->link.session;
    /* After a reconnection the foreign message would be delivered again, and again. */
    if (rabbit_store_of(self)->met_foreign && !session->store->job->overwrite)
        return sbk_broker_refuse(session, "the queue", self->queue);
    self->consuming = true;
    amqp_basic_consume(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), amqp_empty_bytes,
                       false, false, false, amqp_empty_table);
    return rabbit_check_reply(self, "consume");
}

/* Stored messages are not asked for before the first read, or they would come for free. */
sbk_status rabbit_prepare_reader(rabbit_link *self)
{
    self->consuming = false;
    amqp_basic_qos(self->connection, CHANNEL, 0, (uint16_t)rabbit_store_of(self)->prefetch, false);
    const sbk_status status = rabbit_check_reply(self, "set the prefetch");
    if (status != SBK_OK || !self->private_queue)
        return status;
    return rabbit_declare(self) == SBK_OK ? start_consuming(self) : SBK_FAILED;
}

sbk_status rabbit_acknowledge(sbk_link *link)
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
        rabbit_store_of(self)->met_foreign = true;
        if (rabbit_acknowledge(&self->link) == SBK_OK)
            rabbit_disconnect(self);
        session->lost = true;
        return sbk_broker_refuse(session, "the queue", self->queue);
    }
    self->last_tag = self->arriving_tag;
    sbk_link_deliver(&self->link, request, body.bytes, body.len);
    return SBK_OK;
}

/* A message is a method, a header and its body's frames, and may span several calls. */
static sbk_status assemble(rabbit_link *self, amqp_bytes_t *body, uint64_t timeout_ns)
{
    *body = amqp_empty_bytes;
    amqp_frame_t frame;
    sbk_status status;
    while ((status = rabbit_next_frame(self, &frame, timeout_ns)) == SBK_OK) {
        if (frame.frame_type == AMQP_FRAME_METHOD) {
            if (frame.payload.method.id == AMQP_BASIC_DELIVER_METHOD) {
                const amqp_basic_deliver_t *delivery = frame.payload.method.decoded;
                self->arriving_tag = delivery->delivery_tag;
                self->redelivered += delivery->redelivered != 0;
            }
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

static sbk_status receive(rabbit_link *self, amqp_bytes_t *body, uint64_t timeout_ns)
{
    if (!self->consuming && start_consuming(self) != SBK_OK)
        return SBK_FAILED;
    return assemble(self, body, timeout_ns);
}

sbk_status rabbit_await_body(rabbit_link *self, amqp_bytes_t *body)
{
    const sbk_session *session = &self->link.session;
    sbk_status status;
    while ((status = assemble(self, body, DISCARD_WAIT_NS)) == SBK_EMPTY)
        if (sbk_session_overdue(session) || sbk_session_abandoned(session))
            return sbk_link_stalled(&self->link);
    return status;
}

sbk_status rabbit_take(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
{
    rabbit_link *self = (rabbit_link *)link;
    amqp_bytes_t body;
    const sbk_status status = receive(self, &body, timeout_ns);
    return status == SBK_OK ? accept_message(self, request, body) : status;
}

sbk_status rabbit_drained(sbk_link *link)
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

static sbk_status acknowledge_removed(rabbit_link *self, uint64_t *unacknowledged)
{
    const sbk_status status = rabbit_acknowledge(&self->link);
    if (status == SBK_OK)
        sbk_session_removed(&self->link.session, *unacknowledged);
    *unacknowledged = 0;
    return status;
}

sbk_status rabbit_discard_own(rabbit_link *self)
{
    rabbit_store *store = rabbit_store_of(self);
    const uint64_t batch = store->prefetch / 2 + 1;
    uint64_t unacknowledged = 0;
    sbk_status status = rabbit_prepare_reader(self);
    while (status == SBK_OK || status == SBK_EMPTY) {
        amqp_bytes_t body;
        status = receive(self, &body, DISCARD_WAIT_NS);
        if (status == SBK_EMPTY) {
            status = sbk_session_overdue(&self->link.session) ? sbk_link_stalled(&self->link)
                                                              : rabbit_drained(&self->link);
        } else if (status == SBK_OK && sbk_link_is_foreign(&self->link, body.bytes, body.len)) {
            store->met_foreign = true;
            status = SBK_END;
        } else if (status == SBK_OK) {
            self->last_tag = self->arriving_tag;
            if (++unacknowledged == batch)
                status = acknowledge_removed(self, &unacknowledged);
        }
    }
    if (status == SBK_FAILED || acknowledge_removed(self, &unacknowledged) != SBK_OK)
        return SBK_FAILED;
    /* Closing the channel hands back what was sent ahead. */
    return rabbit_close_channel(self, CHANNEL) == SBK_OK ? rabbit_open_channel(self, CHANNEL)
                                                         : SBK_FAILED;
}

sbk_status rabbit_judge_first(rabbit_link *self, bool remove)
{
    static const char doing[] = "examine the queue";
    amqp_maybe_release_buffers(self->connection);
    const amqp_rpc_reply_t reply =
        amqp_basic_get(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), false);
    if (rabbit_check_reply(self, doing) != SBK_OK)
        return SBK_FAILED;
    if (reply.reply.id != AMQP_BASIC_GET_OK_METHOD)
        return SBK_EMPTY;
    const uint64_t tag = ((amqp_basic_get_ok_t *)reply.reply.decoded)->delivery_tag;
    amqp_bytes_t body;
    if (rabbit_await_body(self, &body) != SBK_OK)
        return SBK_FAILED;
    const bool foreign = sbk_link_is_foreign(&self->link, body.bytes, body.len);
    if (foreign)
        rabbit_store_of(self)->met_foreign = true;
    return rabbit_check(self,
                        remove && !foreign
                            ? amqp_basic_ack(self->connection, CHANNEL, tag, false)
                            : amqp_basic_reject(self->connection, CHANNEL, tag, true),
                        doing);
}
