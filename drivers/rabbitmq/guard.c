/*
 * Decides whether the lasting queue may be used, and removes it. The exchange sbk.TOPIC marks the
 * queue as one that SBK uses. A second exchange, sbk.TOPIC:borrowed, marks it as made by someone
 * else, so that it is only ever emptied.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "rabbitmq/rabbitmq.h"

typedef struct survey {
    uint32_t ready;
    bool marked, borrowed, noted;
    rabbit_note note;
} survey;

/* SBK_MISSING if there is no queue. No message of the queue is delivered. */
static sbk_status look(rabbit_link *self, survey *seen)
{
    *seen = (survey){0};
    rabbit_name_lasting_queue(self);
    /* A run deletes the note before it writes, so a note that is read later covers this length. */
    amqp_queue_declare_ok_t queue;
    sbk_status status = rabbit_declare_queue(self, self->queue, NULL, &queue);
    if (status != SBK_OK)
        return status;
    seen->ready = queue.message_count;
    status = rabbit_declare_exchange(self, self->exchange, true);
    seen->marked = status == SBK_OK;
    if (status != SBK_FAILED)
        status = rabbit_declare_exchange(self, rabbit_side_name(self, "borrowed").text, true);
    seen->borrowed = status == SBK_OK || !seen->marked;
    if (status != SBK_FAILED && seen->marked)
        status = rabbit_read_note(self, &seen->note);
    seen->noted = status == SBK_OK && seen->marked;
    return status == SBK_FAILED ? status : SBK_OK;
}

static bool has_grown(const survey *seen)
{
    return seen->noted && seen->ready > seen->note.own;
}

/*
 * Without a note, and with no other run to answer for the queue, only its first message can tell.
 * What that shows is noted, so a foreign message is delivered once at most.
 */
static sbk_status look_at_first(rabbit_link *self, survey *seen)
{
    uint32_t runs = 0;
    if (!seen->marked || seen->noted || seen->ready == 0)
        return SBK_OK;
    if (rabbit_count_runs(self, &runs) != SBK_OK ||
        (runs == 1 && rabbit_judge_first(self, false) == SBK_FAILED))
        return SBK_FAILED;
    seen->noted = rabbit_store_of(self)->met_foreign;
    return seen->noted ? rabbit_write_note(self, seen->note) : SBK_OK;
}

static sbk_status create(rabbit_link *self)
{
    rabbit_store_of(self)->broker.created = true;
    if (rabbit_delete_exchange(self, rabbit_side_name(self, "borrowed").text) != SBK_OK)
        return SBK_FAILED;
    return rabbit_declare(self);
}

/* Only a declaration has the server compare the queue with the arguments that the user gave. */
static sbk_status connect_existing(rabbit_link *self, const survey *seen)
{
    sbk_session *session = &self->link.session;
    const amqp_table_t *arguments = &rabbit_store_of(self)->queue_arguments;
    amqp_queue_declare_ok_t queue;
    if (arguments->num_entries > 0 &&
        rabbit_declare_queue(self, self->queue, arguments, &queue) == SBK_FAILED) {
        if (strcmp(session->cause, "AMQP 406") != 0)
            return SBK_FAILED;
        return sbk_broker_mismatch(session, "the queue", self->queue, "settings",
                                   seen->borrowed ? "choose another -topic"
                                                  : "give -recreate true");
    }
    if (seen->borrowed &&
        rabbit_declare_exchange(self, rabbit_side_name(self, "borrowed").text, false) != SBK_OK)
        return SBK_FAILED;
    return rabbit_declare_exchange(self, self->exchange, false) == SBK_OK ? rabbit_bind(self)
                                                                          : SBK_FAILED;
}

static sbk_status recreate(rabbit_link *self, const survey *seen)
{
    if (!seen->borrowed)
        return rabbit_delete_queue(self, self->queue) == SBK_OK ? create(self) : SBK_FAILED;
    if (connect_existing(self, seen) != SBK_OK)
        return SBK_FAILED;
    amqp_queue_purge(self->connection, CHANNEL, amqp_cstring_bytes(self->queue));
    return rabbit_check_reply(self, "empty the queue");
}

static sbk_status use_existing(rabbit_link *self, survey *seen)
{
    sbk_session *session = &self->link.session;
    rabbit_store *store = rabbit_store_of(self);
    const sbk_job *job = session->store->job;
    if (job->recreate)
        return recreate(self, seen);
    if (!job->overwrite && look_at_first(self, seen) != SBK_OK)
        return SBK_FAILED;
    if (!job->overwrite && (!seen->marked || has_grown(seen)))
        return sbk_broker_refuse(session, "the queue", self->queue);
    store->was_full = seen->note.full && seen->ready > 0;
    if (!job->overwrite && job->writes && store->was_full)
        return sbk_session_fail(session, "foreign data",
                                "the queue %s drops messages, and SBK cannot tell whose the next "
                                "write would push out: give -recreate true or -overwrite true",
                                self->queue);
    store->met_foreign = seen->ready > 0 && (!seen->marked || has_grown(seen));
    return job->writes ? connect_existing(self, seen) : SBK_OK;
}

