#include "sbk-run/layout.h"

#include <inttypes.h>
#include <math.h>

#include "sbk-run/dataset.h"
#include "sbk-run/source/churner.h"
#include "sbk-run/worker/worker.h"

#define MOST_ENDPOINTS 1024

static bool shrinks(const sbk_plan *plan)
{
    return sbk_plan_has_items(plan) && (sbk_plan_effects(plan) & SBK_EFFECTS_SHRINKING);
}

/* The first of the group's choices that stores new data, or -1. */
static int creating_choice(const sbk_plan *plan, const sbk_group_plan *group)
{
    for (uint32_t i = 0; i < group->op_count; i++)
        if (plan->operations[group->ops[i]].effect == SBK_CREATES)
            return (int)i;
    return -1;
}

static bool can_follow(const sbk_run *run)
{
    const sbk_plan *plan = &run->plan;
    const sbk_group_plan *writers = &plan->groups[SBK_WRITERS];
    return plan->job.mixed && run->target.read_source != SBK_READ_STORED && !shrinks(plan) &&
           creating_choice(plan, writers) >= 0 && (writers->flags & SBK_OP_SENDS) &&
           (plan->groups[SBK_READERS].effects & SBK_EFFECTS_ON_ITEMS);
}

/* Whether some operation needs items that were there before the run. */
static bool needs_stored_items(const sbk_run *run)
{
    const sbk_group_plan *groups = run->plan.groups;
    return sbk_plan_has_items(&run->plan) &&
           ((groups[SBK_WRITERS].effects | (run->follows ? 0 : groups[SBK_READERS].effects)) &
            SBK_EFFECTS_ON_ITEMS);
}

static int find_items(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const sbk_job *job = &plan->job;
    const bool named = plan->can.addressing == SBK_NAMES;
    /* Listed items, if there are any, take the place of the writers' for the readers. */
    const bool may_yield = run->follows && named && run->target.read_source == SBK_READ_ANY;
    const bool chooses = job->keys > 0 || job->access != SBK_SEQUENTIAL || job->target_percent > 0;
    run->items.named = named;
    if (!needs_stored_items(run) && !may_yield && (named || !chooses))
        return 0;
    const sbk_survey survey = {plan,           &run->driver.hooks, sbk_dataset_prober(run),
                               &run->target,   &run->description,  !needs_stored_items(run),
                               !run->conducted};
    if (sbk_items_find(&run->items, &survey, error) != 0)
        return -1;
    run->follows &= !may_yield || run->items.count == 0;
    if (needs_stored_items(run) && run->items.count == 0 && !run->items.elsewhere)
        return sbk_fail(error, "there is no data%s%s to use: write some first",
                        job->dataset ? " in -dataset " : "", job->dataset ? job->dataset : "");
    return 0;
}

int sbk_layout_survey(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const sbk_group_plan *writers = &plan->groups[SBK_WRITERS],
                         *readers = &plan->groups[SBK_READERS];
    if (run->target.endpoint_count > MOST_ENDPOINTS)
        return sbk_fail(error, "more than %d endpoints", MOST_ENDPOINTS);
    run->follows = can_follow(run);
    if (sbk_plan_has_items(plan) && find_items(run, error) != 0)
        return -1;
    if (plan->can.addressing == SBK_NAMES && plan->job.mixed &&
        (readers->effects & SBK_EFFECTS_ON_ITEMS))
        plan->job.host->fact("read source", run->follows ? "published" : "catalog");
    run->followed_op = run->follows ? writers->ops[creating_choice(plan, writers)] : UINT32_MAX;
    run->end_to_end =
        run->follows && (readers->flags & SBK_OP_RECEIVES) && !plan->options.read_only;
    /* Readers that follow are held to the rate by the writers; a second schedule would only lag. */
    run->groups[SBK_WRITERS].paced = plan->pace.per_second > 0 && plan->job.writers > 0;
    run->groups[SBK_READERS].paced =
        plan->pace.per_second > 0 && plan->job.readers > 0 && !run->follows;
    return 0;
}

