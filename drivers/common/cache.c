#include "common/cache.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define ITEM_OVERHEAD 400 /* the longest key, and the server's own record of it */
#define STALL_AFTER_STOP_NS (4 * SBK_SECOND)
#define REMEDY "or give -overwrite true"

static sbk_cache *cache_of(const sbk_session *session)
{
    return (sbk_cache *)session->store;
}

static uint64_t cost_of(const sbk_cache_memory *memory, uint64_t size)
{
    return (uint64_t)((double)(size + ITEM_OVERHEAD) * memory->expansion);
}

/* A value in flight may be in the server twice, in a connection's buffer and in its place. */
static uint64_t reserve_of(const sbk_job *job, const sbk_cache_memory *memory)
{
    const uint64_t workers = (uint64_t)(job->writers + job->readers) * job->partition_count;
    const uint64_t in_flight = 2 * (uint64_t)job->depth * cost_of(memory, job->max_size);
    if (!job->writes)
        return memory->connection ? workers * (memory->connection + in_flight) : 0;
    return memory->limit / 8 + workers * (memory->connection + in_flight);
}

static bool has_room(const sbk_job *job, const sbk_cache_memory *memory)
{
    return !memory->evicts || memory->free >= reserve_of(job, memory);
}

static sbk_status read_memory(sbk_session *session, sbk_cache_memory *memory)
{
    *memory = (sbk_cache_memory){0};
    return cache_of(session)->backend->read_memory(session, memory);
}

/* A connection that is being made or closed may pass for a stranger's, which does no harm. */
static sbk_strangers strangers_of(const sbk_cache *self, const sbk_cache_memory *memory)
{
    const uint64_t made = self->connections, ended = self->disconnections;
    return (sbk_strangers){memory->clients - (made - ended), memory->accepted - made};
}

static sbk_status survey(sbk_session *session)
{
    sbk_cache *const self = cache_of(session);
    const sbk_job *const job = self->store.job;
    const sbk_cache_memory *const memory = &self->memory;
    if (read_memory(session, &self->memory) == SBK_FAILED)
        return SBK_FAILED;
    self->strangers = strangers_of(self, memory);
    self->unsearched = memory->limit; /* The first search is due as soon as the room runs out. */
    if (job->overwrite || job->cleanup_only || (!job->writes && has_room(job, memory)))
        return SBK_OK;
    if (!memory->known)
        return sbk_session_fail(session, "eviction",
                                "the server does not tell whether writes would make it evict "
                                "others' data; let SBK read its statistics, " REMEDY);
    if (memory->evicts && self->backend->find_others(session, false, &self->guarded) == SBK_FAILED)
        return SBK_FAILED;
    if (!self->guarded || (has_room(job, memory) && !memory->full))
        return SBK_OK;
    return sbk_session_fail(session, "eviction",
                            "the run could make the server evict others' data: %s is free and it "
                            "needs %s; make room, " REMEDY,
                            sbk_show_size(memory->full ? 0 : (double)memory->free).text,
                            sbk_show_size((double)reserve_of(job, memory)).text);
}

/* It comes before the claim, since even a lease can evict something. */
static int survey_once(sbk_cache *self, sbk_error *error)
{
    if (self->surveyed)
        return 0;
    self->surveyed = true;
    return sbk_store_administer(&self->store, survey, self->store.job->host->stopping, error);
}

bool sbk_cache_avoids_leases(const sbk_cache *cache)
{
    return cache->memory.full && !cache->store.job->writes;
}

sbk_status sbk_cache_check_count(sbk_session *session, bool replaces)
{
    const sbk_cache *const self = cache_of(session);
    const sbk_job *const job = self->store.job;
    if (!self->guarded || job->reads || job->access != SBK_SEQUENTIAL || job->bytes)
        return SBK_OK;
    const uint64_t count =
        job->keys ? SBK_MIN(job->keys, job->cluster_records) : job->cluster_records;
    const double needed = (double)count * (double)job->min_size;
    const uint64_t room =
        (replaces ? self->memory.limit : self->memory.free) - reserve_of(job, &self->memory);
    if (needed <= (double)room)
        return SBK_OK;
    return sbk_session_fail(session, "eviction",
                            "writing %s would make the server evict others' data, as it has room "
                            "for %s at most; write less, " REMEDY,
                            sbk_show_size(needed).text, sbk_show_size((double)room).text);
}

/* The connection may have been idle for longer than the server allows, so it gets two tries. */
static bool read_gauge(sbk_cache *self, sbk_cache_memory *memory)
{
    sbk_session *const gauge = self->gauge;
    bool read = false;
    for (int tries = 0; tries < 2 && !read && !self->stalled; tries++) {
        gauge->progressed_ns = sbk_monotonic_ns();
        read = sbk_session_revive(gauge) == SBK_OK && read_memory(gauge, memory) == SBK_OK &&
               memory->known;
        if (!read && strcmp(gauge->cause, "timeout") == 0)
            self->stalled = true;
    }
    return read;
}

