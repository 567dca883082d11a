#include "sbk-run/findings.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/cpus.h"
#include "sbk-run/journal.h"
#include "sbk-run/supervisor.h"
#include "sbk-run/worker/worker.h"

/* Falling behind by less than both of these is a hiccup, not a missed target. */
#define TOLERATED_LAG_NS (50 * SBK_MILLISECOND)
#define TOLERATED_LAG_SHARE 0.01
#define TOLERATED_REREADING 1.1
#define BUSY_SHARE 0.9
#define SHORTEST_TO_JUDGE_NS (200 * SBK_MILLISECOND)
#define TOLERATED_STALL_SHARE 0.01

/* A worker that is stuck in the driver still owns its state, unless that was taken over. */
static bool has_settled(const sbk_worker *worker)
{
    return atomic_load(&worker->state) >= SBK_WORKER_FLUSHING ||
           atomic_load(&worker->pacer.owner) == SBK_OWNER_SUPERVISOR;
}

static bool missed_target(const sbk_run *run, const sbk_group *group, uint64_t span_ns)
{
    const sbk_plan *plan = &run->plan;
    double issued = 0, late_ns = 0, workers = 0;
    for (const sbk_worker *worker = group->workers; worker < group->workers + group->plan->workers;
         worker++) {
        if (!has_settled(worker) || worker->pacer.issued + worker->pacer.overdue == 0)
            continue;
        issued += (double)worker->pacer.issued;
        late_ns += (double)worker->pacer.late_ns;
        workers++;
    }
    if (workers == 0 ||
        late_ns / workers <= SBK_MAX(TOLERATED_LAG_SHARE * (double)span_ns, TOLERATED_LAG_NS))
        return false;
    const double scale = plan->pace.by_bytes ? plan->pace.mean_size / (double)SBK_MIB : 1;
    const double offered = 1e9 / sbk_pace_interval_ns(&plan->pace, plan->job.partition_count);
    const char *unit = plan->pace.by_bytes ? "MB/s" : "operations/s";
    sbk_journal_finding("target-missed",
                        "the %s were asked for %.6g %s and reached %.4g %s, ending %s behind",
                        !group->plan->writes ? "readers"
                        : group->plan->reads ? "workers"
                                             : "writers",
                        offered * scale, unit, issued * scale / sbk_seconds(span_ns), unit,
                        sbk_show_duration(late_ns / workers).text);
    return true;
}

/* The part of their time that the workers spent on a CPU or waiting for one. */
static double share_ready(const sbk_run *run, const sbk_usage *usage)
{
    double ready_ns = (double)usage->cpu_ns;
    for (uint32_t i = 0; i < run->worker_count; i++)
        ready_ns += (double)sbk_gauge_get(&run->workers[i].cpu_awaited_ns);
    return ready_ns / (double)usage->span_ns / run->worker_count;
}

static void check_client(const sbk_run *run, const sbk_usage *usage)
{
    const uint32_t allowed = run->cpu_count ? (uint32_t)run->cpu_count : UINT32_MAX;
    const uint32_t cpus = SBK_MIN(SBK_MIN(run->worker_count, allowed), sbk_cpus_available());
    const double share = (double)usage->cpu_ns / (double)usage->span_ns / cpus;
    if (usage->span_ns < SHORTEST_TO_JUDGE_NS)
        return;
    if (share >= BUSY_SHARE)
        sbk_journal_finding("client-bound",
                            "the workers kept their %u CPU%s %.0f%% busy, so the client may be the "
                            "limit rather than the storage",
                            (unsigned)cpus, cpus > 1 ? "s" : "", 100 * SBK_MIN(share, 1));
    else if (!usage->hindered && share_ready(run, usage) >= BUSY_SHARE)
        sbk_journal_finding("client-bound",
                            "the workers hardly waited for the storage, and other programs left "
                            "them only %.0f%% of their CPU%s, so the client may be the limit",
                            100 * share, cpus > 1 ? "s" : "");
}

static void check_consumer(sbk_run *run, uint64_t span_ns)
{
    pthread_mutex_lock(&run->hub.lock);
    const uint64_t stalled_ns = run->hub.stalled_ns;
    pthread_mutex_unlock(&run->hub.lock);
    const double each_ns = (double)stalled_ns / run->worker_count;
    if (stalled_ns > 0)
        sbk_journal_count("consumer-stall-ns", stalled_ns);
    if (each_ns > TOLERATED_STALL_SHARE * (double)span_ns)
        sbk_journal_finding("consumer-stall",
                            "workers waited %s each for the stream's reader, which lowered the "
                            "rate; no record was lost",
                            sbk_show_duration(each_ns).text);
}

