/* The untimed commands on lists and channels, whose messages may be anyone's. */
#include "redis/redis.h"

#include "base/memory.h"
#include "base/units.h"
#include "common/census.h"

/* A reply takes the server's memory until it is sent, and so a large one could evict something. */
#define PAGE_BYTES (64 * SBK_KIB)
#define PAGE_MESSAGES 1000

static bool is_ours(const redis_session *self, const redisReply *message)
{
    return sbk_census_is_ours(self->pipeline.session.store->job, message->str, message->len);
}

/* Reads messages from position `first`, and sets *length to what the next page should have. */
static const redisReply *read_page(redis_session *self, const char *list, long long first,
                                   uint64_t *length)
{
    const redisReply *const page = redis_call(self, REDIS_REPLY_ARRAY, "LRANGE %s %lld %lld", list,
                                              first, first + (long long)*length - 1);
    size_t largest = 1;
    for (size_t i = 0; page && i < page->elements; i++)
        largest = SBK_MAX(largest, page->element[i]->len);
    *length = SBK_MIN(SBK_MIN(PAGE_BYTES / largest + 1, PAGE_MESSAGES), 2 * *length);
    return page;
}

/* Looks, without consuming, at up to `most` messages from position `first`. */
static sbk_status check_messages(redis_session *self, const char *list, long long first,
                                 uint64_t most, bool *ours)
{
    *ours = true;
    for (uint64_t done = 0, length = 1; *ours && done < most;) {
        length = SBK_MIN(length, most - done);
        const redisReply *const page = read_page(self, list, first + (long long)done, &length);
        if (!page || page->elements == 0)
            return redis_done(page);
        for (size_t i = 0; *ours && i < page->elements; i++)
            *ours = is_ours(self, page->element[i]);
        done += page->elements;
        sbk_session_progress(&self->pipeline.session, "checking the list", done);
    }
    return SBK_OK;
}

/* The length is taken first, or a list that others keep adding to would have no end. */
static sbk_status check_front(redis_session *self, const char *list, uint64_t most, bool *ours)
{
    const redisReply *const length = redis_call(self, REDIS_REPLY_INTEGER, "LLEN %s", list);
    return length ? check_messages(self, list, 0, SBK_MIN((uint64_t)length->integer, most), ours)
                  : SBK_FAILED;
}

sbk_status redis_list_is_ours(redis_session *self, const char *list, uint64_t most, bool *ours)
{
    *ours = false;
    const sbk_status status = check_front(self, list, most, ours);
    return status == SBK_FAILED && redis_failed_with(self, "WRONGTYPE") ? SBK_OK : status;
}

/* Writers only add to the list, so its ends tell them enough. Readers check all they may take. */
static sbk_status check_list(redis_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    const sbk_job *const job = session->store->job;
    const char *const list = redis_store_of(self)->name;
    const uint64_t taken = job->records && job->partition_count == 1 ? job->records : UINT64_MAX;
    bool ours = false;
    if (check_messages(self, list, -1, 1, &ours) == SBK_FAILED ||
        (ours && check_front(self, list, job->reads ? taken : 1, &ours) == SBK_FAILED))
        return SBK_FAILED;
    if (ours)
        return SBK_OK;
    return sbk_session_fail(session, "foreign",
                            "the list '%s' holds messages that SBK did not write; name another "
                            "with -list, or give -overwrite true or -recreate true",
                            list);
}

sbk_status redis_prepare_list(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const sbk_job *const job = session->store->job;
    if (sbk_cache_check_count(session, job->recreate) == SBK_FAILED)
        return SBK_FAILED;
    if (job->recreate)
        return redis_done(
            redis_call(self, REDIS_REPLY_INTEGER, "UNLINK %s", redis_store_of(self)->name));
    return job->overwrite ? SBK_OK : check_list(self);
}

/* Removes SBK's messages in the page that was just read, and counts the others as left. */
static sbk_status remove_page(redis_session *self, const redisReply *page)
{
    sbk_session *const session = &self->pipeline.session;
    const char *const list = redis_store_of(self)->name;
    size_t sent = 0;
    for (size_t i = 0; i < page->elements; i++) {
        if (!is_ours(self, page->element[i])) {
            session->store->left++;
            continue;
        }
        sbk_buffer_append_text(&self->output.bytes, "*4\r\n$4\r\nLREM\r\n");
        redis_queue_word(self, list, strlen(list));
        redis_queue_word(self, "1", 1);
        redis_queue_word(self, page->element[i]->str, page->element[i]->len);
        sent++;
    }
    uint64_t removed = 0;
    for (; sent > 0 && redis_await(self, REDIS_REPLY_INTEGER); sent--)
        removed += (uint64_t)self->reply->integer;
    if (removed > 0 || sent == 0)
        sbk_session_removed(session, removed);
    return sent == 0 ? SBK_OK : redis_abandon_replies(self);
}

