#include "loop.h"

#include <unistd.h>

#include "base/memory.h"
#include "issue.h"
#include "record.h"

/* After an empty read, a competing consumer leaves its claim to the others for this long. */
#define YIELD_CLAIM_NS (3 * SBK_MILLISECOND)
/* A worker that slept for a time before the deadline may wake this long after it, and still go. */
#define LATE_WAKE_NS (100 * SBK_MILLISECOND)

/* Returns false if the deadline comes first. */
static bool wait_until(sbk_worker *worker, uint64_t time_ns)
{
    for (bool slept = false;; slept = true) {
        const uint64_t now = sbk_timer_before(sbk_the_timer),
                       deadline = sbk_worker_deadline(worker);
        if (now >= deadline)
            return slept && time_ns < deadline && now - deadline < LATE_WAKE_NS;
        if (now >= time_ns)
            return true;
        sbk_nap_until(&worker->nap, SBK_MIN(time_ns, deadline));
    }
}

bool sbk_loop_await_turn(sbk_worker *worker)
{
    if (worker->ran_dry || (!worker->pooled && (worker->records == 0 || worker->bytes == 0)))
        return false;
    /* Without a schedule, the last completion is recent enough to save a reading of the clock. */
    if (!worker->group->paced && worker->ring.last.end_ns != worker->checked_ns) {
        worker->checked_ns = worker->ring.last.end_ns;
        return worker->checked_ns < sbk_worker_deadline(worker);
    }
    return wait_until(worker, worker->schedule.due_ns);
}

void sbk_loop_reclaim_custody(sbk_worker *worker)
{
    if (atomic_exchange(&worker->custody, SBK_IN_ENGINE) != SBK_ABANDONED)
        return;
    for (;;)
        pause();
}

/* Under -mix, it may be this worker's own next operation that fills or drains the queue. */
static bool serves_itself(const sbk_worker *worker)
{
    return worker->run->target.addressing == SBK_MESSAGES && worker->info.writes &&
           worker->info.reads;
}

/* Decides on a request that came back without a result. */
static bool may_try_again(sbk_worker *worker, sbk_slot *slot)
{
    sbk_request *request = &slot->request;
    const bool unfinished = sbk_worker_cancelled(worker);
    const bool idle = request->status == SBK_EMPTY;
    /* A mismatch is followed up even after the end, or the last reads would go unverified. */
    const bool rereading = request->status == SBK_OK;
    const bool yields = (idle && worker->pooled) || serves_itself(worker);
    if (!unfinished && !yields && (rereading || sbk_now() < sbk_worker_deadline(worker))) {
        sbk_request_reset(request);
        return true;
    }
    if (unfinished || !idle)
        sbk_record_unfinished(worker, slot);
    return false;
}

bool sbk_loop_finish(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns)
{
    const sbk_request *request = &slot->request;
    const sbk_sequel sequel = sbk_record_completion(worker, slot, end_ns);
    if (sequel == SBK_TRY_AGAIN && may_try_again(worker, slot))
        return false;
    const bool succeeded = sequel == SBK_RECORDED && request->status == SBK_OK;
    sbk_issue_release(worker, slot, succeeded ? request->records : sequel == SBK_RECORDED);
    worker->unsynced += succeeded && (slot->flags & SBK_OP_WRITE);
    worker->ran_dry |= sequel == SBK_NO_MORE;
    worker->exhausted |= sequel == SBK_NO_MORE && (slot->flags & SBK_OP_WRITE);
    if (request->status == SBK_EMPTY && worker->pooled &&
        sbk_gauge_get(&worker->pending[SBK_ROLE_READ]) == 0)
        sbk_nap_for(&worker->nap, YIELD_CLAIM_NS);
    return true;
}

static bool is_followed(const sbk_worker *worker)
{
    const sbk_run *run = worker->run;
    return run->follows && worker->group == &run->groups[SBK_WRITERS] &&
           run->target.addressing != SBK_MESSAGES;
}

void sbk_loop_publish(sbk_worker *worker)
{
    if (is_followed(worker) && !(worker->run->target.transactional && worker->unsynced > 0))
        sbk_follow_publish(worker);
}

static sbk_slot *start_sync(sbk_worker *worker)
{
    sbk_slot *slot = &worker->slots[worker->depth];
    slot->request = (sbk_request){.op = SBK_OP_SYNC, .writer = worker->info.cluster_number};
    slot->flags = SBK_OP_WRITE;
    sbk_request_reset(&slot->request);
    worker->unsynced = 0;
    slot->start_ns = sbk_timer_before(sbk_the_timer);
    return slot;
}

