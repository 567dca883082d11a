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

sbk_status rabbit_declare_exchange(rabbit_link *self, const char *name, bool passive)
{
    const bool mixed = self->link.session.store->job->mixed;
    amqp_exchange_declare(self->connection, CHANNEL, amqp_cstring_bytes(name),
                          amqp_cstring_bytes("fanout"), passive, true, mixed, false,
                          amqp_empty_table);
    return rabbit_check_found(self, "declare the exchange");
}

sbk_status rabbit_delete_exchange(rabbit_link *self, const char *name)
{
    amqp_exchange_delete(self->connection, CHANNEL, amqp_cstring_bytes(name), false);
    return rabbit_check_reply(self, "delete the exchange");
}

sbk_status rabbit_declare_queue(rabbit_link *self, const char *name, const amqp_table_t *arguments,
                                amqp_queue_declare_ok_t *found)
{
    const amqp_queue_declare_ok_t *reply =
        amqp_queue_declare(self->connection, CHANNEL, amqp_cstring_bytes(name), !arguments, true,
                           false, false, arguments ? *arguments : amqp_empty_table);
    *found = reply ? *reply : (amqp_queue_declare_ok_t){0};
    return rabbit_check_found(self, "declare the queue");
}

sbk_status rabbit_delete_queue(rabbit_link *self, const char *name)
{
    amqp_queue_delete(self->connection, CHANNEL, amqp_cstring_bytes(name), false, false);
    return rabbit_check_reply(self, "delete the queue");
}

sbk_status rabbit_count_ready(rabbit_link *self, uint32_t *messages)
{
    amqp_queue_declare_ok_t queue;
    const sbk_status status = rabbit_declare_queue(self, self->queue, NULL, &queue);
    *messages = queue.message_count;
    return status == SBK_MISSING ? sbk_session_lose(&self->link.session, "no queue",
                                                    "there is no queue %s", self->queue)
                                 : status;
}

sbk_status rabbit_bind(rabbit_link *self)
{
    amqp_queue_bind(self->connection, CHANNEL, amqp_cstring_bytes(self->queue),
                    amqp_cstring_bytes(self->exchange), amqp_empty_bytes, amqp_empty_table);
    return rabbit_check_reply(self, "bind the queue");
}

/* The exchange comes first, as it is what marks the queue as SBK's. */
sbk_status rabbit_declare(rabbit_link *self)
{
    amqp_queue_declare_ok_t queue;
    if (rabbit_declare_exchange(self, self->exchange, false) == SBK_FAILED ||
        rabbit_declare_queue(self, self->queue, &rabbit_store_of(self)->queue_arguments, &queue) ==
            SBK_FAILED)
        return SBK_FAILED;
    return rabbit_bind(self);
}
