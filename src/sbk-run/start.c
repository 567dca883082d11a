#include "sbk-run/start.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "base/memory.h"
#include "sbk-run/collector.h"
#include "sbk-run/command.h"
#include "sbk-run/cpus.h"
#include "sbk-run/host.h"
#include "sbk-run/journal.h"
#include "sbk-run/sampler/sampler.h"
#include "sbk-run/timer.h"
#include "sbk-run/worker/worker.h"

/* The origin lies this far ahead, so that every worker is awake by then. */
#define LEAD_NS (300 * SBK_MICROSECOND)
#define LEAD_PER_WORKER_NS (15 * SBK_MICROSECOND)
#define LONGEST_LEAD_NS (60 * SBK_SECOND)

static void note_facts(const sbk_run *run, const struct utsname *system)
{
    sbk_journal_fact("host", "%s", system->nodename);
    sbk_journal_fact("kernel", "%s %s %s", system->sysname, system->release, system->machine);
    sbk_journal_fact("cpus", "%u", (unsigned)sbk_cpus_available());
    sbk_journal_fact("version", "%s", PACKAGE_VERSION);
    sbk_journal_fact("clock", "%s", sbk_timer_name());
    sbk_journal_fact("clock-cost-ns", "%.1f", sbk_timer_cost_ns());
    sbk_journal_fact("seed", "%" PRIu64, run->plan.job.seed);
}

static void fix_origin(sbk_run *run, const sbk_go_frame *go)
{
    const uint64_t timer_ns = sbk_now(), wall_ns = sbk_wall_ns();
    const uint64_t cluster_ns = wall_ns - (uint64_t)go->clock_offset_ns;
    uint64_t lead_ns = LEAD_NS + LEAD_PER_WORKER_NS * run->worker_count;
    /* A node that hears the signal late keeps the cluster's origin: its time is that of all. */
    if (go->start_wall_ns)
        lead_ns =
            (uint64_t)SBK_MIN((int64_t)(go->start_wall_ns - cluster_ns), (int64_t)LONGEST_LEAD_NS);
    run->origin_ns = timer_ns + lead_ns;
    run->measure_ns = run->origin_ns + run->plan.measure_ns;
    run->cluster_start_ns = cluster_ns + lead_ns;
    run->clock_error_ns = go->clock_error_ns;
}

static sbk_load_frame declare_load(const sbk_run *run, size_t group)
{
    const sbk_plan *plan = &run->plan;
    const bool is_mix = plan->options.mix && *plan->options.mix;
    sbk_load_frame load = {.kind = is_mix                 ? SBK_LOAD_MIX
                                   : group == SBK_WRITERS ? SBK_LOAD_WRITERS
                                   : run->follows         ? SBK_LOAD_FOLLOWERS
                                                          : SBK_LOAD_READERS,
                           .workers = plan->groups[group].workers,
                           .ramp_ns = plan->groups[group].ramp_ns,
                           .misses_allowed = plan->options.allow_misses};
    if (run->groups[group].paced)
        *(plan->pace.by_bytes ? &load.offered_bytes : &load.offered_rate) =
            plan->pace.per_second / plan->job.partition_count;
    return load;
}

static uint64_t limits_of(const sbk_plan *plan)
{
    const bool limited = plan->duration_ns != SBK_UNLIMITED || plan->records != SBK_UNLIMITED ||
                         plan->bytes != SBK_UNLIMITED;
    return (limited ? SBK_LIMIT_TIME_OR_COUNT : 0) | (plan->options.once ? SBK_LIMIT_ONE_PASS : 0);
}

static void send_run(const sbk_run *run, const char *host_name)
{
    const sbk_plan *plan = &run->plan;
    const sbk_pairs options = sbk_effective_options(run);
    const char *node_name = sbk_pairs_get(&options, "node-name");
    sbk_run_frame frame = {
        .node_name = node_name && *node_name ? node_name : host_name,
        .class_name = run->driver.class_name,
        .title = plan->can.title ? plan->can.title : run->driver.hooks.title,
        .command = sbk_command_shown(),
        .wall_start_ns = run->cluster_start_ns,
        .start_ns = plan->options.start_delay_ns,
        .warmup_ns = plan->measure_ns,
        .read_only = plan->options.read_only && plan->job.mixed,
        .depth = run->worker_count ? run->workers[0].depth : 1,
        .clock_error_ns = run->clock_error_ns,
        .options = options,
        .job = plan->options.job,
        .slowest = plan->options.slowest,
        .limits = limits_of(plan),
        .steady = plan->options.until_steady,
        .steady_ns = plan->options.until_steady_ns,
    };
    for (size_t i = 0; i < SBK_GROUPS; i++)
        if (plan->groups[i].workers > 0)
            frame.loads[i] = declare_load(run, i);
    sbk_journal_begin(&frame);
    sbk_pairs_free(&frame.options);
}

static void set_group_times(sbk_run *run, sbk_group *group)
{
    const uint64_t duration_ns = run->plan.duration_ns;
    const bool follower = run->follows && group == &run->groups[SBK_READERS];
    atomic_store(&group->deadline_ns, duration_ns == SBK_UNLIMITED || follower
                                          ? SBK_UNLIMITED
                                          : run->origin_ns + duration_ns);
    atomic_store(&group->until_ns, atomic_load(&group->deadline_ns));
    group->loading = group->plan->workers;
    for (uint32_t i = 0; i < group->plan->workers; i++) {
        group->workers[i].start_ns = run->origin_ns + run->plan.options.start_delay_ns +
                                     i / group->plan->ramp_step * group->plan->ramp_ns;
        sbk_ring_set_origin(&group->workers[i].recorder.ring, run->origin_ns);
    }
}

bool sbk_start(sbk_run *run, const sbk_go_frame *go)
{
    struct utsname system = {0};
    uname(&system);
    note_facts(run, &system);
    sbk_record_declare(run);
    sbk_sampler_start();
    pthread_mutex_lock(&run->lock);
    run->started = !atomic_load(&run->stopping);
    if (run->started) {
        fix_origin(run, go);
        for (size_t i = 0; i < SBK_GROUPS; i++)
            set_group_times(run, &run->groups[i]);
    }
    pthread_mutex_unlock(&run->lock);
    if (!run->started)
        return false;
    send_run(run, system.nodename);
    sbk_collector_begin();
    return true;
}
