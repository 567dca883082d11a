/*
 * Writers alone and readers alone meet in the queue TOPIC-0, behind the exchange sbk.TOPIC. A mixed
 * run has an exchange of its own, and a queue for each reader.
 */
#include <inttypes.h>
#include <unistd.h>

#include "rabbitmq/rabbitmq.h"

void rabbit_name_lasting_queue(rabbit_link *self)
{
    const char *topic = rabbit_store_of(self)->broker.topic;
    snprintf(self->exchange, NAME_SIZE, "sbk.%s", topic);
    snprintf(self->queue, NAME_SIZE, "%s-0", topic);
}

void rabbit_choose_names(rabbit_link *self)
{
    rabbit_store *store = rabbit_store_of(self);
    const sbk_job *job = store->broker.store.job;
    const char *topic = store->broker.topic;
    if (!job->mixed) {
        rabbit_name_lasting_queue(self);
        return;
    }
    snprintf(self->exchange, NAME_SIZE, "sbk.%s.%" PRIu64 ".%ld", topic, job->run_id,
             (long)getpid());
    if (self->link.session.reads && !self->private_queue) {
        self->private_queue = true;
        snprintf(self->queue, NAME_SIZE, "%.240s-%u", self->exchange, store->private_queues++);
    }
}

static sbk_status declare_exchange(rabbit_link *self, bool passive)
{
    const bool mixed = self->link.session.store->job->mixed;
    amqp_exchange_declare(self->connection, CHANNEL, amqp_cstring_bytes(self->exchange),
                          amqp_cstring_bytes("fanout"), passive, true, mixed, false,
                          amqp_empty_table);
    return rabbit_check_found(self, "declare the exchange");
}

static sbk_status declare_queue(rabbit_link *self, bool passive, amqp_queue_declare_ok_t *found)
{
    const amqp_queue_declare_ok_t *reply = amqp_queue_declare(
        self->connection, CHANNEL, amqp_cstring_bytes(self->queue), passive, true, false, false,
        passive ? amqp_empty_table : rabbit_store_of(self)->queue_arguments);
    *found = reply ? *reply : (amqp_queue_declare_ok_t){0};
    return rabbit_check_found(self, "declare the queue");
}

sbk_status rabbit_count_ready(rabbit_link *self, uint32_t *messages)
{
    amqp_queue_declare_ok_t queue;
    const sbk_status status = declare_queue(self, true, &queue);
    *messages = queue.message_count;
    return status == SBK_MISSING ? sbk_session_lose(&self->link.session, "no queue",
                                                    "there is no queue %s", self->queue)
                                 : status;
}

/* The exchange comes first, as it is what marks the queue as SBK's. */
static sbk_status connect_queue(rabbit_link *self, bool exists)
{
    amqp_queue_declare_ok_t queue;
    if (declare_exchange(self, false) == SBK_FAILED ||
        declare_queue(self, exists, &queue) == SBK_FAILED)
        return SBK_FAILED;
    amqp_queue_bind(self->connection, CHANNEL, amqp_cstring_bytes(self->queue),
                    amqp_cstring_bytes(self->exchange), amqp_empty_bytes, amqp_empty_table);
    return rabbit_check_reply(self, "bind the queue");
}

sbk_status rabbit_declare(rabbit_link *self)
{
    return connect_queue(self, false);
}

/* AMQP has no way to look at a message but to take it and hand it back. */
static sbk_status peek(rabbit_link *self, bool *foreign)
{
    const amqp_rpc_reply_t reply =
        amqp_basic_get(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), false);
    if (rabbit_check_reply(self, "examine the queue") != SBK_OK)
        return SBK_FAILED;
    if (reply.reply.id != AMQP_BASIC_GET_OK_METHOD)
        return SBK_OK;
    const uint64_t tag = ((amqp_basic_get_ok_t *)reply.reply.decoded)->delivery_tag;
    amqp_message_t message;
    if (amqp_read_message(self->connection, CHANNEL, &message, 0).reply_type !=
        AMQP_RESPONSE_NORMAL)
        return rabbit_check(self, AMQP_STATUS_UNEXPECTED_STATE, "examine the queue");
    *foreign = sbk_link_is_foreign(&self->link, message.body.bytes, message.body.len);
    amqp_destroy_message(&message);
    return rabbit_check(self, amqp_basic_reject(self->connection, CHANNEL, tag, true),
                        "examine the queue");
}

sbk_status rabbit_examine(rabbit_link *self, bool *foreign)
{
    amqp_queue_declare_ok_t queue;
    sbk_status status = declare_queue(self, true, &queue);
    if (status != SBK_OK)
        return status;
    status = declare_exchange(self, true);
    *foreign = status == SBK_MISSING;
    if (status == SBK_OK && queue.message_count > 0)
        return peek(self, foreign);
    return *foreign ? SBK_OK : status;
}

static sbk_status delete_queue(rabbit_link *self)
{
    amqp_queue_delete(self->connection, CHANNEL, amqp_cstring_bytes(self->queue), false, false);
    return rabbit_check_reply(self, "delete the queue");
}

/* Only a declaration has the server compare the queue with the arguments that the user gave. */
static sbk_status use_existing(rabbit_link *self)
{
    sbk_session *session = &self->link.session;
    const bool has_arguments = rabbit_store_of(self)->queue_arguments.num_entries > 0;
    const sbk_status status = connect_queue(self, !has_arguments);
    if (status == SBK_FAILED && has_arguments && strcmp(session->cause, "AMQP 406") == 0)
        return sbk_broker_mismatch(session, "the queue", self->queue, "settings",
                                   "give -recreate true");
    return status;
}

sbk_status rabbit_prepare(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    const sbk_job *job = session->store->job;
    if (job->mixed)
        return SBK_OK;
    rabbit_choose_names(self);
    bool foreign = false;
    const sbk_status status = rabbit_examine(self, &foreign);
    if (status != SBK_OK)
        return status == SBK_MISSING ? rabbit_declare(self) : status;
    if (foreign && !sbk_broker_may_overwrite(&rabbit_store_of(self)->broker))
        return sbk_broker_refuse(session, "the queue", self->queue);
    if (!job->writes)
        return SBK_OK;
    if (job->recreate)
        return delete_queue(self) == SBK_OK ? rabbit_declare(self) : SBK_FAILED;
    return use_existing(self);
}

sbk_status rabbit_delete(rabbit_link *self)
{
    if (delete_queue(self) != SBK_OK)
        return SBK_FAILED;
    amqp_exchange_delete(self->connection, CHANNEL, amqp_cstring_bytes(self->exchange), false);
    return rabbit_check_reply(self, "delete the exchange");
}