/* What is settled for all the workers of a group while they are given their sources. */
typedef struct crew {
    sbk_run *run;
    sbk_group *group;
    const sbk_ground *ground;
    sbk_feed **feeds; /* of each writer */
    int refill;       /* as for sbk_churner_new */
    sbk_limits limits;
    bool churns, follows;
    bool consumes; /* it takes messages, perhaps in batches */
    sbk_turns turns;
    sbk_zipf *zipf; /* the last that was made, over `zipf_places` */
    uint64_t zipf_places;
} crew;

/* Whether the items that the group creates join those that it uses. */
static bool grows(const crew *team)
{
    const sbk_plan *plan = &team->run->plan;
    const sbk_group_plan *group = team->group->plan;
    const int choice = creating_choice(plan, group);
    if (choice < 0 || !sbk_plan_has_items(plan) || !(group->effects & SBK_EFFECTS_ON_ITEMS) ||
        team->run->follows || plan->job.once || plan->can.transactional ||
        team->ground->items >= SBK_ITEMSET_LIMIT)
        return false;
    return !sbk_share_space(plan, group, group->ops[choice], team->ground, team->limits, NULL)
                .existing;
}

static bool is_metered(const crew *team)
{
    return team->limits.bytes != SBK_UNLIMITED || team->consumes;
}

static void describe_kinds(const crew *team)
{
    sbk_run *run = team->run;
    const sbk_plan *plan = &run->plan;
    sbk_group *group = team->group;
    for (uint32_t i = 0; i < group->plan->op_count; i++) {
        const sbk_operation *operation = &plan->operations[group->plan->ops[i]];
        const bool writes = operation->flags & SBK_OP_WRITE;
        const bool receives = operation->flags & SBK_OP_RECEIVES;
        const bool placed = plan->can.addressing != SBK_MESSAGES;
        group->kinds[i] =
            (sbk_kind){.op = group->plan->ops[i],
                       .flags = operation->flags,
                       .effect = operation->effect,
                       .role = writes ? SBK_ROLE_WRITE : SBK_ROLE_READ,
                       .writes = writes,
                       .followed_up = group->paced || run->follows || team->churns ||
                                      is_metered(team) || run->driver.hooks.identify ||
                                      run->items.named || (receives && plan->job.wants_data) ||
                                      (writes && plan->can.transactional),
                       .finds_size = receives && plan->can.addressing != SBK_BYTES,
                       .read = receives && placed && !team->follows ? &run->read : NULL};
    }
}

static sbk_limits limits_of(const crew *team, const sbk_worker *worker)
{
    return sbk_share_extent_limits(&team->run->plan, team->group->plan, team->limits,
                                   worker->info.number, worker->info.extent.length);
}

/* Workers round their percentages up one by one, so the group's count is the sum of theirs. */
static void sum_records(crew *team)
{
    if (team->limits.records == SBK_UNLIMITED)
        return;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < team->group->plan->workers; i++)
        sum += limits_of(team, &team->group->workers[i]).records;
    team->limits.records = sum;
}

static sbk_quota quota_of(const crew *team, const sbk_worker *worker)
{
    const sbk_plan *plan = &team->run->plan;
    sbk_group *group = team->group;
    sbk_limits own = limits_of(team, worker);
    sbk_pool *pool = group->pool.workers ? &group->pool : NULL;
    if (pool)
        *(pool->of_bytes ? &own.bytes : &own.records) = SBK_UNLIMITED;
    const bool batches = team->consumes && !group->paced && team->limits.bytes == SBK_UNLIMITED;
    return (sbk_quota){.records = own.records,
                       .bytes = own.bytes,
                       .limits_bytes = own.bytes != SBK_UNLIMITED,
                       .deadline_ns = &group->deadline_ns,
                       .pool = pool,
                       .batch_takers =
                           batches ? (uint64_t)worker->depth * (pool ? pool->workers : 1) : 0,
                       .read_size = SBK_MAX((uint64_t)plan->sizes.mean, 1)};
}

