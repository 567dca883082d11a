#include "workload/plan.h"

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/portion.h"
#include "base/units.h"
#include "workload/payload.h"

#define DEFAULT_DEPTH 32
#define DEFAULT_THETA 0.99
#define LONGEST_DATASET 64

static int plan_access(sbk_plan *plan, sbk_error *error)
{
    static const char *const names[] = {"sequential", "random", "shuffle", "zipf"};
    const char *text = plan->options.access;
    plan->theta = DEFAULT_THETA;
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++) {
        plan->job.access = (sbk_access)i;
        if (strcasecmp(text, names[i]) == 0)
            return 0;
    }
    if (strncasecmp(text, "zipf:", 5) == 0 && sbk_parse_number(text + 5, &plan->theta) &&
        plan->theta > 0 && plan->theta <= 10)
        return 0;
    return sbk_fail(error,
                    "-access takes sequential, random, shuffle or zipf[:THETA] with THETA "
                    "above 0 and up to 10, not '%s'",
                    text);
}

static int plan_names(sbk_plan *plan, sbk_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    const sbk_run_options *options = &plan->options;
    const char *name = options->dataset;
    if (name &&
        (!*name || *name == '.' || name[strspn(name, allowed)] || strlen(name) > LONGEST_DATASET))
        return sbk_fail(error,
                        "-dataset takes up to %d letters, digits, '_', '-' and, after the "
                        "first, '.'",
                        LONGEST_DATASET);
    if (options->partition_index >= options->partition_count)
        return sbk_fail(error, "-partition-index must be below -partition-count, which is %" PRIu64,
                        options->partition_count);
    return 0;
}

static int plan_data(sbk_plan *plan, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    sbk_job *job = &plan->job;
    const uint32_t flags = plan->groups[SBK_WRITERS].flags | plan->groups[SBK_READERS].flags;
    const bool receives = flags & SBK_OP_RECEIVES;
    if (options->verify && job->reads && !receives)
        return sbk_fail(error, "-verify: these operations return no data to check");
    if (options->verify && plan->sizes.min < SBK_UNIT_HEADER)
        return sbk_fail(error, "-verify needs records of at least %d bytes", SBK_UNIT_HEADER);
    const bool end_to_end = job->mixed && receives && (flags & SBK_OP_SENDS) && !options->read_only;
    if (end_to_end && plan->sizes.min < SBK_SMALLEST_TIMED)
        return sbk_fail(error,
                        "end-to-end latency needs records of at least %d bytes; "
                        "-ro true runs without it",
                        SBK_SMALLEST_TIMED);
    job->wants_data = end_to_end || (options->verify && receives);
    return 0;
}

static void describe_job(sbk_plan *plan)
{
    const sbk_run_options *options = &plan->options;
    sbk_job *job = &plan->job;
    job->verify = options->verify;
    job->size = options->size;
    job->min_size = plan->sizes.min;
    job->max_size = plan->sizes.max;
    job->size_granule = plan->sizes.granule;
    job->once = options->once;
    job->sync_every = options->sync;
    job->async = options->async || options->async_depth > 1;
    job->depth = (uint32_t)options->async_depth;
    if (job->depth == 0)
        job->depth = job->async ? DEFAULT_DEPTH : 1;
    job->stall_ns = options->stall_ns;
    job->overwrite = options->overwrite;
    job->recreate = options->recreate;
    job->cleanup = options->cleanup != SBK_CLEANUP_NO;
    job->cleanup_only = options->cleanup == SBK_CLEANUP_ONLY;
    job->keys = options->keys;
    job->dataset = options->dataset;
    job->run_id = options->run_id ? options->run_id : sbk_random_id();
    job->seed = options->seed ? options->seed : sbk_random_id();
    job->partition_index = (uint32_t)options->partition_index;
    job->partition_count = (uint32_t)options->partition_count;
}

int sbk_plan_make(sbk_plan *plan, const sbk_driver *driver, const sbk_pairs *given,
                  sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    if (sbk_sizes_parse(&plan->sizes, options->size_distribution, options->size, error) != 0 ||
        plan_names(plan, error) != 0)
        return -1;
    describe_job(plan);
    if (plan_access(plan, error) != 0 || sbk_plan_groups(plan, driver, error) != 0 ||
        sbk_plan_limits(plan, given, error) != 0 || sbk_plan_effects(plan, driver, error) != 0)
        return -1;
    return plan_data(plan, error);
}

int sbk_plan_check_depth(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error)
{
    const sbk_job *job = &plan->job;
    const uint64_t most = plan->options.async_max_inflight;
    if (job->depth > 1 && !driver->submit)
        return sbk_fail(error,
                        "the %s driver can only block, so it has no -async or -async-depth "
                        "above 1; use more workers",
                        job->class_name);
    if (job->async && most > 0 && most < job->writers + job->readers)
        return sbk_fail(error, "-async-max-inflight is below the number of workers, %" PRIu32,
                        job->writers + job->readers);
    return 0;
}

uint32_t sbk_plan_depth(const sbk_plan *plan, uint32_t worker)
{
    const sbk_job *job = &plan->job;
    const uint64_t most = plan->options.async_max_inflight;
    const bool limited = worker >= job->writers && job->read_depth > 0;
    const uint32_t depth = limited ? SBK_MIN(job->depth, job->read_depth) : job->depth;
    if (most == 0 || !job->async)
        return depth;
    return (uint32_t)SBK_MIN(depth, sbk_portion(most, job->writers + job->readers, worker));
}

uint64_t sbk_plan_buffer_size(const sbk_plan *plan, const sbk_group_plan *group, bool streams)
{
    const uint32_t buffered = streams ? SBK_OP_SENDS : SBK_OP_SENDS | SBK_OP_RECEIVES;
    if (!(group->flags & buffered) || (streams && plan->sizes.min > SBK_LARGEST_HELD))
        return 0;
    const uint64_t size = streams ? SBK_MIN(plan->sizes.max, SBK_LARGEST_HELD) : plan->sizes.max;
    return (SBK_MAX(size, 1) + SBK_BUFFER_ALIGNMENT - 1) / SBK_BUFFER_ALIGNMENT *
           SBK_BUFFER_ALIGNMENT;
}

int sbk_plan_check_memory(const sbk_plan *plan, bool streams, sbk_error *error)
{
    const sbk_job *job = &plan->job;
    double needed = 0;
    for (uint32_t i = 0; i < job->writers + job->readers; i++) {
        const sbk_group_plan *group = &plan->groups[i < job->writers ? SBK_WRITERS : SBK_READERS];
        needed += (double)sbk_plan_buffer_size(plan, group, streams) * sbk_plan_depth(plan, i);
    }
    const double allowed = (double)plan->options.async_max_memory_mb * (double)SBK_MIB;
    if (job->depth > 1 && allowed > 0 && needed > allowed)
        return sbk_fail(error, "the buffers would take %s, more than -async-max-memory-mb allows",
                        sbk_show_size(needed).text);
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if ((installed > 0 && needed > installed) || needed > (double)(SIZE_MAX / 2))
        return sbk_fail(error,
                        "the buffers would take %s, more memory than there is; lower -size "
                        "or the number of workers",
                        sbk_show_size(needed).text);
    return 0;
}
