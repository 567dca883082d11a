#include "sbk-run/items/live.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/portion.h"
#include "sbk-run/source/scatter.h"

/* A removal looks at this many items for one that nobody is using, before it waits for one. */
#define REMOVAL_TRIES 8
/* This many of the hottest ranks keep their item for as long as it exists. */
#define PINNED_RANKS 65536

struct sbk_live {
    pthread_mutex_t lock;
    const sbk_plan *plan;
    sbk_items *items;
    bool shrinks;
    sbk_itemset set;
    uint64_t next_new, creating;
    sbk_buffer sizes; /* of the named items that the run has created, where sizes vary */

    sbk_lease **users; /* a hash table of the leases on items that stay in the set */
    uint64_t user_mask;

    struct {
        uint64_t next, taken;
    } cursors[SBK_MAX_OPERATIONS];
    sbk_zipf *zipf;
    uint64_t zipf_ranks;
    sbk_spread ranks;
    uint64_t *pinned; /* for each rank, its item plus 1 */
};

static void take_initial_items(sbk_live *live)
{
    sbk_items *items = live->items;
    if (items->numbers.count == 0) {
        sbk_itemset_fill(&live->set, items->count);
    } else if (live->shrinks) {
        live->set = items->numbers;
        items->numbers = (sbk_itemset){0};
    } else {
        for (uint64_t position = 0; position < items->count; position++)
            sbk_itemset_add(&live->set, sbk_items_at(items, position));
    }
}

sbk_live *sbk_live_new(const sbk_plan *plan, sbk_items *items, uint64_t slots)
{
    const uint64_t node = sbk_plan_node(plan), nodes = sbk_plan_nodes(plan);
    sbk_live *live = sbk_alloc(1, sizeof *live);
    pthread_mutex_init(&live->lock, NULL);
    live->plan = plan;
    live->items = items;
    live->shrinks = sbk_plan_effects(plan) & SBK_EFFECTS_SHRINKING;
    take_initial_items(live);

    /* Keys are written from 0, as in a fill, unless that could bring back a removed one. */
    const uint64_t rounds = (items->top + nodes - 1) / nodes;
    live->next_new = node + (items->named ? items->top : live->shrinks ? rounds * nodes : 0);
    for (live->user_mask = 1; live->user_mask < slots;)
        live->user_mask = 2 * live->user_mask + 1;
    live->users = sbk_alloc((size_t)live->user_mask + 1, sizeof(sbk_lease *));
    if (live->shrinks && plan->job.access == SBK_ZIPF)
        live->pinned = sbk_alloc(PINNED_RANKS, sizeof *live->pinned);
    /* Nodes that share the items go through them from different places. */
    const uint64_t start = items->own ? 0 : sbk_portions_before(items->count, nodes, node);
    for (size_t op = 0; start < items->count && op < SBK_MAX_OPERATIONS; op++)
        live->cursors[op].next =
            plan->job.access == SBK_SEQUENTIAL ? sbk_itemset_at(&live->set, start) : start;
    return live;
}

void sbk_live_free(sbk_live *live)
{
    pthread_mutex_destroy(&live->lock);
    sbk_itemset_free(&live->set);
    sbk_buffer_free(&live->sizes);
    free((void *)live->users);
    free(live->zipf);
    free(live->pinned);
    free(live);
}

static sbk_lease **users_of(const sbk_live *live, uint64_t item)
{
    return &live->users[sbk_mix(item) & live->user_mask];
}

static bool is_in_use(const sbk_live *live, uint64_t item)
{
    const sbk_lease *lease = *users_of(live, item);
    while (lease && lease->item != item)
        lease = lease->next;
    return lease != NULL;
}

static void start_using(sbk_live *live, sbk_lease *lease)
{
    lease->link = users_of(live, lease->item);
    lease->next = *lease->link;
    if (lease->next)
        lease->next->link = &lease->next;
    *lease->link = lease;
}

static void stop_using(sbk_lease *lease)
{
    *lease->link = lease->next;
    if (lease->next)
        lease->next->link = lease->link;
}

/* The table has room to spare, and ranks beyond the set are drawn again. */
static uint64_t draw_rank(sbk_live *live, uint64_t *random)
{
    const uint64_t count = live->set.count;
    if (count > live->zipf_ranks || count < live->zipf_ranks / 4) {
        free(live->zipf);
        live->zipf_ranks = count + count / 2;
        live->zipf = sbk_zipf_new(live->zipf_ranks, live->plan->theta);
    }
    uint64_t rank;
    do
        rank = sbk_zipf_draw(live->zipf, random);
    while (rank >= count);
    return rank;
}

/* In a set that only grows, the first items keep the ranks that they have on every node. */
static uint64_t item_of_rank(sbk_live *live, uint64_t rank)
{
    uint64_t *pin = live->pinned && rank < PINNED_RANKS ? &live->pinned[rank] : NULL;
    if (pin && *pin > 0 && sbk_itemset_has(&live->set, *pin - 1))
        return *pin - 1;
    const uint64_t ranked = live->shrinks ? live->set.count : live->items->count;
    if (live->ranks.count != ranked)
        live->ranks = sbk_spread_of(ranked, live->plan->options.seed);
    const uint64_t item =
        sbk_itemset_at(&live->set, rank < ranked ? sbk_spread_out(&live->ranks, rank) : rank);
    if (pin)
        *pin = item + 1;
    return item;
}