static void start_picker(crew *team, const sbk_worker *worker, uint32_t choice, sbk_picker *picker)
{
    const sbk_plan *plan = &team->run->plan;
    const sbk_group_plan *group = team->group->plan;
    const bool alone = worker->info.extent.length > 0;
    const sbk_limits limits = alone ? limits_of(team, worker) : team->limits;
    const sbk_space space = sbk_share_space(plan, group, group->ops[choice], team->ground, limits,
                                            alone ? &worker->info.extent : NULL);
    const bool zipf = space.access == SBK_ZIPF && space.places > 0;
    if (zipf && space.places != team->zipf_places) {
        team->zipf = sbk_zipf_new(space.places, plan->theta);
        team->zipf_places = space.places;
    }
    /* Nodes that were started by hand have seeds of their own, but must agree on the hot places. */
    const sbk_picker_setup setup = {.worker = alone ? 0 : worker->info.number,
                                    .workers = alone ? 1 : group->workers,
                                    .own_seed = sbk_mix(worker->stamp + choice),
                                    .order_seed = zipf ? plan->options.seed : plan->job.seed,
                                    .zipf = team->zipf,
                                    .turn = &team->group->turn};
    sbk_picker_start(picker, &space, &setup);
}

static sbk_source *make_generator(crew *team, sbk_worker *worker, const sbk_source *base)
{
    sbk_run *run = team->run;
    const sbk_group_plan *group = team->group->plan;
    const bool placed = run->plan.can.addressing != SBK_MESSAGES;
    sbk_generator *generator = sbk_generator_new(
        base, group->op_count, sbk_plan_has_items(&run->plan) ? &run->items : NULL, placed);
    for (uint32_t choice = 0; placed && choice < group->op_count; choice++)
        if (base->kinds[choice].effect != SBK_NO_EFFECT)
            start_picker(team, worker, choice, &generator->pickers[choice]);
    if (placed && run->follows) {
        worker->feed = sbk_feed_new(generator, (uint32_t)creating_choice(&run->plan, group));
        team->feeds[worker->info.number] = worker->feed;
    }
    return &generator->source;
}

static sbk_source *make_churner(const crew *team, const sbk_source *base, uint64_t seed)
{
    sbk_run *run = team->run;
    const sbk_plan *plan = &run->plan;
    const sbk_group_plan *group = team->group->plan, *writers = &plan->groups[SBK_WRITERS];
    const bool supplied = group != writers && creating_choice(plan, writers) >= 0;
    return sbk_churner_new(base, run->live, team->refill,
                           supplied ? &run->groups[SBK_WRITERS].loading : NULL, seed);
}

static void assign_worker(crew *team, sbk_worker *worker)
{
    const sbk_run *run = team->run;
    const sbk_plan *plan = &run->plan;
    const sbk_group *group = team->group;
    sbk_seat seat =
        sbk_share_seat(plan, group->plan, team->limits, worker->info.number, group->paced);
    if (team->limits.records != SBK_UNLIMITED)
        seat.records = limits_of(team, worker).records;
    worker->stamp = sbk_mix(sbk_mix(plan->job.seed) + 2 * seat.worker + !group->plan->writes);
    sbk_source base = {.kinds = group->kinds,
                       .quota = quota_of(team, worker),
                       .metered = is_metered(team),
                       .nap = &worker->nap};
    sbk_mixer_start(&base.mixer, &team->turns, &plan->sizes, &seat, sbk_mix(~worker->stamp));
    if (team->churns)
        worker->source = make_churner(team, &base, sbk_mix(worker->stamp));
    else if (team->follows)
        worker->source =
            sbk_follower_new(&base, team->feeds, plan->job.writers, worker->info.number,
                             plan->job.readers, !sbk_limits_count(run->groups[SBK_WRITERS].limits));
    else
        worker->source = make_generator(team, worker, &base);
    for (uint32_t i = 0; i < worker->depth; i++)
        sbk_source_shape(&base, base.mixer.choice, &worker->slots[i]);
    worker->recorder.salt = worker->info.extent.length > 0 ? worker->info.number : 0;
}

