#include "sbk-run/source/share.h"

#include <math.h>

#include "base/memory.h"
#include "base/portion.h"

#define ENDLESS (UINT64_C(1) << 62)

static uint64_t percent_of(uint64_t whole, double percent)
{
    return (uint64_t)fmin(ceil((double)whole * percent / 100), ENDLESS);
}

static uint64_t records_in(uint64_t bytes, uint64_t size)
{
    return bytes == 0 ? 0 : (SBK_MIN(bytes, ENDLESS) - 1) / size + 1;
}

sbk_limits sbk_share_group_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                  const sbk_ground *ground)
{
    const double percent = plan->job.target_percent;
    sbk_limits limits = {plan->records, plan->bytes};
    if (ground->follows && !group->writes)
        return (sbk_limits){SBK_UNLIMITED, SBK_UNLIMITED};
    if (percent > 0 && sbk_plan_has_items(plan)) {
        const uint64_t items = ground->own_items ? ground->items
                                                 : sbk_portion(ground->items, sbk_plan_nodes(plan),
                                                               sbk_plan_node(plan));
        limits.records = SBK_MIN(limits.records, percent_of(items, percent));
    } else if (percent > 0) {
        const uint64_t length = ground->length ? ground->length : ground->extent.length;
        limits.bytes = percent_of(length - length % plan->sizes.granule, percent);
    }
    /* A count is cheaper to keep, but an item or a message is read at whatever size it has. */
    const bool sizes_known = plan->can.addressing == SBK_BYTES || !(group->flags & SBK_OP_RECEIVES);
    if (limits.bytes != SBK_UNLIMITED && plan->sizes.kind == SBK_SIZE_FIXED && sizes_known)
        return (sbk_limits){SBK_MIN(limits.records, records_in(limits.bytes, plan->sizes.max)),
                            SBK_UNLIMITED};
    return limits;
}

sbk_limits sbk_share_worker_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                   sbk_limits limits, uint32_t worker)
{
    /* In whole records where they have one size, so that the workers do not each round up. */
    const uint64_t unit = plan->sizes.kind == SBK_SIZE_FIXED ? plan->sizes.max : 1;
    if (limits.records != SBK_UNLIMITED)
        limits.records = sbk_portion(limits.records, group->workers, worker);
    if (limits.bytes != SBK_UNLIMITED)
        limits.bytes = sbk_portion(records_in(limits.bytes, unit), group->workers, worker) * unit;
    return limits;
}

sbk_limits sbk_share_extent_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                   sbk_limits limits, uint32_t worker, uint64_t length)
{
    if (plan->job.target_percent <= 0 || length == 0 || !sbk_limits_count(limits))
        return sbk_share_worker_limits(plan, group, limits, worker);
    sbk_limits own = sbk_share_group_limits(plan, group, &(sbk_ground){.length = length});
    if (plan->records != SBK_UNLIMITED)
        own.records = SBK_MIN(own.records, sbk_portion(plan->records, group->workers, worker));
    return own;
}

sbk_seat sbk_share_seat(const sbk_plan *plan, const sbk_group_plan *group, sbk_limits limits,
                        uint32_t worker, bool paced)
{
    const sbk_job *job = &plan->job;
    sbk_seat seat = {.worker = (uint64_t)worker * job->partition_count + job->partition_index,
                     .workers = (uint64_t)group->workers * job->partition_count,
                     .paced = paced};
    if (limits.records == SBK_UNLIMITED)
        return seat;
    const uint64_t total = limits.records == plan->records ? job->cluster_records
                                                           : limits.records * job->partition_count;
    seat.records = sbk_portion(limits.records, group->workers, worker);
    seat.records_before = sbk_portions_before(total, job->partition_count, job->partition_index) +
                          sbk_portions_before(limits.records, group->workers, worker);
    return seat;
}

/* Gives this node every n-th of `count` places. Too few for all nodes are used by several. */
static void deal_to_node(const sbk_plan *plan, uint64_t count, sbk_space *space)
{
    space->spacing = sbk_plan_nodes(plan);
    space->first = sbk_plan_node(plan);
    space->places = sbk_portion(count, space->spacing, space->first);
    if (space->places == 0 && count > 0 && !space->once) {
        space->first %= count;
        space->places = 1;
    }
}

