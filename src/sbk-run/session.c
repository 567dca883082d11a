#include "sbk-run/session.h"

#include "base/memory.h"
#include "sbk-run/collector.h"
#include "sbk-run/command.h"
#include "sbk-run/cpus.h"
#include "sbk-run/dataset.h"
#include "sbk-run/findings.h"
#include "sbk-run/identity.h"
#include "sbk-run/journal.h"
#include "sbk-run/layout.h"
#include "sbk-run/patience.h"
#include "sbk-run/sampler/sampler.h"
#include "sbk-run/start.h"
#include "sbk-run/supervisor.h"
#include "sbk-run/timer.h"
#include "sbk-run/watch.h"
#include "sbk-run/worker/worker.h"

#define STEP(step) (1U << (step))

/* Waits until one of `steps` or Go is ordered, and returns the orders so far. */
static sbk_orders await_orders(sbk_run *run, unsigned steps)
{
    const sbk_orders *orders = &sbk_parent_orders;
    pthread_mutex_lock(&run->lock);
    while (!(orders->steps & steps) && !orders->go && !atomic_load(&run->stopping))
        pthread_cond_wait(&run->changed, &run->lock);
    const sbk_orders so_far = *orders;
    pthread_mutex_unlock(&run->lock);
    return so_far;
}

bool sbk_session_await_options(sbk_run *run, sbk_pairs *options)
{
    await_orders(run, STEP(SBK_STEP_PREPARE) | STEP(SBK_STEP_OPEN));
    if (atomic_load(&run->stopping))
        return false;
    pthread_mutex_lock(&run->lock);
    sbk_pairs_add_all(options, &sbk_parent_orders.options);
    pthread_mutex_unlock(&run->lock);
    return true;
}

static void say_ready(sbk_run *run, sbk_step step)
{
    const sbk_plan *plan = &run->plan;
    const bool cleans = plan->job.cleanup && run->driver.hooks.cleanup && !plan->can.local;
    sbk_journal_answer(SBK_FRAME_READY, &(sbk_ready_frame){step, sbk_target_identity(run), cleans});
    sbk_hub_call(&run->hub);
}

static int prepare(sbk_run *run, sbk_error *error)
{
    if (run->plan.job.cleanup_only)
        return 0;
    return run->driver.hooks.prepare ? run->driver.hooks.prepare(run->store, error) : 0;
}

static int open_target(sbk_run *run, sbk_error *error)
{
    if (run->plan.job.cleanup_only)
        return 0;
    run->target.struct_size = sizeof run->target;
    if (run->driver.hooks.open && run->driver.hooks.open(run->store, &run->target, error) != 0)
        return -1;
    if (run->target.skips_identify)
        run->driver.hooks.identify = NULL;
    sbk_sampler_open(run);
    return 0;
}

static int clean_up(sbk_run *run, sbk_error *error)
{
    return run->driver.hooks.cleanup(run->store, error);
}

static int close_target(sbk_run *run, sbk_error *error)
{
    run->configured = false;
    return run->driver.hooks.close ? run->driver.hooks.close(run->store, error) : 0;
}

static bool set_up(sbk_run *run, sbk_driver_step *step, const char *what)
{
    return !atomic_load(&run->stopping) && sbk_await_step(run, step, SBK_SETUP, what);
}

/* Takes the defaults that the data set supplies, if it has any that are not in force already. */
static bool consult_dataset(sbk_run *run)
{
    sbk_error error;
    sbk_pairs defaults = {0};
    if (!set_up(run, sbk_dataset_load, "open"))
        return false;
    int result = sbk_dataset_defaults(run, &defaults, &error);
    const bool closed = result == 0 && defaults.count > 0 && set_up(run, close_target, "close");
    if (closed && sbk_command_reconfigure(run, &defaults, &error) != 0)
        result = sbk_fail(&error, "with the sizes and layout of the stored data: %s", error.text);
    if (result != 0)
        sbk_run_fail(run, "open", "%s", error.text);
    sbk_pairs_free(&defaults);
    return !atomic_load(&run->stopping);
}

static bool open_workers(sbk_run *run)
{
    sbk_error error;
    if (run->plan.job.cleanup_only)
        return !atomic_load(&run->stopping);
    if (!set_up(run, sbk_layout_survey, "open") || atomic_load(&run->stopping))
        return false;
    sbk_workers_start(run);
    if (!sbk_await_zero(run, &run->opening, SBK_SETUP, "opening the workers") ||
        atomic_load(&run->stopping))
        return false;
    if (sbk_layout_assign(run, &error) == 0)
        return true;
    sbk_run_fail(run, "open", "%s", error.text);
    return false;
}

