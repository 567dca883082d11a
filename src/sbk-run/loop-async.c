/* Keeps many operations in flight through the driver's submit and reap. */
#include "base/memory.h"
#include "issue.h"
#include "loop.h"

/* The longest wait in reap, so that the end of the run is noticed. */
#define LONGEST_REAP_NS (50 * SBK_MILLISECOND)
/* A reader that has requests in flight cannot also be woken by the writers. */
#define FOLLOW_POLL_NS (100 * SBK_MICROSECOND)

typedef struct flight {
    sbk_worker *worker;
    const sbk_driver *driver;
    sbk_slot **idle, **ready; /* ready: made, and about to be submitted */
    sbk_request **done;
    uint32_t idle_count, ready_count, flying;
    bool has_turn;     /* it has just waited for one, which stands even if it woke late */
    sbk_choice supply; /* the last answer to the request for another operation */
} flight;

static bool is_due(const sbk_worker *worker, uint64_t now_ns)
{
    return !worker->group->paced || worker->schedule.due_ns <= now_ns;
}

static bool has_room(const flight *state)
{
    const sbk_worker *worker = state->worker;
    return state->idle_count > 0 &&
           !sbk_loop_sync_due(worker, sbk_gauge_get(&worker->pending[SBK_ROLE_WRITE]));
}

/* All payloads are made before any clock is read, so that no request's latency holds another's. */
static void make_requests(flight *state)
{
    sbk_worker *worker = state->worker;
    const uint64_t deadline_ns = sbk_worker_deadline(worker);
    uint64_t now_ns = sbk_timer_before(sbk_the_timer);
    if (state->has_turn && now_ns >= deadline_ns)
        now_ns = worker->schedule.due_ns;
    state->has_turn = false;
    state->supply = now_ns < deadline_ns ? SBK_CHOSEN : SBK_NONE_LEFT;
    if (worker->ran_dry)
        state->supply = SBK_NONE_LEFT;
    while (state->supply == SBK_CHOSEN && has_room(state) && is_due(worker, now_ns)) {
        sbk_slot *slot = state->idle[state->idle_count - 1];
        state->supply = sbk_issue_next(worker, slot);
        if (state->supply == SBK_CHOSEN) {
            state->idle_count--;
            state->ready[state->ready_count++] = slot;
        }
    }
}

/* Waits no longer than until there is another request to submit. */
static uint64_t reap_timeout(const flight *state)
{
    const sbk_worker *worker = state->worker;
    if (state->supply == SBK_NONE_LEFT || !has_room(state))
        return LONGEST_REAP_NS;
    if (state->supply == SBK_NOT_YET)
        return FOLLOW_POLL_NS;
    const uint64_t wake_ns = sbk_now() + sbk_nap_margin(), due_ns = worker->schedule.due_ns;
    return due_ns > wake_ns ? SBK_MIN(due_ns - wake_ns, LONGEST_REAP_NS) : 0;
}

static void submit_and_reap(flight *state)
{
    const sbk_timer timer = sbk_the_timer;
    sbk_worker *worker = state->worker;
    const uint64_t timeout_ns = reap_timeout(state);
    for (uint32_t i = 0; i < state->ready_count; i++) {
        state->ready[i]->start_ns = sbk_timer_before(timer);
        sbk_loop_enter_driver(worker);
        state->driver->submit(worker->context, &state->ready[i]->request);
        sbk_loop_leave_driver(worker);
    }
    state->flying += state->ready_count;
    state->ready_count = 0;
    sbk_loop_enter_driver(worker);
    const uint32_t count = state->driver->reap(worker->context, state->done, timeout_ns);
    const uint64_t end_ns = sbk_timer_after(timer);
    sbk_loop_leave_driver(worker);

    state->flying -= count;
    for (uint32_t i = 0; i < count; i++) {
        sbk_slot *slot = sbk_slot_of(state->done[i]);
        if (sbk_loop_finish(worker, slot, end_ns))
            state->idle[state->idle_count++] = slot;
        else
            state->ready[state->ready_count++] = slot;
    }
    if (count > 0)
        sbk_loop_publish(worker);
}

/* With nothing in flight. Returns false when the worker is done. */
static bool wait_for_work(flight *state)
{
    sbk_worker *worker = state->worker;
    if (sbk_loop_sync_due(worker, 0))
        sbk_loop_sync(worker);
    if (state->supply == SBK_NOT_YET)
        sbk_issue_wait(worker);
    if (state->supply == SBK_NONE_LEFT || !sbk_loop_await_turn(worker))
        return false;
    state->has_turn = worker->group->paced;
    return true;
}

void sbk_loop_async(sbk_worker *worker)
{
    flight state = {.worker = worker, .driver = &worker->run->driver.hooks};
    state.idle = sbk_alloc(worker->depth, sizeof(sbk_slot *));
    state.ready = sbk_alloc(worker->depth, sizeof(sbk_slot *));
    state.done = sbk_alloc(worker->run->plan.job.depth, sizeof(sbk_request *));
    for (uint32_t i = worker->depth; i-- > 0;)
        state.idle[state.idle_count++] = &worker->slots[i];

    while (!sbk_worker_cancelled(worker)) {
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
