/*
 * The two loops: one for drivers that block, and one that keeps many operations in flight.
 *
 * This is the hot path. An operation that succeeds as it was described costs a call to its source,
 * two readings of the clock around the driver's call, and a few bytes in the worker's own ring. It
 * takes no lock, allocates nothing and makes no system call. Everything else goes through
 * sbk_request_complete.
 */
#include "sbk-run/worker/loop.h"

#include "sbk-run/timer.h"
#include "sbk-run/worker/request.h"

/* A worker that slept for a time before the deadline may wake this long after it, and still go. */
#define LATE_WAKE_NS (100 * SBK_MILLISECOND)
/* The longest wait in reap, so that the end of the run is noticed. */
#define LONGEST_REAP_NS (50 * SBK_MILLISECOND)
/* A worker that has requests in flight cannot also wait for its source. */
#define SOURCE_POLL_NS (100 * SBK_MICROSECOND)

/* Returns false if the deadline comes first. */
static bool wait_until(sbk_worker *worker, uint64_t time_ns)
{
    for (bool slept = false;; slept = true) {
        const uint64_t now = sbk_timer_before(sbk_the_timer),
                       deadline = sbk_quota_deadline(&worker->source->quota);
        if (now >= deadline)
            return slept && time_ns < deadline && now - deadline < LATE_WAKE_NS;
        if (now >= time_ns)
            return true;
        sbk_nap_until(&worker->nap, SBK_MIN(time_ns, deadline));
    }
}

/* Waits until the next operation is due. Returns false if none may start any more. */
static bool await_turn(sbk_worker *worker)
{
    return !worker->source->ran_dry && !sbk_quota_is_spent(&worker->source->quota) &&
           wait_until(worker, worker->pacer.schedule.due_ns);
}

/*
 * The steps that a worker's operations need. They are settled at the start. The blocking loop is
 * compiled once more for each of the usual combinations, without the tests for them.
 */
enum step {
    PACES = 1 << 0,
    CHOOSES = 1 << 1, /* not all operations are alike */
    HANDLES = 1 << 2  /* some have a payload, a name, data to account for, or a follow-up */
};

static unsigned steps_of(const sbk_worker *worker)
{
    bool handles = worker->prepares;
    for (uint32_t i = 0; i < worker->group->plan->op_count; i++)
        handles |= worker->source->kinds[i].followed_up || worker->source->kinds[i].read;
    return (worker->group->paced ? PACES : 0U) | (worker->source->next ? CHOOSES : 0U) |
           (handles ? HANDLES : 0U);
}

SBK_HOT sbk_supply take_next(sbk_worker *worker, sbk_slot *slot, unsigned steps)
{
    sbk_source *source = worker->source;
    const sbk_supply supply =
        steps & CHOOSES ? source->next(source, slot) : sbk_source_claim_one(source);
    if (SBK_UNLIKELY(supply != SBK_SUPPLIED))
        return supply;
    sbk_slot_set_busy(slot, true);
    if (steps & PACES)
        sbk_pacer_issue(&worker->pacer, slot);
    if ((steps & HANDLES) && worker->prepares)
        sbk_request_prepare(worker, slot);
    return SBK_SUPPLIED;
}

/* Returns false if the request needs sbk_request_complete. */
SBK_HOT bool complete_plainly(sbk_worker *worker, sbk_slot *slot, uint64_t start_ns,
                              uint64_t end_ns, unsigned steps)
{
    const sbk_kind *kind = slot->kind;
    /* A move to another CPU can set the counter back by a hair. */
    if (((steps & HANDLES) && kind->followed_up) ||
        SBK_UNLIKELY(!sbk_request_is_plain(&slot->request)) || SBK_UNLIKELY(end_ns < start_ns))
        return false;
    worker->until_sync -= kind->writes;
    sbk_record_plain(&worker->recorder, slot, kind, start_ns, end_ns);
    if ((steps & HANDLES) && kind->read)
        sbk_record_place_read(&worker->recorder, slot);
    sbk_slot_set_busy(slot, false);
    return true;
}

/* Makes the worker's writes durable. A sync that nobody asked for is no operation. */
static void sync_writes(sbk_worker *worker, bool asked)
{
    static const sbk_kind kind = {.op = SBK_OP_SYNC, .flags = SBK_OP_WRITE, .role = SBK_ROLE_SYNC};
    sbk_run *run = worker->run;
    sbk_slot *slot = &worker->slots[worker->depth];
    slot->kind = &kind;
    slot->request = (sbk_request){sizeof(sbk_request), SBK_OP_SYNC, .records = 1};
    worker->until_sync = worker->sync_every;
    slot->start_ns = sbk_timer_before(sbk_the_timer);
    if (worker->group->paced)
        sbk_pacer_enter_driver(&worker->pacer);
    run->driver.hooks.sync(worker->context, &slot->request);
    const uint64_t end_ns = sbk_now();
    if (worker->group->paced)
        sbk_pacer_leave_driver(&worker->pacer);
    const bool succeeded = slot->request.status == SBK_OK;
    if (asked && (succeeded || !sbk_run_is_cancelled(run)))
        sbk_record_outcome(&worker->recorder, slot, end_ns, 0);
    else if (!asked && !succeeded)
        sbk_run_fail(run, slot->cause, "the closing flush failed: %s",
                     slot->message ? slot->message->text : "no cause given");
    sbk_record_transaction(&worker->recorder, succeeded);
    sbk_request_publish(worker);
}

