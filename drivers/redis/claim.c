/*
 * The claim of claim.h as a subscription, which takes no key and ends with its connection. A node
 * subscribes to three channels: one for the data, one for its partition count and one for its own
 * index. Claims agree if the first two have as many subscribers, and the third has one. A partition
 * shows that it is running by subscribing to a fourth.
 *
 * Where a proxy or the user's rights allow no subscription, the claim is a lease. Each kind looks
 * for the other after it is taken.
 */
#include "redis/redis.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"

#define RUNNING 3 /* the position of that channel */
#define MOST_TIES 8
#define LONGEST_TIE_PAUSE_NS (50 * SBK_MILLISECOND)

static sbk_status get_lease(sbk_session *session, const char *key, char value[SBK_LEASE_VALUE_SIZE])
{
    redis_session *const self = (redis_session *)session;
    const redisReply *const reply = redis_call(self, REDIS_REPLY_STRING, "GET %s", key);
    if (!reply)
        return redis_failed_with(self, "nil") ? SBK_MISSING : SBK_FAILED;
    snprintf(value, SBK_LEASE_VALUE_SIZE, "%s", reply->str);
    return SBK_OK;
}

static sbk_status put_lease(sbk_session *session, const char *key, const char *value, bool renews)
{
    redis_session *const self = (redis_session *)session;
    const redisReply *const reply =
        redis_call(self, REDIS_REPLY_STATUS, renews ? "SET %s %s EX %d" : "SET %s %s EX %d NX", key,
                   value, SBK_CLAIM_LEASE_SECONDS);
    if (reply || redis_failed_with(self, "OOM"))
        return SBK_OK;
    return redis_failed_with(self, "nil") ? SBK_EMPTY : SBK_FAILED;
}

static sbk_status remove_lease(sbk_session *session, const char *key)
{
    return redis_done(redis_call((redis_session *)session, REDIS_REPLY_INTEGER, "DEL %s", key));
}

void redis_name_claim(redis_store *store, const sbk_job *job)
{
    static const sbk_lease_backend leases = {get_lease, put_lease, remove_lease};
    const bool keyed = store->mode == MODE_KV;
    store->lease_name =
        sbk_format(SBK_LEASE_NAME "%s%s", keyed ? "" : ".", keyed ? "" : store->name);
    store->lease = (sbk_lease){&leases, store->lease_name};
    /* All databases of a server share its channels. */
    char **const channels = store->claim_channels;
    channels[0] = store->mode == MODE_PUBSUB
                      ? sbk_format("%s:channel", store->lease_name)
                      : sbk_format("%s:%" PRIu64, store->lease_name, store->database);
    /* The jobs of a run have its id in the place of a count, and each its own partitions. */
    channels[1] = job->name ? sbk_format("%s/run%" PRIu64, channels[0], job->claim_id)
                            : sbk_format("%s/%" PRIu32, channels[0], job->partition_count);
    channels[2] = sbk_format("%s/%" PRIu32 "%s%s", channels[1], job->partition_index,
                             job->name ? "/" : "", job->name ? job->name : "");
    channels[RUNNING] = sbk_format("%s:%s#", channels[0], job->dataset ? job->dataset : "");
}

/* SBK_EMPTY if there is a claim that conflicts, given that `own` subscriptions are this node's. */
static sbk_status look_for_rivals(redis_session *self, long long own)
{
    char *const *const channels = redis_store_of(self)->claim_channels;
    const redisReply *const counts = redis_call(self, REDIS_REPLY_ARRAY, "PUBSUB NUMSUB %s %s %s",
                                                channels[0], channels[1], channels[2]);
    if (!counts || counts->elements != 6)
        return counts ? redis_refused(self, counts) : SBK_FAILED;
    if (counts->element[1]->integer != counts->element[3]->integer ||
        counts->element[5]->integer > own)
        return SBK_EMPTY;
    /* A user who may not read the lease's key still gets the claim. */
    const redisReply *const lease =
        redis_call(self, REDIS_REPLY_INTEGER, "EXISTS %s", redis_store_of(self)->lease_name);
    if (!lease)
        return self->pipeline.session.lost ? SBK_FAILED : SBK_OK;
    return lease->integer > 0 ? SBK_EMPTY : SBK_OK;
}

/* A subscriber can ask nothing, so this takes another connection. */
static sbk_status confirm(sbk_session *session)
{
    sbk_session *const other = sbk_session_new(session->store, session->abandoned);
    sbk_status status = sbk_session_revive(other);
    if (status == SBK_OK)
        status = look_for_rivals((redis_session *)other, 1);
    if (status == SBK_FAILED)
        sbk_session_lose(session, other->cause, "%s", other->error.text);
    sbk_error ignored;
    sbk_store_close_worker(other, &ignored);
    return status;
}

