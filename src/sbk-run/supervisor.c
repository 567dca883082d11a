#include "sbk-run/supervisor.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/collector.h"
#include "sbk-run/journal.h"
#include "sbk-run/patience.h"
#include "sbk-run/progress.h"
#include "sbk-run/sampler/sampler.h"
#include "sbk-run/sampler/stalls.h"
#include "sbk-run/timer.h"
#include "sbk-run/worker/loop.h"

#define LOOK_NS SBK_PULSE_NS
#define DRAIN_LOOK_NS (2 * SBK_MILLISECOND)
/* How long cancelled calls get to return. */
#define GRACE_NS SBK_SECOND
/* Early in a run, a few failures are a large share. */
#define FEWEST_TO_JUDGE 100

typedef struct supervisor {
    sbk_run *run;
    uint64_t now_ns;
    uint32_t loading[SBK_GROUPS];
    sbk_phase next_phase;
    uint64_t phase_ns[SBK_PHASE_DRAIN + 1]; /* when each is due */
    bool catching_up;                       /* the writers are done, and their readers are not */
    bool ending;
    sbk_quiet quiet;
} supervisor;

static uint64_t sum_messages(const sbk_group *group)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < group->plan->workers; i++)
        sum += sbk_gauge_get(&group->workers[i].recorder.messages);
    return sum;
}

uint64_t sbk_messages_expected(const sbk_run *run)
{
    const sbk_job *job = &run->plan.job;
    const uint64_t nodes = sbk_plan_nodes(&run->plan);
    return sum_messages(&run->groups[SBK_WRITERS]) *
           (run->plan.can.fanout ? job->readers * nodes : 1);
}

uint64_t sbk_messages_arrived(const sbk_run *run)
{
    return sum_messages(&run->groups[SBK_READERS]);
}

void sbk_check_error_share(sbk_run *run, const sbk_counts *tally, uint64_t fewest)
{
    const uint64_t completed = tally->completed;
    const uint64_t failures = tally->errors + (run->plan.options.allow_misses ? 0 : tally->misses);
    const double allowed = (double)SBK_MAX(completed, fewest) * run->plan.max_error_percent / 100;
    if (run->plan.max_errors == SBK_UNLIMITED && (double)failures > allowed)
        sbk_run_fail(run, "max-errors",
                     "%" PRIu64 " of %" PRIu64 " operations failed, more than -max-errors %s",
                     failures, completed, run->plan.options.max_errors);
}

static void plan_phases(supervisor *state)
{
    const sbk_run *run = state->run;
    const sbk_group *first = sbk_run_first_group(run);
    uint64_t full_ns = run->measure_ns;
    for (uint32_t i = 0; i < run->worker_count; i++)
        full_ns = SBK_MAX(full_ns, run->workers[i].start_ns);
    state->next_phase = run->plan.options.warmup_ns > 0 ? SBK_PHASE_WARMUP : SBK_PHASE_MEASURE;
    state->phase_ns[SBK_PHASE_WARMUP] = run->origin_ns + run->plan.options.start_delay_ns;
    state->phase_ns[SBK_PHASE_MEASURE] = run->measure_ns;
    state->phase_ns[SBK_PHASE_FULL_LOAD] = full_ns;
    state->phase_ns[SBK_PHASE_DRAIN] = atomic_load(&first->deadline_ns);
}

static void mark_phases(supervisor *state)
{
    if (state->next_phase > SBK_PHASE_DRAIN)
        return;
    const uint32_t loading = state->loading[SBK_WRITERS] + state->loading[SBK_READERS];
    const bool draining =
        loading < state->run->worker_count || state->now_ns >= state->phase_ns[SBK_PHASE_DRAIN];
    if (draining) {
        state->next_phase = SBK_PHASE_DRAIN;
        state->phase_ns[SBK_PHASE_DRAIN] = 0;
    }
    while (state->next_phase <= SBK_PHASE_DRAIN &&
           state->now_ns >= state->phase_ns[state->next_phase])
        sbk_collector_phase(state->next_phase++);
}

/* Returns false once no worker is loading. */
static bool look(supervisor *state)
{
    sbk_run *run = state->run;
    sbk_sampler_pulse();
    uint64_t wait_ns = state->catching_up ? DRAIN_LOOK_NS : LOOK_NS;
    for (sbk_phase phase = state->next_phase; phase <= SBK_PHASE_DRAIN; phase++)
        wait_ns = SBK_MIN(wait_ns,
                          state->phase_ns[phase] - SBK_MIN(state->phase_ns[phase], state->now_ns));
    pthread_mutex_lock(&run->lock);
    if (state->loading[SBK_WRITERS] == run->groups[SBK_WRITERS].loading &&
        state->loading[SBK_READERS] == run->groups[SBK_READERS].loading)
        sbk_cond_wait_ns(&run->changed, &run->lock, wait_ns);
    for (size_t i = 0; i < SBK_GROUPS; i++)
        state->loading[i] = run->groups[i].loading;
    pthread_mutex_unlock(&run->lock);
    state->now_ns = sbk_now();
    return state->loading[SBK_WRITERS] + state->loading[SBK_READERS] > 0;
}

static void end_readers(supervisor *state, uint64_t deadline_ns)
{
    pthread_mutex_lock(&state->run->lock);
    sbk_run_set_deadline(&state->run->groups[SBK_READERS], deadline_ns);
    pthread_mutex_unlock(&state->run->lock);
}