void sbk_loop_sync(sbk_worker *worker)
{
    sbk_loop_enter_driver(worker);
    sbk_slot *slot = start_sync(worker);
    worker->run->driver.hooks.sync(worker->context, &slot->request);
    const uint64_t end_ns = sbk_now();
    sbk_loop_leave_driver(worker);
    sbk_record_completion(worker, slot, end_ns);
    sbk_record_transaction(worker, slot->request.status == SBK_OK ? NULL : "rolled back");
    sbk_loop_publish(worker);
}

void sbk_loop_execute(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_timer timer = sbk_the_timer;
    uint64_t end_ns;
    do {
        slot->start_ns = sbk_timer_before(timer);
        sbk_loop_enter_driver(worker);
        worker->run->driver.hooks.execute(worker->context, &slot->request);
        end_ns = sbk_timer_after(timer);
        sbk_loop_leave_driver(worker);
    } while (!sbk_loop_finish(worker, slot, end_ns));
}

static void loop_blocking(sbk_worker *worker)
{
    const bool plain = sbk_loop_is_plain(worker);
    while (sbk_loop_await_turn(worker)) {
        const sbk_choice choice = sbk_issue_next(worker, worker->slots);
        if (choice == SBK_NONE_LEFT)
            return;
        if (choice == SBK_NOT_YET) {
            sbk_issue_wait(worker);
            continue;
        }
        sbk_loop_execute(worker, worker->slots);
        if (plain)
            sbk_loop_plain(worker);
        sbk_loop_publish(worker);
        if (sbk_loop_sync_due(worker, 0))
            sbk_loop_sync(worker);
    }
}

static void start_schedule(sbk_worker *worker)
{
    const sbk_plan *plan = &worker->run->plan;
    sbk_schedule_start(
        &worker->schedule, &plan->pace, worker->start_ns, worker->info.cluster_number,
        (uint64_t)worker->group->plan->workers * plan->job.partition_count, ~worker->stamp);
    sbk_gauge_set(&worker->due_ns, worker->schedule.due_ns);
}

/* What was cut off or never started must show in the response times, or a late stall would hide. */
static void account_for_the_rest(sbk_worker *worker)
{
    for (const sbk_slot *slot = worker->slots; slot < worker->slots + worker->depth; slot++)
        if (slot->busy)
            sbk_record_unfinished(worker, slot);
    if (worker->group->paced && !worker->ran_dry)
        sbk_record_overdue(worker, atomic_load(&worker->group->until_ns));
}

void sbk_loop_run(sbk_worker *worker)
{
    const sbk_driver *driver = &worker->run->driver.hooks;
    if (worker->group->paced)
        start_schedule(worker);
    if (!wait_until(worker, worker->start_ns))
        return;
    sbk_gauge_set(&worker->began, 1);
    atomic_store(&worker->state, SBK_WORKER_LOADING);
    if (driver->submit && (worker->run->plan.job.async || !driver->execute))
        sbk_loop_async(worker);
    else
        loop_blocking(worker);
    account_for_the_rest(worker);
    atomic_store(&worker->state, SBK_WORKER_FLUSHING);
}

void sbk_loop_take_over(sbk_worker *worker)
{
    int expected = SBK_IN_DRIVER;
    if (atomic_load(&worker->state) == SBK_WORKER_LOADING &&
        atomic_compare_exchange_strong(&worker->custody, &expected, SBK_ABANDONED))
        account_for_the_rest(worker);
}

/* A flush that nobody asked for is no operation, but its time counts toward the write rate. */
static void flush_unasked(sbk_worker *worker)
{
    sbk_run *run = worker->run;
    sbk_slot *slot = start_sync(worker);
    run->driver.hooks.sync(worker->context, &slot->request);
    if (slot->request.status != SBK_OK)
        sbk_run_fail(run, slot->cause, "the closing flush failed: %s",
                     slot->message ? slot->message : "no cause given");
    sbk_record_transaction(worker, slot->request.status == SBK_OK ? NULL : "rolled back");
    sbk_loop_publish(worker);
}

void sbk_loop_flush(sbk_worker *worker)
{
    sbk_run *run = worker->run;
    const bool asked = run->plan.job.sync_every > 0;
    if (worker->unsynced > 0 && run->driver.hooks.sync && (asked || run->target.buffered) &&
        !sbk_worker_cancelled(worker))
        (asked ? sbk_loop_sync : flush_unasked)(worker);
    sbk_record_transaction(worker, "rolled back");
    if (worker->info.writes && (asked || run->target.buffered)) {
        pthread_mutex_lock(&run->lock);
        run->flushed_ns = sbk_run_stream_time(run, sbk_now());
        pthread_mutex_unlock(&run->lock);
    }
    atomic_store(&worker->state, SBK_WORKER_FINISHED);
    if (is_followed(worker))
        sbk_follow_finish(worker);
}