SBK_HOT void loop_blocking(sbk_worker *worker, unsigned steps)
{
    const bool paced = steps & PACES;
    const sbk_timer timer = sbk_the_timer;
    void (*const execute)(void *, sbk_request *) = worker->run->driver.hooks.execute;
    const _Atomic uint64_t *const deadline_ns = worker->source->quota.deadline_ns;
    sbk_slot *const slot = worker->slots;
    /* The last completion is recent enough to save a reading of the clock. */
    uint64_t now_ns = sbk_now();
    while (paced ? await_turn(worker)
                 : now_ns < atomic_load_explicit(deadline_ns, memory_order_relaxed)) {
        const sbk_supply supply = take_next(worker, slot, steps);
        if (SBK_UNLIKELY(supply != SBK_SUPPLIED)) {
            if (supply == SBK_NONE_LEFT)
                return;
            worker->source->wait(worker->source);
            now_ns = sbk_now();
            continue;
        }
        for (;;) {
            const uint64_t start_ns = sbk_timer_before(timer);
            if (paced)
                sbk_pacer_enter_driver(&worker->pacer);
            execute(worker->context, &slot->request);
            now_ns = sbk_timer_after(timer);
            if (paced)
                sbk_pacer_leave_driver(&worker->pacer);
            if (complete_plainly(worker, slot, start_ns, now_ns, steps))
                break;
            slot->start_ns = start_ns;
            if (!sbk_request_complete(worker, slot, now_ns))
                continue;
            sbk_request_publish(worker);
            if (worker->source->ran_dry)
                return;
            break;
        }
        if (SBK_UNLIKELY(worker->until_sync == 0)) {
            sync_writes(worker, true);
            now_ns = sbk_now();
        }
    }
}

static void choose_blocking_loop(sbk_worker *worker)
{
    const unsigned steps = steps_of(worker);
    if (steps == 0)
        loop_blocking(worker, 0);
    else if (steps == CHOOSES)
        loop_blocking(worker, CHOOSES);
    else if (steps == (CHOOSES | HANDLES))
        loop_blocking(worker, CHOOSES | HANDLES);
    else
        loop_blocking(worker, steps);
}

typedef struct flight {
    sbk_worker *worker;
    const sbk_driver *driver;
    unsigned steps;
    sbk_slot **idle, **ready; /* ready: made, and about to be submitted */
    sbk_request **done;
    uint32_t idle_count, ready_count, flying;
    uint64_t writes;   /* that are ready or flying */
    bool has_turn;     /* it has just waited for one, which stands even if it woke late */
    sbk_supply supply; /* the source's last answer */
} flight;

/* A sync waits until nothing is in flight. */
static bool has_room(const flight *state)
{
    return state->idle_count > 0 && state->writes < state->worker->until_sync;
}

/* All payloads are made before any clock is read, so that no request's latency holds another's. */
static void make_requests(flight *state)
{
    sbk_worker *worker = state->worker;
    const uint64_t *due_ns = &worker->pacer.schedule.due_ns;
    const uint64_t deadline_ns = sbk_quota_deadline(&worker->source->quota);
    uint64_t now_ns = sbk_timer_before(sbk_the_timer);
    if (state->has_turn && now_ns >= deadline_ns)
        now_ns = *due_ns;
    state->has_turn = false;
    state->supply = now_ns < deadline_ns && !worker->source->ran_dry ? SBK_SUPPLIED : SBK_NONE_LEFT;
    while (state->supply == SBK_SUPPLIED && has_room(state) && *due_ns <= now_ns) {
        sbk_slot *slot = state->idle[state->idle_count - 1];
        state->supply = take_next(worker, slot, state->steps);
        if (state->supply == SBK_SUPPLIED) {
            state->idle_count--;
            state->ready[state->ready_count++] = slot;
            state->writes += slot->kind->writes;
        }
    }
}

/* Waits no longer than until there is another request to submit. */
static uint64_t reap_timeout(const flight *state)
{
    if (state->supply == SBK_NONE_LEFT || !has_room(state))
        return LONGEST_REAP_NS;
    if (state->supply == SBK_NOT_YET)
        return SOURCE_POLL_NS;
    const uint64_t wake_ns = sbk_now() + sbk_nap_margin();
    return SBK_MIN(sbk_time_between(wake_ns, state->worker->pacer.schedule.due_ns),
                   LONGEST_REAP_NS);
}

