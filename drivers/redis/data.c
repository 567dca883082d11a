/* The untimed commands: telling SBK's data from anyone else's, and removing it. */
#include "redis/redis.h"

#include "base/memory.h"
#include "base/units.h"

#define PAGE_BYTES (16 * SBK_MIB)
#define PAGE_MESSAGES 50000

sbk_status redis_exists(sbk_session *session, sbk_request *request)
{
    (void)request;
    redis_session *const self = (redis_session *)session;
    const redisReply *const found =
        redis_call(self, REDIS_REPLY_INTEGER, "EXISTS %s", session->key.text);
    const sbk_status status = found && !found->integer ? SBK_MISSING : redis_done(found);
    redis_drop_reply(self);
    return status;
}

/* Raises *largest to the size of the largest message seen. */
static sbk_status check_messages(redis_session *self, long long first, long long last,
                                 size_t *largest)
{
    sbk_session *const session = &self->pipeline.session;
    const char *const list = redis_store_of(self)->list;
    const redisReply *const page =
        redis_call(self, REDIS_REPLY_ARRAY, "LRANGE %s %lld %lld", list, first, last);
    bool ours = true;
    for (size_t i = 0; page && ours && i < page->elements; i++) {
        ours = session->host->is_ours(page->element[i]->str, page->element[i]->len);
        *largest = SBK_MAX(*largest, page->element[i]->len);
    }
    if (!ours)
        sbk_session_fail(session, "foreign",
                         "the list '%s' holds messages that SBK did not write; name another with "
                         "-list, or give -overwrite true or -recreate true",
                         list);
    return page && ours ? SBK_OK : SBK_FAILED;
}

/* Looks, without consuming, at the last message and at up to `most` from the front. */
static sbk_status check_list(redis_session *self, uint64_t most)
{
    sbk_session *const session = &self->pipeline.session;
    const redis_store *const store = redis_store_of(self);
    size_t largest = 1;
    if (store->store.job->overwrite)
        return SBK_OK;
    const redisReply *const length = redis_call(self, REDIS_REPLY_INTEGER, "LLEN %s", store->list);
    if (!length)
        return SBK_FAILED;
    const uint64_t total = SBK_MIN((uint64_t)length->integer, most);
    if (check_messages(self, -1, -1, &largest) == SBK_FAILED)
        return SBK_FAILED;
    for (uint64_t done = 0, page = 1; done < total;) {
        if (check_messages(self, (long long)done, (long long)(done + page - 1), &largest))
            return SBK_FAILED;
        if (sbk_session_abandoned(session))
            return sbk_session_fail(session, "cancelled", "the check of the list was cancelled");
        done += page;
        page = SBK_MIN(SBK_MIN(PAGE_BYTES / largest + 1, PAGE_MESSAGES), total - done);
        session->host->progress("checking the list", done, total);
    }
    return SBK_OK;
}

/* Before SBK's own readers subscribe, any subscriber is someone else's. */
static sbk_status check_channel(redis_session *self)
{
    const char *const channel = redis_store_of(self)->list;
    const redisReply *const reply =
        redis_call(self, REDIS_REPLY_ARRAY, "PUBSUB NUMSUB %s", channel);
    if (!reply || reply->elements != 2 || reply->element[1]->integer == 0)
        return redis_done(reply);
    return sbk_session_fail(&self->pipeline.session, "foreign",
                            "the channel '%s' has other subscribers; name another with -list, or "
                            "give -overwrite true",
                            channel);
}

static sbk_status unlink_ours(redis_session *self, const redisReply *keys)
{
    const sbk_key *const layout = &self->pipeline.session.key;
    size_t count = 0;
    for (size_t i = 0; i < keys->elements; i++)
        count += sbk_key_matches(layout, keys->element[i]->str, keys->element[i]->len);
    if (count == 0)
        return SBK_OK;
    sbk_buffer_printf(&self->output.bytes, "*%zu\r\n$6\r\nUNLINK\r\n", count + 1);
    for (size_t i = 0; i < keys->elements; i++)
        if (sbk_key_matches(layout, keys->element[i]->str, keys->element[i]->len))
            redis_queue_word(self, keys->element[i]->str, keys->element[i]->len);
    return redis_done(redis_await(self, REDIS_REPLY_INTEGER));
}

static sbk_status remove_keys(redis_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    uint64_t cursor = 0, done = 0;
    do {
        /* The prefix holds nothing that a pattern treats specially. */
        const redisReply *const page =
            redis_call(self, REDIS_REPLY_ARRAY, "SCAN %llu MATCH %b* COUNT 2000",
                       (unsigned long long)cursor, session->key.text, session->key.prefix_size);
        if (!page)
            return SBK_FAILED;
        if (page->elements != 2 || page->element[0]->type != REDIS_REPLY_STRING ||
            !sbk_parse_count(page->element[0]->str, &cursor))
            return redis_refused(self, page);
        done += page->element[1]->elements;
        if (unlink_ours(self, page->element[1]) == SBK_FAILED)
            return SBK_FAILED;
        session->host->progress("removing keys", done, 0);
    } while (cursor != 0);
    return SBK_OK;
}

static sbk_status remove_list(redis_session *self)
{
    return redis_done(
        redis_call(self, REDIS_REPLY_INTEGER, "UNLINK %s", redis_store_of(self)->list));
}

sbk_status redis_prepare(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const sbk_job *const job = session->store->job;
    const bool recreate = job->recreate && job->writes;
    switch (redis_store_of(self)->mode) {
    case MODE_KV:
        return recreate ? remove_keys(self) : SBK_OK;
    case MODE_PUBSUB:
        return job->mixed && !job->overwrite ? check_channel(self) : SBK_OK;
    default:
        if (recreate)
            return remove_list(self);
        if (!job->reads)
            return check_list(self, 1);
        return check_list(self,
                          job->records && job->partition_count == 1 ? job->records : UINT64_MAX);
    }
}

sbk_status redis_remove(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    switch (redis_store_of(self)->mode) {
    case MODE_KV:
        return remove_keys(self);
    case MODE_PUBSUB:
        return SBK_OK;
    default:
        return check_list(self, UINT64_MAX) == SBK_OK ? remove_list(self) : SBK_FAILED;
    }
}

sbk_status redis_put_back(redis_session *self, const redisReply *message)
{
    sbk_session *const session = &self->pipeline.session;
    const char *const list = redis_store_of(self)->list;
    /* Other replies may be due on this connection, so it takes another. */
    redis_session other = {.pipeline.session = {.store = session->store, .host = session->host}};
    const bool restored = redis_connect(&other.pipeline.session) == SBK_OK &&
                          redis_done(redis_call(&other, REDIS_REPLY_INTEGER, "LPUSH %s %b", list,
                                                message->str, message->len)) == SBK_OK;
    redis_disconnect(&other.pipeline.session);
    return sbk_session_fail(session, "foreign",
                            "a message that SBK did not write arrived in the list '%s', and %s%s",
                            list, restored ? "was put back" : "could not be put back: ",
                            restored ? "" : other.pipeline.session.error.text);
}