/* Returns whether keys that are not SBK's have arrived in a cache that had none. */
static bool search_again(sbk_cache *self, const sbk_cache_memory *memory)
{
    const sbk_job *const job = self->store.job;
    const sbk_strangers strangers = strangers_of(self, memory);
    if (self->unsearched < memory->limit / 8 / job->partition_count ||
        (self->strangers.clients == 0 && self->strangers.accepted == strangers.accepted))
        return false;
    bool found = false;
    job->host->count("searches for foreign keys", 1);
    if (self->backend->find_others(self->gauge, true, &found) == SBK_FAILED)
        return false;
    self->strangers = strangers;
    self->unsearched = 0;
    return found;
}

/* Whether a writer that has spent this much may have another allowance. */
static bool may_go_on(sbk_cache *self, uint64_t spent)
{
    const sbk_job *const job = self->store.job;
    sbk_cache_memory memory;
    if (self->guarded)
        return read_gauge(self, &memory) && has_room(job, &memory);
    /* The survey stands for the first reading. A server that fails will fail the write too. */
    if (spent == 0)
        return true;
    self->stalled = false;
    self->unsearched += spent;
    if (!self->intruded && read_gauge(self, &memory) && !has_room(job, &memory))
        self->intruded = search_again(self, &memory);
    return !self->intruded;
}

void sbk_cache_charge(sbk_session *session, sbk_allowance *allowance, const sbk_request *request)
{
    sbk_cache *const self = cache_of(session);
    if (request->op != SBK_STORE_WRITE || allowance->refused)
        return;
    const sbk_job *const job = self->store.job;
    const uint64_t cost = cost_of(&self->memory, request->size);
    if (allowance->spent + cost > allowance->granted || self->intruded) {
        pthread_mutex_lock(&self->lock);
        allowance->refused = !may_go_on(self, allowance->spent);
        pthread_mutex_unlock(&self->lock);
        allowance->granted = self->memory.limit / 16 / job->writers / job->partition_count;
        allowance->spent = 0;
    }
    allowance->spent += cost;
}

sbk_status sbk_cache_refuse(sbk_session *session)
{
    return sbk_session_fail(session, "eviction",
                            "more writes could make the server evict others' data; bound the run "
                            "with -records or -keys, " REMEDY);
}

sbk_status sbk_cache_check_deadline(sbk_session *session)
{
    if (session->progressed_ns == 0)
        return SBK_OK;
    if (sbk_session_abandoned(session))
        return sbk_session_lose(session, "cancelled", "the wait for an answer was cancelled");
    if (sbk_session_overdue(session))
        return sbk_session_stalled(session);
    if (!session->host->stopping() ||
        sbk_monotonic_ns() - session->progressed_ns < STALL_AFTER_STOP_NS)
        return SBK_OK;
    return sbk_session_lose(session, "timeout", "nothing got done for %g s, and the run has ended",
                            sbk_seconds(STALL_AFTER_STOP_NS));
}

void sbk_cache_note_connection(const sbk_session *session)
{
    cache_of(session)->connections++;
}

void sbk_cache_note_disconnection(const sbk_session *session)
{
    cache_of(session)->disconnections++;
    /* Close must not wait once more for a server that has stalled. */
    if (session->lost && session->writes && strcmp(session->cause, "timeout") == 0 &&
        !cache_of(session)->guarded)
        cache_of(session)->stalled = true;
}

int sbk_cache_prepare(void *store, sbk_error *error)
{
    return survey_once(store, error) == 0 ? sbk_store_prepare(store, error) : -1;
}

int sbk_cache_open(void *store, sbk_target *target, sbk_error *error)
{
    sbk_cache *const self = store;
    const sbk_job *const job = self->store.job;
    if (survey_once(self, error) != 0 || sbk_store_open(store, target, error) != 0)
        return -1;
    if (job->writes && self->memory.evicts) {
        pthread_mutex_init(&self->lock, NULL);
        self->gauge = sbk_session_new(&self->store, job->host->cancelled);
    }
    target->skips_identify = !self->gauge || job->overwrite;
    return 0;
}

int sbk_cache_cleanup(void *store, sbk_error *error)
{
    return survey_once(store, error) == 0 ? sbk_store_cleanup(store, error) : -1;
}

static void report_evictions(sbk_cache *self)
{
    const sbk_host *const host = self->store.job->host;
    sbk_cache_memory memory;
    if (!host->cancelled() && read_gauge(self, &memory) &&
        memory.evictions > self->memory.evictions)
        host->finding("evictions",
                      "the server evicted %" PRIu64 " items during the run, so it has not kept all "
                      "that was written; write less, or raise its memory limit",
                      memory.evictions - self->memory.evictions);
}

int sbk_cache_close(void *store, sbk_error *error)
{
    sbk_cache *const self = store;
    if (self->gauge) {
        report_evictions(self);
        sbk_store_close_worker(self->gauge, error);
        pthread_mutex_destroy(&self->lock);
    }
    return sbk_store_close(store, error);
}