static void submit_and_reap(flight *state)
{
    const sbk_timer timer = sbk_the_timer;
    sbk_worker *worker = state->worker;
    const uint64_t timeout_ns = reap_timeout(state);
    if (state->steps & PACES)
        sbk_pacer_enter_driver(&worker->pacer);
    for (uint32_t i = 0; i < state->ready_count; i++) {
        state->ready[i]->start_ns = sbk_timer_before(timer);
        state->driver->submit(worker->context, &state->ready[i]->request);
    }
    const uint32_t count = state->driver->reap(worker->context, state->done, timeout_ns);
    const uint64_t end_ns = sbk_timer_after(timer);
    if (state->steps & PACES)
        sbk_pacer_leave_driver(&worker->pacer);

    state->flying += state->ready_count - count;
    state->ready_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sbk_slot *slot = sbk_slot_of(state->done[i]);
        if (complete_plainly(worker, slot, slot->start_ns, end_ns, state->steps) ||
            sbk_request_complete(worker, slot, end_ns)) {
            state->idle[state->idle_count++] = slot;
            state->writes -= slot->kind->writes;
        } else {
            state->ready[state->ready_count++] = slot;
        }
    }
    if (count > 0)
        sbk_request_publish(worker);
}

/* With nothing in flight. Returns false when the worker is done. */
static bool wait_for_work(flight *state)
{
    sbk_worker *worker = state->worker;
    if (worker->until_sync == 0)
        sync_writes(worker, true);
    if (state->supply == SBK_NOT_YET)
        worker->source->wait(worker->source);
    if (state->supply == SBK_NONE_LEFT || !await_turn(worker))
        return false;
    state->has_turn = state->steps & PACES;
    return true;
}

static void loop_async(sbk_worker *worker)
{
    flight state = {worker, &worker->run->driver.hooks, steps_of(worker)};
    state.idle = sbk_alloc(worker->depth, sizeof(sbk_slot *));
    state.ready = sbk_alloc(worker->depth, sizeof(sbk_slot *));
    state.done = sbk_alloc(worker->run->plan.can.depth, sizeof(sbk_request *));
    for (uint32_t i = worker->depth; i-- > 0;)
        state.idle[state.idle_count++] = &worker->slots[i];

    while (!sbk_run_is_cancelled(worker->run)) {
        make_requests(&state);
        if (state.flying + state.ready_count > 0)
            submit_and_reap(&state);
        else if (!wait_for_work(&state))
            break;
    }
    free(state.idle);
    free(state.ready);
    free(state.done);
}

/* What was cut off or never started must show in the response times, or a late stall would hide. */
static void account_for_the_rest(sbk_worker *worker)
{
    for (const sbk_slot *slot = worker->slots; slot < worker->slots + worker->depth; slot++)
        if (sbk_slot_is_busy(slot))
            sbk_record_overdue(&worker->recorder, slot->kind, 1, slot->due_ns, sbk_now());
    if (!worker->source->ran_dry)
        sbk_pacer_record_overdue(&worker->pacer, worker->source, &worker->recorder,
                                 worker->info.number, atomic_load(&worker->group->until_ns));
}

void sbk_loop_run(sbk_worker *worker)
{
    const sbk_plan *plan = &worker->run->plan;
    const sbk_driver *driver = &worker->run->driver.hooks;
    const bool paced = worker->group->paced;
    if (paced) {
        const sbk_seat seat = {worker->info.cluster_number,
                               (uint64_t)worker->group->plan->workers * plan->job.partition_count};
        sbk_pacer_start(&worker->pacer, &plan->pace, &seat, worker->start_ns, ~worker->stamp);
    }
    if (!wait_until(worker, worker->start_ns))
        return;
    sbk_gauge_set(&worker->began, 1);
    atomic_store(&worker->state, SBK_WORKER_LOADING);
    if (driver->submit && (plan->can.async || !driver->execute))
        loop_async(worker);
    else
        choose_blocking_loop(worker);
    if (paced)
        account_for_the_rest(worker);
    atomic_store(&worker->state, SBK_WORKER_FLUSHING);
}

void sbk_loop_take_over(sbk_worker *worker)
{
    if (atomic_load(&worker->state) == SBK_WORKER_LOADING && sbk_pacer_take_over(&worker->pacer))
        account_for_the_rest(worker);
}

/* The time of the closing flush counts toward the write rate. */
void sbk_loop_flush(sbk_worker *worker)
{
    sbk_run *run = worker->run;
    const bool asked = run->plan.job.sync_every > 0;
    const bool flushes = worker->info.writes && (asked || run->target.buffered);
    if (flushes && worker->until_sync < worker->sync_every && run->driver.hooks.sync &&
        !sbk_run_is_cancelled(run))
        sync_writes(worker, asked);
    sbk_record_transaction(&worker->recorder, false);
    if (flushes) {
        pthread_mutex_lock(&run->lock);
        run->flushed_ns = sbk_run_stream_time(run, sbk_now());
        pthread_mutex_unlock(&run->lock);
    }
    atomic_store(&worker->state, SBK_WORKER_FINISHED);
    if (worker->feed)
        sbk_feed_close(worker->feed);
}