static void load(sbk_run *run)
{
    const uint64_t cpu_ns = sbk_cpus_used_ns();
    sbk_supervise(run);
    const uint64_t end_ns = sbk_run_stream_time(run, sbk_now());
    const uint64_t span_ns = end_ns - SBK_MIN(end_ns, run->plan.options.start_delay_ns);
    sbk_usage usage = {SBK_MAX(span_ns, 1), sbk_cpus_used_ns() - cpu_ns};
    const sbk_counts tally = sbk_collector_tally(true);
    usage.hindered = sbk_sampler_end_load(&tally);
    sbk_check_error_share(run, &tally, 0);
    const sbk_reason reason = sbk_findings_raise(run, &usage);
    pthread_mutex_lock(&run->lock);
    run->reason = SBK_MAX(run->reason, reason);
    run->shortfall = sbk_findings_shortfall(run, run->reason);
    run->stopped_ns = SBK_MIN(run->stopped_ns, sbk_now());
    run->tally = tally;
    run->loaded = true;
    pthread_mutex_unlock(&run->lock);
}

/* Says that the load is over, and waits until other nodes can no longer be using the data. */
static void await_other_nodes(sbk_run *run, sbk_step done, sbk_step awaited)
{
    say_ready(run, done);
    pthread_mutex_lock(&run->lock);
    while (!(sbk_parent_orders.steps & STEP(awaited)) && !sbk_parent_orders.gone)
        pthread_cond_wait(&run->changed, &run->lock);
    pthread_mutex_unlock(&run->lock);
}

static void tear_down(sbk_run *run, bool leads, bool conducted)
{
    const sbk_driver *driver = &run->driver.hooks;
    const bool closed =
        !run->abandoned && sbk_await_zero(run, &run->alive, SBK_TEARDOWN, "closing the workers");
    sbk_sampler_stop();
    if (!closed)
        return;
    sbk_workers_join(run);
    pthread_mutex_lock(&run->lock);
    run->loaded |= run->plan.job.cleanup_only;
    pthread_mutex_unlock(&run->lock);
    const bool removes = run->plan.job.cleanup && driver->cleanup;
    /* The description that was saved at the start is true of a load that was cut short. */
    const bool describes = !removes && sbk_dataset_changes(run) && !atomic_load(&run->stopping);
    const bool in_company = conducted && run->started, is_job = run->plan.job.name != NULL;
    if (in_company && is_job)
        await_other_nodes(run, SBK_STEP_FINISH, SBK_STEP_FINISH);
    /* After that wait a job describes its data at once, and so before another job removes it. */
    if (in_company && leads && (is_job ? removes : (removes || describes) && !run->plan.can.local))
        await_other_nodes(run, SBK_STEP_LOAD, SBK_STEP_CLEANUP);
    if (leads && removes)
        sbk_await_step(run, clean_up, SBK_TEARDOWN, "cleanup");
    else if (leads && describes && !atomic_load(&run->stopping))
        sbk_await_step(run, sbk_dataset_finish, SBK_TEARDOWN, "describing the data set");
    if (run->configured && !run->abandoned)
        sbk_await_step(run, close_target, SBK_TEARDOWN, "close");
}

void sbk_session_run(sbk_run *run, bool has_parent)
{
    const sbk_orders first = has_parent ? await_orders(run, ~0U) : (sbk_orders){0};
    const bool conducted = first.steps != 0, leads = first.steps & STEP(SBK_STEP_PREPARE);
    run->conducted = conducted;
    const bool apart = first.prepared != 0 && first.prepared != sbk_target_identity(run);
    const bool prepares = !conducted || leads || apart || run->plan.can.local;

    bool going = consult_dataset(run) && (!prepares || set_up(run, prepare, "prepare"));
    if (going && leads && !atomic_load(&run->stopping)) {
        say_ready(run, SBK_STEP_PREPARE);
        await_orders(run, STEP(SBK_STEP_OPEN));
    }
    const bool opened = going && set_up(run, open_target, "open");
    going = opened && open_workers(run);
    if (going && prepares && sbk_dataset_changes(run))
        going = set_up(run, sbk_dataset_begin, "open");
    if (going && conducted)
        say_ready(run, SBK_STEP_OPEN);
    if (going) {
        const sbk_orders last = has_parent ? await_orders(run, 0) : first;
        going = sbk_start(run, &last.start);
    }
    sbk_workers_release(run);
    if (going && !run->plan.job.cleanup_only)
        load(run);
    tear_down(run, prepares && opened, conducted);
}