static int check_supply(const crew *team, sbk_error *error)
{
    const sbk_run *run = team->run;
    const sbk_plan *plan = &run->plan;
    const sbk_group *group = team->group;
    const double drain = sbk_plan_share(plan, group->plan, SBK_EFFECT(SBK_REMOVES)) -
                         sbk_plan_share(plan, group->plan, SBK_EFFECT(SBK_CREATES));
    const double needed = floor((double)team->limits.records * drain);
    if (team->churns && team->limits.records != SBK_UNLIMITED && needed > (double)run->items.count)
        return sbk_fail(
            error,
            "-records asks to remove %.0f more items than it creates, but there are only %" PRIu64,
            needed, run->items.count);
    if (plan->job.target_percent > 0 && (team->ground->items + team->ground->extent.length == 0) &&
        !run->items.elsewhere)
        return sbk_fail(error, "-bytes %s of an empty target is nothing", plan->options.bytes);
    for (uint32_t i = 0; plan->can.addressing == SBK_BYTES && i < group->plan->workers; i++) {
        const sbk_worker *worker = &group->workers[i];
        const uint64_t own = worker->info.extent.length;
        const uint64_t length = own ? own : run->target.extent.length;
        if (worker->source->quota.records > 0 && length < plan->sizes.granule)
            return sbk_fail(error, "the target holds %" PRIu64 " bytes, less than one record",
                            length);
    }
    return 0;
}

static void share_pool(const crew *team)
{
    sbk_group *group = team->group;
    const bool of_bytes = team->limits.bytes != SBK_UNLIMITED;
    const uint64_t total = of_bytes ? team->limits.bytes : team->limits.records;
    if (team->consumes && !team->run->plan.can.fanout && !group->plan->writes &&
        group->plan->workers > 1 && total <= INT64_MAX)
        group->pool = (sbk_pool){of_bytes, group->plan->workers, total, (int64_t)total};
}

static int assign_group(sbk_run *run, sbk_group *group, const sbk_ground *ground, sbk_feed **feeds,
                        sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const bool messages = plan->can.addressing == SBK_MESSAGES;
    crew team = {run,
                 group,
                 ground,
                 feeds,
                 .limits = sbk_share_group_limits(plan, group->plan, ground),
                 .follows = run->follows && !group->plan->writes && !messages,
                 .consumes = messages && (group->plan->flags & SBK_OP_RECEIVES),
                 .turns = sbk_turns_of(&group->plan->cycle, &plan->sizes)};
    team.churns = shrinks(plan) || grows(&team);
    if (team.churns && !run->live)
        run->live = sbk_live_new(plan, &run->items, (uint64_t)run->worker_count * plan->can.depth);
    const bool sustains = sbk_plan_share(plan, group->plan, SBK_EFFECT(SBK_CREATES)) >=
                          sbk_plan_share(plan, group->plan, SBK_EFFECT(SBK_REMOVES));
    team.refill = sustains ? creating_choice(plan, group->plan) : -1;
    sum_records(&team);
    group->limits = team.limits;
    share_pool(&team);
    describe_kinds(&team);
    for (uint32_t i = 0; i < group->plan->workers; i++)
        assign_worker(&team, &group->workers[i]);
    return check_supply(&team, error);
}

int sbk_layout_assign(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const sbk_group *first = sbk_run_first_group(run);
    sbk_ground ground = {run->items.count, run->items.own, run->follows, run->target.extent};
    for (uint32_t i = 0; i < first->plan->workers; i++)
        ground.length += first->workers[i].info.extent.length;
    if (plan->can.addressing == SBK_BYTES && plan->sizes.kind != SBK_SIZE_FIXED)
        run->read_block = (uint64_t)plan->sizes.mean;
    sbk_feed **feeds = sbk_alloc(plan->job.writers, sizeof(sbk_feed *));
    int result = 0;
    for (sbk_group *group = run->groups; group < run->groups + SBK_GROUPS && result == 0; group++)
        if (group->plan->workers > 0)
            result = assign_group(run, group, &ground, feeds, error);
    free((void *)feeds);
    return result;
}