static sbk_status change_subscription(redis_session *self, const char *command, bool subscribed)
{
    const redis_store *const store = redis_store_of(self);
    const char *words[1 + SBK_COUNT_OF(store->claim_channels)] = {command};
    size_t count = 1;
    for (size_t i = 0; i < SBK_COUNT_OF(store->claim_channels); i++)
        if ((i == RUNNING ? sbk_store_is_partition : sbk_store_needs_claim)(&store->cache.store))
            words[count++] = store->claim_channels[i];
    redis_queue_command(self, words, count);
    while (--count > 0)
        if (!redis_await(self, REDIS_REPLY_ARRAY))
            return SBK_FAILED;
    self->holds_claim = subscribed;
    return SBK_OK;
}

/* Runs that subscribe at the same moment see each other, so each steps back for a random time. */
static sbk_status subscribe(redis_session *self)
{
    if (!sbk_store_needs_claim(self->pipeline.session.store))
        return change_subscription(self, "SUBSCRIBE", true);
    for (int ties = 0; ties < MOST_TIES; ties++) {
        sbk_status status = look_for_rivals(self, 0);
        if (status == SBK_OK)
            status = change_subscription(self, "SUBSCRIBE", true);
        if (status != SBK_OK)
            return status;
        if ((status = confirm(&self->pipeline.session)) != SBK_EMPTY)
            return status;
        if (change_subscription(self, "UNSUBSCRIBE", false) == SBK_FAILED)
            return SBK_FAILED;
        sbk_sleep_ns(sbk_random_id() % LONGEST_TIE_PAUSE_NS);
    }
    return SBK_EMPTY;
}

static sbk_status take_lease(redis_session *self, redis_store *store)
{
    sbk_session *const session = &self->pipeline.session;
    const bool full = sbk_cache_avoids_leases(&store->cache);
    const sbk_status status = sbk_lease_take(&store->lease, session, full);
    uint64_t subscribers = 0;
    if (status != SBK_OK)
        return status;
    if (redis_count_subscribers(self, store->claim_channels[0], &subscribers) == SBK_FAILED)
        return SBK_FAILED;
    if (subscribers == 0)
        return SBK_OK;
    sbk_lease_release(&store->lease, session);
    return SBK_EMPTY;
}

sbk_status redis_claim(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    redis_store *const store = (redis_store *)session->store;
    if (self->holds_claim)
        return redis_done(redis_call(self, REDIS_REPLY_ARRAY, "PING"));
    if (!store->backend.leases) {
        const sbk_status status = subscribe(self);
        /* Only the first claim decides its kind, and there a hang-up is a proxy's refusal. */
        if (status != SBK_FAILED || session->store->claim ||
            redis_accept_refusal(self) == SBK_FAILED)
            return status;
        store->backend.leases = true;
    }
    const sbk_status status =
        sbk_store_needs_claim(session->store) ? take_lease(self, store) : SBK_OK;
    if (status != SBK_OK || !sbk_store_is_partition(session->store) ||
        sbk_cache_avoids_leases(&store->cache))
        return status;
    /* A user who may not store the sign, or a replica that cannot, still gets to run. */
    return sbk_lease_show(&store->lease, session) == SBK_OK || redis_failed_with(self, "NOPERM") ||
                   redis_failed_with(self, "READONLY")
               ? SBK_OK
               : SBK_FAILED;
}

sbk_status redis_release(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    if (self->holds_claim)
        return change_subscription(self, "UNSUBSCRIBE", false);
    if (!store->backend.leases)
        return SBK_OK;
    if (sbk_store_is_partition(session->store) &&
        sbk_lease_hide(&store->lease, session) == SBK_FAILED)
        return SBK_FAILED;
    return sbk_store_needs_claim(session->store) ? sbk_lease_release(&store->lease, session)
                                                 : SBK_OK;
}

sbk_status redis_find_partitions(sbk_session *session)
{
    redis_session *const self = (redis_session *)session;
    const redis_store *const store = redis_store_of(self);
    uint64_t subscribers = 0;
    if (redis_count_subscribers(self, store->claim_channels[RUNNING], &subscribers) == SBK_FAILED)
        return SBK_FAILED;
    if (subscribers > 0)
        return SBK_OK;
    const sbk_status status = sbk_lease_find_partitions(&store->lease, session);
    if (status == SBK_OK || (status == SBK_FAILED && !redis_failed_with(self, "NOPERM")))
        return status;
    const bool unseen = status == SBK_FAILED || sbk_cache_avoids_leases(&store->cache);
    return unseen && store->backend.leases ? SBK_EMPTY : SBK_MISSING;
}
