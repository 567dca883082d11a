#include "workload/plan.h"

#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "base/random.h"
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

static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

int sbk_check_job_name(const char *name, sbk_error *error)
{
    if (!*name || name[strspn(name, allowed)] || strchr(name, '.') ||
        strlen(name) > SBK_LONGEST_JOB)
        return sbk_fail(error, "-job takes a name of up to %d letters, digits, '_' and '-'",
                        SBK_LONGEST_JOB);
    return 0;
}

static int plan_names(sbk_plan *plan, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    const char *name = options->dataset;
    if (name &&
        (!*name || *name == '.' || name[strspn(name, allowed)] || strlen(name) > LONGEST_DATASET))
        return sbk_fail(error,
                        "-dataset takes up to %d letters, digits, '_', '-' and, after the "
                        "first, '.'",
                        LONGEST_DATASET);
    if (options->job && sbk_check_job_name(options->job, error) != 0)
        return -1;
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
    job->struct_size = sizeof *job;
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
    job->name = options->job;
    job->run_id = job->claim_id = options->run_id ? options->run_id : sbk_random_id();
    /* Only the low bits differ, so that an id which a person chose stays as small as it was. */
    if (job->name)
        job->run_id ^= sbk_hash(job->name, strlen(job->name)) >> 24;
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
    plan->operations = driver->operations;
    describe_job(plan);
    if (plan_access(plan, error) != 0 || sbk_plan_groups(plan, driver, error) != 0 ||
        sbk_plan_limits(plan, given, error) != 0 || sbk_plan_refuse_idle(plan, driver, error) != 0)
        return -1;
    return plan_data(plan, error);
}

void sbk_plan_free(sbk_plan *plan)
{
    free(plan->sizes.cycle.order);
    for (size_t i = 0; i < SBK_GROUPS; i++)
        free(plan->groups[i].cycle.order);
    *plan = (sbk_plan){0};
}