static uint64_t choose_to_use(sbk_live *live, uint32_t op, uint64_t *random)
{
    const sbk_job *job = &live->plan->job;
    const uint64_t count = live->set.count;
    uint64_t *cursor = &live->cursors[op].next;
    if (job->access == SBK_SEQUENTIAL) {
        const uint64_t item = sbk_itemset_from(&live->set, *cursor);
        *cursor = item + 1;
        return item;
    }
    if (job->access == SBK_SHUFFLE || job->once) {
        const sbk_shuffle order = sbk_shuffle_of(count, job->seed + *cursor / count);
        return sbk_itemset_at(&live->set, sbk_shuffled(&order, (*cursor)++ % count));
    }
    return job->access == SBK_ZIPF ? item_of_rank(live, draw_rank(live, random))
                                   : sbk_itemset_at(&live->set, sbk_random_below(random, count));
}

/* Sequential access removes the oldest item. Any other removes one at random. */
static bool choose_to_remove(sbk_live *live, sbk_live_user *user, uint64_t *item)
{
    if (!user->waiting) {
        const bool oldest = live->plan->job.access == SBK_SEQUENTIAL;
        user->victim = sbk_itemset_at(
            &live->set, oldest ? 0 : sbk_random_below(&user->random, live->set.count));
        for (int tried = 1; tried < REMOVAL_TRIES && is_in_use(live, user->victim); tried++)
            user->victim = sbk_itemset_from(&live->set, user->victim + 1);
        sbk_itemset_remove(&live->set, user->victim);
    }
    *item = user->victim;
    user->waiting = is_in_use(live, *item);
    return !user->waiting;
}

/* Where the size of a named item that the run has created is kept, or NULL if it need not be. */
static uint64_t *size_cell(sbk_live *live, uint64_t item)
{
    const sbk_items *items = live->items;
    if (!items->named || item < items->top || live->plan->sizes.kind == SBK_SIZE_FIXED)
        return NULL;
    const size_t at = (size_t)((item - items->top) / sbk_plan_nodes(live->plan)) * sizeof(uint64_t);
    if (at >= live->sizes.size) {
        sbk_buffer_reserve(&live->sizes, at + sizeof(uint64_t) - live->sizes.size);
        live->sizes.size = at + sizeof(uint64_t);
    }
    return (void *)(live->sizes.data + at);
}

static bool removes(sbk_effect effect)
{
    return SBK_EFFECT(effect) & SBK_EFFECTS_SHRINKING;
}

static bool creates(sbk_effect effect)
{
    return effect == SBK_CREATES || effect == SBK_MOVES;
}

static sbk_live_answer lease_existing(sbk_live *live, sbk_live_user *user, sbk_lease *lease,
                                      uint32_t op)
{
    const sbk_operation *operation = &live->plan->operations[op];
    if (removes(operation->effect) && (live->set.count > 0 || user->waiting))
        return choose_to_remove(live, user, &lease->item) ? SBK_LIVE_LEASED : SBK_LIVE_BUSY;
    if (live->set.count == 0)
        return live->creating > 0 ? SBK_LIVE_FILLING : SBK_LIVE_EMPTY;
    if (live->plan->job.once && !(operation->flags & SBK_OP_WRITE) &&
        live->cursors[op].taken++ >= live->items->count)
        return SBK_LIVE_PASS_OVER;
    lease->item = choose_to_use(live, op, &user->random);
    start_using(live, lease);
    return SBK_LIVE_LEASED;
}

sbk_live_answer sbk_live_lease(sbk_live *live, sbk_live_user *user, sbk_lease *lease,
                               sbk_request *request)
{
    const sbk_effect effect = live->plan->operations[request->op].effect;
    pthread_mutex_lock(&live->lock);
    const sbk_live_answer answer =
        effect == SBK_CREATES ? SBK_LIVE_LEASED : lease_existing(live, user, lease, request->op);
    if (answer == SBK_LIVE_LEASED && creates(effect)) {
        lease->created = live->next_new;
        live->next_new += sbk_plan_nodes(live->plan);
        live->creating++;
        request->destination = lease->created - live->items->catalog.count;
    }
    if (answer == SBK_LIVE_LEASED) {
        const uint64_t item = effect == SBK_CREATES ? lease->created : lease->item;
        const uint64_t *size = effect == SBK_CREATES ? NULL : size_cell(live, item);
        sbk_items_address(live->items, item, size ? *size : request->size, request);
    }
    pthread_mutex_unlock(&live->lock);
    return answer;
}

/* An item whose removal failed may or may not exist, so it stays out of the set. */
void sbk_live_return(sbk_live *live, sbk_lease *lease, const sbk_request *request, bool succeeded)
{
    const sbk_operation *operation = &live->plan->operations[request->op];
    const bool sends = operation->flags & SBK_OP_SENDS;
    pthread_mutex_lock(&live->lock);
    if (sbk_needs_item(operation->effect) && !removes(operation->effect))
        stop_using(lease);
    live->creating -= creates(operation->effect);
    if (succeeded && creates(operation->effect))
        sbk_itemset_add(&live->set, lease->created);
    uint64_t *size =
        succeeded && (sends || creates(operation->effect))
            ? size_cell(live, creates(operation->effect) ? lease->created : lease->item)
            : NULL;
    if (size)
        *size = sends ? request->size : request->stored_size;
    pthread_mutex_unlock(&live->lock);
}