/* Readers of keys and offsets know when they have read everything; those of messages do not. */
static void let_readers_catch_up(supervisor *state)
{
    sbk_run *run = state->run;
    const uint64_t bound_ns = run->plan.options.drain_ns;
    const bool counted = sbk_limits_count(run->groups[SBK_WRITERS].limits);
    if (!state->catching_up) {
        state->catching_up = true;
        state->quiet = (sbk_quiet){0};
        if (!counted)
            end_readers(state, state->now_ns + bound_ns);
    }
    if (run->plan.can.addressing != SBK_MESSAGES)
        return;
    const bool alone = sbk_plan_nodes(&run->plan) == 1;
    if ((alone && sbk_messages_arrived(run) >= sbk_messages_expected(run)) ||
        state->quiet.for_ns > bound_ns)
        end_readers(state, state->now_ns);
}

static bool is_ending(const supervisor *state)
{
    for (size_t i = 0; i < SBK_GROUPS; i++)
        if (state->loading[i] > 0 &&
            state->now_ns >= atomic_load(&state->run->groups[i].deadline_ns))
            return true;
    return false;
}

static uint64_t pending_of(const sbk_worker *worker)
{
    sbk_gauges gauges[SBK_DIRECTIONS] = {0};
    sbk_worker_add_pending(worker, gauges);
    return gauges[SBK_ROLE_WRITE].pending + gauges[SBK_ROLE_READ].pending;
}

static void cancel_stragglers(sbk_run *run)
{
    uint64_t pending = 0;
    for (uint32_t i = 0; i < run->worker_count; i++)
        pending += pending_of(&run->workers[i]);
    char *text =
        sbk_format("cancelled %" PRIu64 " unfinished operation%s after %s without progress",
                   SBK_MAX(pending, 1), pending > 1 ? "s" : "",
                   sbk_show_duration((double)run->plan.options.drain_ns).text);
    sbk_journal_count("unfinished", pending);
    sbk_journal_failure("unfinished", text);
    free(text);
    sbk_run_cancel(run);
}

/* Whether the worker asks nothing of the storage: it is done, or its time has yet to come. */
static bool is_resting(const sbk_worker *worker, uint64_t now_ns)
{
    const int state = atomic_load(&worker->state);
    if (state != SBK_WORKER_LOADING)
        return state != SBK_WORKER_FLUSHING;
    return worker->group->paced && !worker->source->quota.pool &&
           sbk_gauge_get(&worker->pacer.due_ns) > now_ns && pending_of(worker) == 0;
}

/* Readers that follow have nothing to do while the writers rest. */
static bool load_is_resting(const supervisor *state)
{
    const sbk_run *run = state->run;
    const bool led = run->follows && !state->catching_up;
    for (uint32_t i = 0; i < (led ? run->plan.job.writers : run->worker_count); i++)
        if (!is_resting(&run->workers[i], state->now_ns))
            return false;
    return true;
}

static void check_idleness(supervisor *state)
{
    sbk_run *run = state->run;
    const sbk_plan *plan = &run->plan;
    if (load_is_resting(state))
        state->quiet.for_ns = 0;
    const bool counted = sbk_limits_count(sbk_run_first_group(run)->limits);
    if ((!counted && !plan->job.once) || state->quiet.for_ns <= plan->options.idle_timeout_ns)
        return;
    char *text = sbk_format("nothing completed for %s (-idletimeoutseconds)",
                            sbk_show_duration((double)plan->options.idle_timeout_ns).text);
    sbk_journal_failure("idle-timeout", text);
    free(text);
    sbk_run_stop(run, SBK_REASON_IDLE_TIMEOUT);
    sbk_run_cancel(run);
}

/* Returns false when it is time to abandon the workers that are left. */
static bool check_progress(supervisor *state, uint64_t *cancelled_ns)
{
    sbk_run *run = state->run;
    if (!state->ending && is_ending(state)) {
        state->ending = true;
        state->quiet = (sbk_quiet){0};
    }
    sbk_quiet_update(&state->quiet, run, !atomic_load(&run->stopping));
    if (atomic_load(&run->cancelled)) {
        *cancelled_ns = SBK_MIN(*cancelled_ns, state->now_ns);
        return state->now_ns - *cancelled_ns < GRACE_NS || state->quiet.for_ns < GRACE_NS;
    }
    if (!is_ending(state)) {
        state->ending = false;
        check_idleness(state);
    } else if (state->quiet.for_ns > run->plan.options.drain_ns) {
        cancel_stragglers(run);
    }
    return true;
}

static void show_progress(const sbk_run *run, const sbk_counts *tally)
{
    const sbk_limits limits = sbk_run_first_group(run)->limits;
    const uint64_t groups = run->plan.job.mixed ? 2 : 1;
    if (limits.records != SBK_UNLIMITED)
        sbk_progress_set("running", tally->attempted[0] + tally->attempted[1],
                         limits.records * groups);
    else if (limits.bytes != SBK_UNLIMITED)
        sbk_progress_set("running", tally->succeeded[0].bytes + tally->succeeded[1].bytes,
                         limits.bytes * groups);
    sbk_progress_show();
}

void sbk_supervise(sbk_run *run)
{
    supervisor state = {.run = run, .loading = {run->plan.job.writers, run->plan.job.readers}};
    uint64_t cancelled_ns = SBK_UNLIMITED;
    state.now_ns = sbk_now();
    plan_phases(&state);
    while (look(&state)) {
        mark_phases(&state);
        if (run->follows && state.loading[SBK_WRITERS] == 0)
            let_readers_catch_up(&state);
        if (!check_progress(&state, &cancelled_ns)) {
            run->abandoned = true;
            for (uint32_t i = 0; i < run->worker_count; i++)
                sbk_loop_take_over(&run->workers[i]);
            break;
        }
        const sbk_counts tally = sbk_collector_tally(false);
        sbk_check_error_share(run, &tally, FEWEST_TO_JUDGE);
        show_progress(run, &tally);
    }
    mark_phases(&state);
    sbk_progress_end();
}