static void check_rereads(const sbk_run *run)
{
    double reads = 0;
    for (uint32_t i = 0; i < run->worker_count; i++)
        reads += (double)sbk_gauge_get(&run->workers[i].recorder.blocks_read);
    if (reads == 0)
        return;
    double times = reads / sbk_distinct_estimate(&run->read);
    /* What other nodes have read is not known here, but together they may outnumber the items. */
    const uint32_t nodes = sbk_plan_nodes(&run->plan);
    if (nodes > 1 && run->items.count > 0 && !run->items.own && !run->live && !run->plan.job.once)
        times = SBK_MAX(times, (reads - 1) * nodes / (double)run->items.count);
    if (times > TOLERATED_REREADING)
        sbk_journal_finding("reread",
                            "the data was read %.3g times over, so caches may have served the "
                            "repeats; use more data, or -once true",
                            times);
}

static bool follows_writers(const sbk_run *run, const sbk_worker *worker)
{
    return run->follows && worker->group == &run->groups[SBK_READERS];
}

static sbk_reason reason_for_ending(const sbk_run *run)
{
    bool dry = false, timed_out = false;
    for (const sbk_worker *worker = run->workers; worker < run->workers + run->worker_count;
         worker++) {
        if (!has_settled(worker)) {
            timed_out = true;
            continue;
        }
        if (worker->source->exhausted && !atomic_load(&run->stopping))
            sbk_journal_finding("targets-exhausted", "workers stopped early, having used every "
                                                     "item that their operation can use only once");
        if (follows_writers(run, worker))
            continue;
        const bool counted_out = sbk_quota_is_spent(&worker->source->quota);
        dry |= worker->source->ran_dry && !counted_out;
        timed_out |= !worker->source->ran_dry && !counted_out;
    }
    return timed_out && run->plan.duration_ns != SBK_UNLIMITED ? SBK_REASON_SECONDS
           : dry                                               ? SBK_REASON_END_OF_DATA
                                                               : SBK_REASON_RECORDS;
}

/* Under -once, the end of the data is what the readers were asked to reach. */
static bool any_ran_dry(const sbk_run *run)
{
    for (const sbk_worker *worker = run->workers; worker < run->workers + run->worker_count;
         worker++)
        if (has_settled(worker) && worker->source->ran_dry &&
            !sbk_quota_is_spent(&worker->source->quota) && !follows_writers(run, worker) &&
            !(run->plan.job.once && worker->group->plan->reads))
            return true;
    return false;
}

sbk_shortfall sbk_findings_shortfall(const sbk_run *run, sbk_reason reason)
{
    const sbk_plan *plan = &run->plan;
    const bool limited =
        plan->duration_ns != SBK_UNLIMITED || sbk_limits_count(sbk_run_first_group(run)->limits);
    /* Ending with another job is whole, unless none of the load had been measured by then. */
    if (plan->options.until && run->stopped_ns < run->measure_ns)
        return SBK_SHORTFALL_STOPPED;
    if (limited && any_ran_dry(run))
        return SBK_SHORTFALL_RAN_DRY;
    if (reason >= SBK_REASON_STOP &&
        (limited || plan->job.once || plan->options.until_steady || plan->options.until))
        return SBK_SHORTFALL_STOPPED;
    if (plan->options.until_steady && reason != SBK_REASON_STEADY)
        return SBK_SHORTFALL_UNSTEADY;
    return SBK_SHORTFALL_NONE;
}

/* A run can succeed without doing what it was started for. */
static void check_purpose(const sbk_run *run, uint64_t span_ns)
{
    if (run->plan.job.verify && !run->plan.job.reads)
        sbk_journal_finding("unverified", "-verify checks what is read, and this run only wrote; "
                                          "add -readers, or read the data in a later run");
    if (span_ns <= 1 && run->plan.options.start_delay_ns > 0)
        sbk_journal_finding("few-samples", "the load was ended before its -start-delay was over");
    else if (span_ns < run->plan.options.warmup_ns)
        sbk_journal_finding("few-samples",
                            "the load ended during its warm-up, so none of it was measured");
}

sbk_reason sbk_findings_raise(sbk_run *run, const sbk_usage *usage)
{
    bool flat_out = run->plan.pace.per_second == 0;
    for (const sbk_group *group = run->groups; group < run->groups + SBK_GROUPS; group++)
        if (group->paced)
            flat_out |= missed_target(run, group, usage->span_ns);
    check_rereads(run);
    if (flat_out) /* a punctual worker spends its spare time watching the clock */
        check_client(run, usage);
    check_consumer(run, usage->span_ns);
    check_purpose(run, usage->span_ns);
    /* Readers that were stopped had no chance to catch up. */
    if (run->follows && !atomic_load(&run->stopping)) {
        sbk_journal_count(SBK_COUNTER_EXPECTED, sbk_messages_expected(run));
        sbk_journal_count(SBK_COUNTER_ARRIVED, sbk_messages_arrived(run));
    }
    return reason_for_ending(run);
}
