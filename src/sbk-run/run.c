#include "sbk-run/run.h"

#include "base/memory.h"
#include "sbk-run/journal.h"
#include "sbk-run/timer.h"
#include "sbk-run/worker/worker.h"

sbk_run sbk_the_run;

void sbk_run_init(sbk_run *run)
{
    pthread_mutex_init(&run->lock, NULL);
    sbk_cond_init(&run->changed);
    sbk_hub_start(&run->hub);
    run->stopped_ns = SBK_UNLIMITED;
    for (size_t i = 0; i < SBK_GROUPS; i++)
        run->groups[i].plan = &run->plan.groups[i];
}

void sbk_run_set_deadline(sbk_group *group, uint64_t deadline_ns)
{
    if (deadline_ns >= atomic_load(&group->until_ns))
        return;
    atomic_store(&group->until_ns, deadline_ns);
    /* Workers compare it with their last reading of the clock, which may be from before a stop. */
    atomic_store(&group->deadline_ns, deadline_ns <= sbk_now() ? 0 : deadline_ns);
    for (uint32_t i = 0; i < group->plan->workers; i++)
        sbk_nap_wake(&group->workers[i].nap);
}

void sbk_run_stop(sbk_run *run, sbk_reason reason)
{
    pthread_mutex_lock(&run->lock);
    /* A request to stop that comes after the load has changed nothing. */
    if ((!run->loaded && reason != SBK_REASON_SECONDS) || reason == SBK_REASON_ERROR)
        run->reason = SBK_MAX(run->reason, reason);
    if (run->loaded && reason == SBK_REASON_STOP)
        atomic_store(&run->hurried, true);
    /* Under -steady and -until a load ends as a timed one does: readers still catch up. */
    const bool abrupt = reason > SBK_REASON_STEADY || !run->started;
    if (abrupt)
        atomic_store(&run->stopping, true);
    if (run->started) {
        run->stopped_ns = SBK_MIN(run->stopped_ns, sbk_now());
        sbk_run_set_deadline(&run->groups[SBK_WRITERS], run->stopped_ns);
        if (abrupt || !run->follows)
            sbk_run_set_deadline(&run->groups[SBK_READERS], run->stopped_ns);
    }
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

void sbk_run_fail(sbk_run *run, const char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    sbk_journal_failure(cause, text);
    free(text);
    sbk_run_stop(run, SBK_REASON_ERROR);
}

void sbk_run_cancel(sbk_run *run)
{
    pthread_mutex_lock(&run->lock);
    const bool first = !atomic_exchange(&run->cancelled, true) && run->started;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
    for (uint32_t i = 0; first && i < run->worker_count; i++)
        sbk_nap_wake(&run->workers[i].nap);
}

uint64_t sbk_run_stream_time(const sbk_run *run, uint64_t timer_ns)
{
    const int64_t time_ns = (int64_t)(timer_ns - run->origin_ns) +
                            atomic_load_explicit(&run->drift_ns, memory_order_relaxed);
    return time_ns > 0 ? (uint64_t)time_ns : 0;
}

uint64_t sbk_run_cluster_time(const sbk_run *run, uint64_t timer_ns)
{
    /* Within one node, the corrections for drift would only add their jitter. */
    if (run->plan.job.partition_count == 1)
        return run->cluster_start_ns + (timer_ns - run->origin_ns);
    return run->cluster_start_ns + sbk_run_stream_time(run, timer_ns);
}
