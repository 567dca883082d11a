#include "sbk-run/items/items.h"

#include <inttypes.h>

#include "base/memory.h"

typedef struct collector {
    sbk_listing listing; /* first, so that it leads back to the rest */
    sbk_items *items;
    uint32_t node, nodes; /* of the share to keep */
    uint64_t limit;       /* of the indexes to keep */
    /* A node that starts late lists items that the others have created and are still using. */
    bool by_maker;
} collector;

static uint32_t node_of(const collector *self, const sbk_item *item)
{
    const uint32_t maker = self->by_maker && SBK_HAS(item, maker) ? item->maker : 0;
    return maker > 0 && maker <= self->nodes ? maker - 1
                                             : sbk_catalog_node_of(item->name, self->nodes);
}

static bool wants(const sbk_listing *listing, const sbk_item *item)
{
    const collector *self = (const collector *)listing;
    const bool wanted = self->nodes == 1 || node_of(self, item) == self->node;
    self->items->elsewhere |= !wanted;
    return wanted;
}

static bool add_named(sbk_listing *listing, const sbk_item *item)
{
    if (!wants(listing, item))
        return false;
    sbk_catalog_add(&((collector *)listing)->items->catalog, item);
    return true;
}

static bool add_numbered(sbk_listing *listing, const sbk_item *item)
{
    collector *self = (collector *)listing;
    if (item->index >= SBK_ITEMSET_LIMIT)
        return false;
    self->items->top = SBK_MAX(self->items->top, item->index + 1);
    const bool wanted = item->index < self->limit && item->index % self->nodes == self->node;
    self->items->elsewhere |= !wanted;
    if (wanted)
        sbk_itemset_add(&self->items->numbers, item->index);
    return wanted;
}

static bool shrinks(const sbk_survey *survey)
{
    return sbk_plan_effects(survey->plan) & SBK_EFFECTS_SHRINKING;
}

static collector collector_for(sbk_items *items, const sbk_survey *survey)
{
    const sbk_plan *plan = survey->plan;
    const bool divides = shrinks(survey) && !survey->target->own_items;
    items->own = shrinks(survey) || survey->target->own_items;
    return (collector){
        {sizeof(sbk_listing), items->named ? add_named : add_numbered, wants, survey->optional},
        items,
        .node = divides ? sbk_plan_node(plan) : 0,
        .nodes = divides ? sbk_plan_nodes(plan) : 1,
        .limit = plan->job.keys ? plan->job.keys : UINT64_MAX,
        .by_maker = survey->staggered &&
                    (sbk_plan_effects(plan) & (SBK_EFFECT(SBK_CREATES) | SBK_EFFECT(SBK_MOVES)))};
}

/* Lists the items, or else probes for each one that `space` leaves in doubt. */
static int enumerate(sbk_items *items, const sbk_survey *survey, sbk_keyspace space,
                     sbk_error *error)
{
    const sbk_driver *driver = survey->driver;
    collector self = collector_for(items, survey);
    int result = driver->list ? driver->list(survey->prober.store, &self.listing, error) : 1;
    if (result > 0) {
        sbk_itemset all = {0};
        result = space.top > 0 ? 0 : sbk_keyspace_find(&survey->prober, 0, &space, error);
        if (survey->described->gaps)
            space.count = 0;
        if (result == 0)
            result = sbk_keyspace_collect(&survey->prober, &space, &all, error);
        for (uint64_t index = 0; index < all.top; index++)
            if (sbk_itemset_has(&all, index))
                add_numbered(&self.listing, &(sbk_item){sizeof(sbk_item), index});
        sbk_itemset_free(&all);
    }
    items->count = items->numbers.count;
    items->gapless = !items->elsewhere && items->count == items->top;
    return result;
}

static void assume(sbk_items *items, uint64_t count)
{
    sbk_itemset_free(&items->numbers);
    items->count = items->top = count;
}

static void report(const sbk_items *items, const sbk_survey *survey)
{
    const sbk_host *host = survey->plan->job.host;
    if (items->elsewhere || items->count == items->top)
        host->fact("keys", "%" PRIu64, items->count);
    else
        host->fact("keys", "%" PRIu64 " of the first %" PRIu64, items->count, items->top);
    if (!items->elsewhere && items->count < survey->described->items)
        host->finding("catalog-truncated",
                      "the data set was written with %" PRIu64 " items, but only %" PRIu64
                      " are there, and only those are used",
                      survey->described->items, items->count);
}

static int find_numbered(sbk_items *items, const sbk_survey *survey, sbk_error *error)
{
    const sbk_plan *plan = survey->plan;
    /* Some stores delete an absent item with success, so a job that deletes must be sure. */
    const bool in_doubt = survey->described->gaps || shrinks(survey);
    sbk_keyspace space = {0};
    if (!in_doubt &&
        sbk_keyspace_find(&survey->prober, survey->described->items, &space, error) != 0)
        return -1;
    if (!in_doubt && space.count == space.top)
        assume(items, space.count);
    else if (enumerate(items, survey, space, error) != 0)
        return -1;
    report(items, survey);
    if (shrinks(survey) || survey->optional)
        return 0;

    /* Items that end exactly at the run's count were all written, so their gaps are lost data. */
    const uint64_t counted = sbk_plan_shared_records(plan);
    if (!in_doubt && items->top == counted)
        assume(items, counted);
    /* Misses are welcome, so the keys asked for need not exist. */
    if (plan->options.allow_misses && (items->count == 0 || plan->job.access == SBK_SEQUENTIAL))
        assume(items, SBK_MAX(items->top, SBK_MAX(counted, 1)));
    return 0;
}

int sbk_items_find(sbk_items *items, const sbk_survey *survey, sbk_error *error)
{
    const sbk_plan *plan = survey->plan;
    const sbk_driver *driver = survey->driver;
    if (items->named) {
        collector self = collector_for(items, survey);
        const int result =
            driver->list ? driver->list(survey->prober.store, &self.listing, error) : 0;
        items->count = items->top = items->catalog.count;
        return result < 0 ? -1 : 0;
    }
    if (driver->probe && (plan->job.keys == 0 || shrinks(survey)))
        return find_numbered(items, survey, error);
    assume(items, plan->job.keys);
    return 0;
}