sbk_status rabbit_prepare(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    if (session->store->job->mixed)
        return SBK_OK;
    survey seen;
    sbk_status status = look(self, &seen);
    if (status != SBK_FAILED)
        status = status == SBK_MISSING ? create(self) : use_existing(self, &seen);
    if (status != SBK_OK)
        return status;
    /* Readers leave no mark on a queue that is not SBK's. */
    rabbit_store *store = rabbit_store_of(self);
    store->uses_queue = session->store->job->writes || seen.marked || store->broker.created;
    return store->met_foreign ? SBK_OK : rabbit_delete_note(self);
}

sbk_status rabbit_count(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    rabbit_name_lasting_queue(self);
    amqp_queue_declare_ok_t queue;
    const sbk_status status = rabbit_declare_queue(self, self->queue, NULL, &queue);
    rabbit_store_of(self)->broker.stored = queue.message_count;
    return status == SBK_FAILED ? status : SBK_OK;
}

/* One at a time, so that the foreign messages behind them are not sent ahead. */
static sbk_status discard_noted(rabbit_link *self, uint32_t count)
{
    sbk_status status = rabbit_write_note(self, (rabbit_note){0});
    for (uint32_t i = 0; i < count && status == SBK_OK; i++) {
        status = rabbit_judge_first(self, true);
        if (rabbit_store_of(self)->met_foreign)
            break;
        if (status == SBK_OK)
            sbk_session_removed(&self->link.session, 1);
    }
    return status == SBK_FAILED ? status : SBK_OK;
}

/* Fails if messages of this run are left, since those behind a foreign one cannot be reached. */
static sbk_status leave_foreign(rabbit_link *self, const survey *seen, uint64_t removed)
{
    sbk_session *session = &self->link.session;
    const uint64_t written = rabbit_store_of(self)->confirmed;
    session->store->left = seen->ready - SBK_MIN(removed, seen->ready);
    if (written <= removed)
        return SBK_OK;
    return sbk_session_fail(session, "foreign data",
                            "up to %" PRIu64 " of SBK's messages are left in the queue %s, behind "
                            "a foreign one",
                            written - removed, self->queue);
}

/* A queue that has a consumer may hold messages which are delivered and not yet acknowledged. */
static sbk_status delete_empty(rabbit_link *self, const survey *seen)
{
    const sbk_host *host = self->link.session.host;
    amqp_queue_declare_ok_t queue;
    if (rabbit_declare_queue(self, self->queue, NULL, &queue) == SBK_FAILED)
        return SBK_FAILED;
    self->link.session.store->left = queue.message_count;
    const bool in_use = queue.consumer_count > 0 || queue.message_count > 0;
    if (in_use && !seen->borrowed) {
        host->cleaned("queues", 0, 1);
        return SBK_OK;
    }
    rabbit_store_of(self)->uses_queue = false;
    if ((!seen->borrowed && rabbit_delete_queue(self, self->queue) != SBK_OK) ||
        rabbit_delete_records(self) != SBK_OK ||
        rabbit_delete_exchange(self, self->exchange) != SBK_OK ||
        rabbit_delete_exchange(self, rabbit_side_name(self, "borrowed").text) != SBK_OK)
        return SBK_FAILED;
    host->cleaned("queues", !seen->borrowed, seen->borrowed);
    return SBK_OK;
}

sbk_status rabbit_remove(sbk_session *session)
{
    rabbit_link *self = (rabbit_link *)session;
    rabbit_store *store = rabbit_store_of(self);
    const uint64_t removed_before = session->store->removed;
    survey seen;
    sbk_status status = look(self, &seen);
    if (status != SBK_OK)
        return status == SBK_MISSING ? rabbit_delete_records(self) : status;
    if (seen.ready == 0)
        store->met_foreign = false;
    if (!seen.marked || store->met_foreign)
        return leave_foreign(self, &seen, 0);
    store->uses_queue = true;
    if (has_grown(&seen)) {
        status = discard_noted(self, seen.note.own);
        store->met_foreign = true;
    } else {
        status = look_at_first(self, &seen);
        if (status == SBK_OK && !store->met_foreign)
            status = rabbit_delete_note(self);
        if (status == SBK_OK && !store->met_foreign)
            status = rabbit_discard_own(self);
    }
    if (status != SBK_OK)
        return status;
    return store->met_foreign ? leave_foreign(self, &seen, session->store->removed - removed_before)
                              : delete_empty(self, &seen);
}