/* A pass is divided among the nodes. Random draws come from all items, so that skew is the job's.
 */
static void share_existing(const sbk_plan *plan, const sbk_ground *ground, sbk_space *space)
{
    const bool divided =
        space->access == SBK_SEQUENTIAL || space->access == SBK_SHUFFLE || space->exclusive;
    space->existing = true;
    space->places = ground->items;
    if (divided && !ground->own_items)
        deal_to_node(plan, ground->items, space);
}

/* New items leave no gaps, so they are scattered only where a count says how many there will be. */
static void share_new(const sbk_plan *plan, sbk_space *space)
{
    const uint64_t counted = sbk_plan_shared_records(plan);
    const bool scattered = space->access != SBK_SEQUENTIAL && counted > 0 && !plan->options.bytes &&
                           plan->can.addressing == SBK_KEYS;
    space->access = scattered ? SBK_SHUFFLE : SBK_SEQUENTIAL;
    deal_to_node(plan, scattered ? counted : ENDLESS, space);
}

static void share_items(const sbk_plan *plan, const sbk_operation *operation,
                        const sbk_ground *ground, sbk_space *space)
{
    const bool replaces = plan->can.addressing == SBK_KEYS && ground->items > 0 &&
                          (plan->job.keys > 0 || space->access != SBK_SEQUENTIAL);
    /* Transactions that write the same keys in different orders deadlock. */
    space->exclusive =
        (operation->flags & SBK_OP_WRITE) && plan->can.transactional && plan->job.sync_every > 1;
    if (sbk_needs_item(operation->effect) || replaces)
        share_existing(plan, ground, space);
    else
        share_new(plan, space);
}

static void share_bytes(const sbk_plan *plan, const sbk_group_plan *group, bool writes,
                        sbk_extent extent, uint64_t records, sbk_space *space)
{
    const bool fixed = plan->sizes.kind == SBK_SIZE_FIXED;
    const bool counted = fixed && records != SBK_UNLIMITED;
    space->first = extent.offset;
    space->spacing = plan->sizes.granule;
    space->places = extent.length / space->spacing;
    space->spans = !fixed;
    space->exclusive = writes && fixed;
    if (space->access != SBK_SEQUENTIAL)
        return;
    /* Writers that readers follow take alternate records, which keeps the file nearly gapless. */
    space->contiguous = counted || !fixed || !writes;
    if (counted && group->op_count == 1)
        space->places = SBK_MIN(space->places, records);
}

/* Whether it is known beforehand how many places each worker will use. */
static bool ends_evenly(const sbk_plan *plan, const sbk_group_plan *group, sbk_limits limits,
                        const sbk_space *space)
{
    return limits.records != SBK_UNLIMITED && limits.bytes == SBK_UNLIMITED &&
           plan->duration_ns == SBK_UNLIMITED && group->op_count == 1 && !space->spans;
}

sbk_space sbk_share_space(const sbk_plan *plan, const sbk_group_plan *group, uint32_t op,
                          const sbk_ground *ground, sbk_limits limits, const sbk_extent *own)
{
    const sbk_operation *operation = &plan->operations[op];
    const bool writes = operation->flags & SBK_OP_WRITE;
    sbk_space space = {.access = plan->job.access, .spacing = 1, .once = plan->job.once && !writes};
    if (space.once && space.access != SBK_SEQUENTIAL)
        space.access = SBK_SHUFFLE;
    if (plan->can.addressing == SBK_BYTES)
        share_bytes(plan, group, writes, own ? *own : ground->extent, limits.records, &space);
    else
        share_items(plan, operation, ground, &space);
    /* A follower repeats its writer's choices, gaps between names do no harm, and a transaction
     * keeps to its own keys. */
    const bool alone = own || group->workers == 1 || ground->follows ||
                       plan->can.addressing == SBK_NAMES || (space.existing && space.exclusive);
    space.in_turn = operation->effect == SBK_CREATES && space.access == SBK_SEQUENTIAL && !alone &&
                    !ends_evenly(plan, group, limits, &space);
    return space;
}
