/* Holds the job against what the driver says that it can do. No storage has been touched yet. */
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/portion.h"
#include "base/units.h"
#include "workload/payload.h"
#include "workload/plan.h"

uint32_t sbk_plan_depth(const sbk_plan *plan, uint32_t worker)
{
    const sbk_job *job = &plan->job;
    const sbk_capabilities *can = &plan->can;
    const uint64_t most = plan->options.async_max_inflight;
    const bool limited = worker >= job->writers && can->read_depth > 0;
    const uint32_t depth = limited ? SBK_MIN(can->depth, can->read_depth) : can->depth;
    if (most == 0 || !can->async)
        return depth;
    return (uint32_t)SBK_MIN(depth, sbk_portion(most, job->writers + job->readers, worker));
}

uint64_t sbk_plan_buffer_size(const sbk_plan *plan, const sbk_group_plan *group)
{
    const bool streams = plan->can.streams;
    const uint32_t buffered = streams ? SBK_OP_SENDS : SBK_OP_SENDS | SBK_OP_RECEIVES;
    if (!(group->flags & buffered) || (streams && plan->sizes.min > SBK_LARGEST_HELD))
        return 0;
    const uint64_t size = streams ? SBK_MIN(plan->sizes.max, SBK_LARGEST_HELD) : plan->sizes.max;
    return (SBK_MAX(size, 1) + SBK_BUFFER_ALIGNMENT - 1) / SBK_BUFFER_ALIGNMENT *
           SBK_BUFFER_ALIGNMENT;
}

static int check_depth(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error)
{
    const sbk_job *job = &plan->job;
    const uint64_t most = plan->options.async_max_inflight;
    if (plan->can.depth > 1 && !driver->submit)
        return sbk_fail(error,
                        "the %s driver can only block, so it has no -async or -async-depth "
                        "above 1; use more workers",
                        job->class_name);
    if (plan->can.async && most > 0 && most < job->writers + job->readers)
        return sbk_fail(error, "-async-max-inflight is below the number of workers, %" PRIu32,
                        job->writers + job->readers);
    return 0;
}

static int check_memory(const sbk_plan *plan, sbk_error *error)
{
    const sbk_job *job = &plan->job;
    double needed = 0;
    for (uint32_t i = 0; i < job->writers + job->readers; i++) {
        const sbk_group_plan *group = &plan->groups[i < job->writers ? SBK_WRITERS : SBK_READERS];
        needed += (double)sbk_plan_buffer_size(plan, group) * sbk_plan_depth(plan, i);
    }
    const double allowed = (double)plan->options.async_max_memory_mb * (double)SBK_MIB;
    if (plan->can.depth > 1 && allowed > 0 && needed > allowed)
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

static int check_byte_sizes(const sbk_plan *plan, sbk_error *error)
{
    if (plan->sizes.min == 0)
        return sbk_fail(error, "a record in a file needs a -size of at least 1");
    if (plan->job.verify && plan->sizes.kind != SBK_SIZE_FIXED && plan->sizes.granule % SBK_UNIT)
        return sbk_fail(error,
                        "-verify on a file needs one -size, or sizes that are all "
                        "multiples of %d",
                        SBK_UNIT);
    return 0;
}

static int check_addressing(const sbk_plan *plan, sbk_error *error)
{
    const sbk_addressing addressing = plan->can.addressing;
    const bool scattered = plan->job.access != SBK_SEQUENTIAL;
    if (addressing != SBK_KEYS && plan->job.keys > 0)
        return sbk_fail(error, "-keys has no effect: this target %s",
                        addressing == SBK_NAMES ? "numbers its keys only in a -dataset"
                                                : "is not addressed by key");
    if (addressing == SBK_MESSAGES && scattered)
        return sbk_fail(error, "-access has no effect: this target has no keys or offsets");
    if (addressing == SBK_NAMES && scattered && !(sbk_plan_effects(plan) & SBK_EFFECTS_ON_ITEMS))
        return sbk_fail(error, "-access has no effect: this run chooses no existing item");
    if (addressing == SBK_MESSAGES && plan->job.target_percent > 0)
        return sbk_fail(error, "-bytes %s: this target has no size", plan->options.bytes);
    return addressing == SBK_BYTES ? check_byte_sizes(plan, error) : 0;
}

int sbk_plan_check(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error)
{
    if (plan->job.cleanup_only)
        return 0;
    if (check_depth(plan, driver, error) != 0 || check_addressing(plan, error) != 0)
        return -1;
    return check_memory(plan, error);
}
