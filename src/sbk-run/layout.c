#include "layout.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/units.h"
#include "follow.h"
#include "journal.h"
#include "keyspace.h"

#define ENDLESS (UINT64_C(1) << 62)
#define MOST_ENDPOINTS 1024

static uint32_t flags_of(const sbk_run *run, uint32_t op)
{
    return run->driver.hooks.operations[op].flags;
}

bool sbk_layout_needs_data(const sbk_run *run, uint32_t operation_flags)
{
    if (run->target.addressing == SBK_KEYS)
        return operation_flags & SBK_OP_EXISTING;
    return !(operation_flags & SBK_OP_WRITE) && (operation_flags & SBK_OP_RECEIVES);
}

static void choose_following(sbk_run *run)
{
    const sbk_group_plan *writers = &run->plan.groups[SBK_WRITERS];
    const sbk_group_plan *readers = &run->plan.groups[SBK_READERS];
    if (!run->plan.job.mixed || run->target.independent ||
        !sbk_layout_needs_data(run, readers->flags))
        return;
    for (uint32_t i = 0; i < writers->op_count && !run->follows; i++) {
        const uint32_t flags = flags_of(run, writers->ops[i]);
        run->followed_op = writers->ops[i];
        run->follows = (flags & SBK_OP_SENDS) && !sbk_layout_needs_data(run, flags);
    }
    run->end_to_end =
        run->follows && (readers->flags & SBK_OP_RECEIVES) && !run->plan.options.read_only;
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

int sbk_layout_check(const sbk_plan *plan, const sbk_target *target, sbk_error *error)
{
    const sbk_addressing addressing = target->addressing;
    if (target->endpoint_count > MOST_ENDPOINTS)
        return sbk_fail(error, "more than %d endpoints", MOST_ENDPOINTS);
    if (addressing == SBK_BYTES && check_byte_sizes(plan, error) != 0)
        return -1;
    if (addressing != SBK_KEYS && plan->options.keys)
        return sbk_fail(error, "-keys has no effect here: this target is not addressed by key");
    if (addressing == SBK_MESSAGES && plan->job.access != SBK_SEQUENTIAL)
        return sbk_fail(error, "-access has no effect here: this target has no keys or offsets");
    if (addressing == SBK_MESSAGES && plan->job.target_percent > 0)
        return sbk_fail(error, "-bytes %s: this target has no size", plan->options.bytes);
    return sbk_plan_check_memory(plan, target->streams, error);
}

int sbk_layout_choose(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    if (sbk_layout_check(plan, &run->target, error) != 0)
        return -1;
    choose_following(run);
    /* Readers that follow are held to the rate by the writers; a second schedule would only lag. */
    run->groups[SBK_WRITERS].paced = plan->pace.per_second > 0 && plan->job.writers > 0;
    run->groups[SBK_READERS].paced =
        plan->pace.per_second > 0 && plan->job.readers > 0 && !run->follows;
    return 0;
}

static bool reads_stored_keys(const sbk_run *run)
{
    const sbk_group_plan *groups = run->plan.groups;
    return (groups[SBK_WRITERS].flags | (run->follows ? 0 : groups[SBK_READERS].flags)) &
           SBK_OP_EXISTING;
}

static uint64_t key_partitions(const sbk_run *run)
{
    return run->plan.job.local ? 1 : run->plan.job.partition_count;
}

static uint64_t counted_keys(const sbk_run *run)
{
    return run->plan.job.local ? run->plan.job.records : run->plan.job.cluster_records;
}

int sbk_layout_survey(sbk_worker *worker, sbk_error *error)
{
    sbk_run *run = worker->run;
    const sbk_plan *plan = &run->plan;
    const bool needed = reads_stored_keys(run) || plan->job.access != SBK_SEQUENTIAL ||
                        plan->job.target_percent > 0;
    run->key_count = run->target.listed ? run->target.listed_keys : plan->options.keys;
    if (run->target.addressing != SBK_KEYS || run->target.listed || run->key_count || !needed ||
        !run->driver.hooks.probe)
        return 0;
    const sbk_prober prober = {run->driver.hooks.probe, worker->context};
    sbk_keyspace found;
    if (sbk_keyspace_find(&prober, counted_keys(run), &found, error) != 0)
        return -1;
    run->key_count = found.count;
    sbk_journal_fact("keys", "%" PRIu64, found.count);
    if (found.top > found.count && reads_stored_keys(run))
        sbk_journal_finding("catalog-truncated",
                            "key %" PRIu64 " is missing, so only those before it are used, though "
                            "keys go on to %" PRIu64 " at least; -keys sets the number",
                            found.count, found.top - 1);
    /* Misses are welcome, so the keys asked for need not exist. */
    if (plan->options.allow_misses && reads_stored_keys(run) &&
        (found.count == 0 || plan->job.access == SBK_SEQUENTIAL))
        run->key_count = SBK_MAX(found.top, SBK_MAX(counted_keys(run), 1));
    return 0;
}

/* Deals keys 0 to count - 1 out to the nodes like cards. */
static void take_node_share(const sbk_run *run, uint64_t count, sbk_space *space)
{
    space->spacing = key_partitions(run);
    space->first = space->spacing > 1 ? run->plan.job.partition_index : 0;
    space->items = sbk_portion(count, space->spacing, space->first);
    if (space->items == 0 && count > 0 && !space->once) {
        space->first %= count;
        space->items = 1;
    }
}

static void lay_out_keys(const sbk_run *run, uint32_t flags, sbk_space *space)
{
    const bool existing = flags & SBK_OP_EXISTING;
    const uint64_t count = run->target.listed ? run->plan.options.keys : run->key_count;
    /* Transactions that write the same keys in different orders deadlock. */
    space->exclusive = (flags & SBK_OP_WRITE) && run->plan.job.sync_every > 1;
    if (existing && run->target.listed) {
        space->items = run->key_count;
    } else if (existing || run->plan.options.keys || (count && space->access != SBK_SEQUENTIAL)) {
        take_node_share(run, count, space);
    } else {
        /* New keys must leave no gaps, or no later run could find them: no random order here. */
        const bool scattered =
            space->access != SBK_SEQUENTIAL && counted_keys(run) > 0 && !run->plan.options.bytes;
        space->access = scattered ? SBK_SHUFFLE : SBK_SEQUENTIAL;
        take_node_share(run, scattered ? counted_keys(run) : ENDLESS, space);
    }
}

static bool has_own_extent(const sbk_worker *worker)
{
    return worker->info.extent.length > 0;
}

static sbk_extent extent_of(const sbk_worker *worker)
{
    return has_own_extent(worker) ? worker->info.extent : worker->run->target.extent;
}

static void lay_out_bytes(const sbk_worker *worker, uint32_t flags, sbk_space *space)
{
    const sbk_plan *plan = &worker->run->plan;
    const bool fixed = plan->sizes.kind == SBK_SIZE_FIXED, writes = flags & SBK_OP_WRITE;
    space->first = extent_of(worker).offset;
    space->spacing = plan->sizes.granule;
    space->items = extent_of(worker).length / space->spacing;
    space->exclusive = writes && fixed;
    if (space->access != SBK_SEQUENTIAL)
        return;
    const bool counted = fixed && plan->records != SBK_UNLIMITED;
    /* Writers that readers follow take alternate records, which keeps the file nearly gapless. */
    space->contiguous = counted || !fixed || !writes;
    if (counted && worker->group->plan->op_count == 1)
        space->items =
            SBK_MIN(space->items, has_own_extent(worker) ? worker->records : plan->records);
}

/* Workers that each keep to their own share stop at different points, and so leave gaps. */
static bool takes_turns(const sbk_worker *worker, uint32_t flags, const sbk_space *space)
{
    const sbk_run *run = worker->run;
    const sbk_group_plan *group = worker->group->plan;
    const bool even = run->plan.records != SBK_UNLIMITED && run->plan.bytes == SBK_UNLIMITED &&
                      run->plan.duration_ns == SBK_UNLIMITED && group->op_count == 1 &&
                      (space->addressing == SBK_KEYS || run->plan.sizes.kind == SBK_SIZE_FIXED);
    return (flags & SBK_OP_SENDS) && !sbk_layout_needs_data(run, flags) && !even && !run->follows &&
           group->workers > 1 && !has_own_extent(worker);
}

static void start_picker(sbk_worker *worker, uint32_t choice)
{
    const sbk_run *run = worker->run;
    const sbk_job *job = &run->plan.job;
    const uint32_t op = worker->group->plan->ops[choice], flags = flags_of(run, op);
    sbk_space space = {
        .addressing = run->target.addressing,
        .access = job->access,
        .theta = run->plan.theta,
        .sizes = &run->plan.sizes,
        .spacing = 1,
        .once = (flags & SBK_OP_CONSUMES) || (job->once && !(flags & SBK_OP_WRITE)),
        .seed = sbk_mix(job->seed),
    };
    if (space.once && space.access != SBK_SEQUENTIAL)
        space.access = SBK_SHUFFLE;
    if (space.addressing == SBK_KEYS)
        lay_out_keys(run, flags, &space);
    if (space.addressing == SBK_BYTES)
        lay_out_bytes(worker, flags, &space);
    if (takes_turns(worker, flags, &space))
        space.turn = &worker->group->turn;
    const bool alone = has_own_extent(worker);
    sbk_picker_start(&worker->pickers[choice], &space, alone ? 0 : worker->info.number,
                     alone ? 1 : worker->group->plan->workers, sbk_mix(worker->stamp + op));
}

static uint64_t target_size(const sbk_run *run)
{
    const sbk_group *group = &run->groups[run->plan.job.writers ? SBK_WRITERS : SBK_READERS];
    if (run->target.addressing == SBK_KEYS) {
        const uint64_t nodes = run->target.listed ? 1 : key_partitions(run);
        const uint64_t keys =
            sbk_portion(run->key_count, nodes, run->plan.job.partition_index % nodes);
        return (uint64_t)fmin((double)keys * run->plan.sizes.mean, ENDLESS);
    }
    uint64_t own = 0;
    for (uint32_t i = 0; i < group->plan->workers; i++)
        own += group->workers[i].info.extent.length;
    const uint64_t length = own ? own : run->target.extent.length;
    return length - length % run->plan.sizes.granule;
}

/* Whether reads get values of whatever size an earlier run gave them. */
static bool reads_stored_sizes(const sbk_run *run)
{
    const sbk_group_plan *groups = run->plan.groups;
    return run->target.addressing == SBK_KEYS && !run->follows &&
           ((groups[SBK_WRITERS].flags | groups[SBK_READERS].flags) & SBK_OP_RECEIVES);
}

/* With one size, a limit on bytes is a limit on records, which is cheaper and shared out evenly. */
static int settle_byte_limit(sbk_run *run, sbk_error *error)
{
    sbk_plan *plan = &run->plan;
    if (plan->job.target_percent > 0)
        plan->bytes =
            (uint64_t)fmin((double)target_size(run) * plan->job.target_percent / 100, ENDLESS);
    if (plan->bytes == 0)
        return sbk_fail(error, "-bytes %s of an empty target is nothing", plan->options.bytes);
    plan->weighs_reads = plan->job.bytes > 0 && reads_stored_sizes(run);
    if (plan->bytes != SBK_UNLIMITED && plan->sizes.kind == SBK_SIZE_FIXED && !plan->weighs_reads) {
        plan->records = SBK_MIN(plan->records, (plan->bytes - 1) / plan->sizes.max + 1);
        plan->bytes = SBK_UNLIMITED;
    }
    return 0;
}

static uint64_t share_of_limit(const sbk_worker *worker, uint64_t limit)
{
    const bool follower = worker->run->follows && worker->group->plan->reads;
    if (limit == SBK_UNLIMITED || follower)
        return SBK_UNLIMITED;
    return sbk_portion(limit, worker->group->plan->workers, worker->info.number);
}

/* In whole records where they have one size, so that the workers do not each round up. */
static uint64_t share_of_bytes(const sbk_worker *worker)
{
    const sbk_plan *plan = &worker->run->plan;
    if (plan->bytes == SBK_UNLIMITED || plan->sizes.kind != SBK_SIZE_FIXED)
        return share_of_limit(worker, plan->bytes);
    const uint64_t records = (SBK_MIN(plan->bytes, ENDLESS) - 1) / plan->sizes.max + 1;
    return share_of_limit(worker, records) * plan->sizes.max;
}

static void assign_worker(sbk_worker *worker)
{
    const sbk_run *run = worker->run;
    const sbk_group_plan *group = worker->group->plan;
    worker->records = share_of_limit(worker, run->plan.records);
    worker->bytes = share_of_bytes(worker);
    /* Competing consumers cannot each be sure of an equal share of the messages. */
    worker->pooled = worker->records != SBK_UNLIMITED && run->target.addressing == SBK_MESSAGES &&
                     !run->target.fanout && group->workers > 1 && !group->writes &&
                     (group->flags & SBK_OP_RECEIVES);
    worker->group->pool = run->plan.records;
    worker->stamp =
        sbk_mix(sbk_mix(run->plan.job.seed) + 2 * (uint64_t)worker->info.cluster_number +
                (worker->group == &run->groups[SBK_READERS]));
    worker->pickers = sbk_alloc_aligned(SBK_CACHE_LINE, (group->op_count + 1) * sizeof(sbk_picker));
    for (uint32_t choice = 0; choice < group->op_count; choice++)
        start_picker(worker, choice);
}

/* What a count run would use of items that can be used only once. */
static int check_one_shot_targets(const sbk_run *run, const sbk_group *group, sbk_error *error)
{
    const sbk_group_plan *plan = group->plan;
    if (run->plan.records == SBK_UNLIMITED || run->target.addressing != SBK_KEYS)
        return 0;
    for (uint32_t choice = 0; choice < plan->op_count; choice++) {
        const sbk_operation *operation = &run->driver.hooks.operations[plan->ops[choice]];
        uint64_t turns = 0;
        for (uint32_t i = 0; i < plan->cycle.length; i++)
            turns += plan->cycle.order[i] == choice;
        const double needed = floor((double)run->plan.records * (double)turns / plan->cycle.length);
        const uint64_t items = group->workers[0].pickers[choice].space.items;
        if ((operation->flags & SBK_OP_CONSUMES) && needed > (double)items)
            return sbk_fail(error,
                            "-records asks for %.0f of %s, but there are only %" PRIu64 " items",
                            needed, operation->name, items);
    }
    return 0;
}

static int check_room(const sbk_run *run, sbk_error *error)
{
    const uint64_t granule = run->plan.sizes.granule;
    /* All of a short list may have fallen to other nodes. */
    const bool may_be_empty = run->target.listed && run->plan.job.partition_count > 1;
    if (run->target.addressing == SBK_KEYS && run->key_count == 0 && reads_stored_keys(run) &&
        !may_be_empty)
        return sbk_fail(error, "there is no data%s%s to use: write some first",
                        run->plan.job.dataset ? " in -dataset " : "",
                        run->plan.job.dataset ? run->plan.job.dataset : "");
    for (uint32_t i = 0; run->target.addressing == SBK_BYTES && i < run->worker_count; i++)
        if (run->workers[i].records > 0 && extent_of(&run->workers[i]).length < granule)
            return sbk_fail(error, "the target holds %" PRIu64 " bytes, less than one record",
                            extent_of(&run->workers[i]).length);
    return 0;
}

int sbk_layout_assign(sbk_run *run, sbk_error *error)
{
    if (settle_byte_limit(run, error) != 0)
        return -1;
    for (uint32_t i = 0; i < run->worker_count; i++)
        assign_worker(&run->workers[i]);
    if (check_room(run, error) != 0)
        return -1;
    if (run->follows && run->target.addressing != SBK_MESSAGES)
        sbk_follow_assign(run);
    return check_one_shot_targets(run, &run->groups[SBK_WRITERS], error);
}