sbk_status redis_count_messages(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    if (!redis_call(self, REDIS_REPLY_INTEGER, "LLEN %s", redis_store_of(self)->name))
        return SBK_FAILED;
    session->host->cleaned("messages", 0, (uint64_t)self->reply->integer);
    return SBK_OK;
}

/* Each message goes by its value, so no other can go in its place, whoever else uses the list. */
sbk_status redis_remove_messages(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const char *const list = redis_store_of(self)->name;
    session->store->left = 0;
    if (!redis_call(self, REDIS_REPLY_INTEGER, "LLEN %s", list))
        return redis_failed_with(self, "WRONGTYPE") ? SBK_OK : SBK_FAILED;
    const uint64_t total = (uint64_t)self->reply->integer;
    for (uint64_t done = 0, length = 1; done < total;) {
        const redisReply *const page =
            read_page(self, list, (long long)session->store->left, &length);
        if (!page || page->elements == 0)
            return redis_done(page);
        done += page->elements;
        if (remove_page(self, page) == SBK_FAILED)
            return SBK_FAILED;
    }
    return SBK_OK;
}

/* Before SBK's own readers subscribe, any subscriber is someone else's or another partition's. */
sbk_status redis_prepare_channel(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const sbk_job *const job = session->store->job;
    const redis_store *const store = redis_store_of(self);
    uint64_t subscribers = 0, nodes = 0;
    if (!job->mixed || job->overwrite)
        return SBK_OK;
    if (redis_count_subscribers(self, store->name, &subscribers) != SBK_OK ||
        redis_count_subscribers(self, store->claim_channels[0], &nodes) != SBK_OK)
        return SBK_FAILED;
    if (subscribers <= (SBK_MAX(nodes, 1) - 1) * job->readers)
        return SBK_OK;
    return sbk_session_fail(session, "foreign",
                            "the channel '%s' has other subscribers; name another with -list, or "
                            "give -overwrite true",
                            store->name);
}

sbk_status redis_set_aside(redis_session *self, const redisReply *message)
{
    redis_store *const store = (redis_store *)self->pipeline.session.store;
    store->has_strays = true;
    pthread_mutex_lock(&store->strays_lock);
    sbk_buffer_append(&store->strays, message->str, message->len);
    sbk_buffer_append(&store->strays, &message->len, sizeof message->len);
    pthread_mutex_unlock(&store->strays_lock);
    return sbk_session_fail(&self->pipeline.session, "foreign",
                            "a message that SBK did not write arrived in the list '%s', and is "
                            "put back",
                            store->name);
}

/* The size of the message that ends, with that size, at *end. Moves *end to its start. */
static size_t step_back(const sbk_buffer *strays, size_t *end)
{
    size_t size;
    memcpy(&size, strays->data + *end - sizeof size, sizeof size);
    *end -= sizeof size + size;
    return size;
}

/* One command pushes them all, the latest first, so nobody sees them in another order. */
static sbk_status put_back(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    size_t words = 2;
    for (size_t at = store->strays.size; at > 0; words++)
        step_back(&store->strays, &at);
    sbk_buffer_printf(&self->output.bytes, "*%zu\r\n$5\r\nLPUSH\r\n", words);
    redis_queue_word(self, store->name, strlen(store->name));
    for (size_t at = store->strays.size; at > 0;) {
        const size_t size = step_back(&store->strays, &at);
        redis_queue_word(self, store->strays.data + at, size);
    }
    return redis_done(redis_await(self, REDIS_REPLY_INTEGER));
}

/* Until the last reader has ended, a pop in flight could take a returned message again. */
int redis_close_worker(void *worker, sbk_error *error)
{
    const sbk_session *const session = worker;
    redis_store *const store = (redis_store *)session->store;
    const bool last = session->reads && ++store->readers_closed == session->store->job->readers;
    sbk_pipeline_close_worker(worker, error);
    if (!last || !store->has_strays ||
        sbk_store_administer(&store->cache.store, put_back, NULL, error) == 0)
        return 0;
    return sbk_fail(error, "cannot put back the messages that SBK did not write: %s", error->text);
}
