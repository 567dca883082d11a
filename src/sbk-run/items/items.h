/*
 * The items that exist when a job starts. Inside the engine an item is a number. On a target of
 * SBK_KEYS that is its index. On one of SBK_NAMES the listed items come first, and those that the
 * run creates are numbered after them.
 */
#ifndef SBK_ITEMS_H
#define SBK_ITEMS_H

#include "sbk-run/items/catalog.h"
#include "sbk-run/items/description.h"
#include "sbk-run/items/keyspace.h"
#include "workload/plan.h"

/* A zeroed one is empty. */
typedef struct sbk_items {
    bool named;
    uint64_t count;
    sbk_itemset numbers; /* left empty if they are 0 to count - 1 */
    uint64_t top;        /* above the items of all nodes */
    sbk_catalog catalog;
    bool own;       /* these are this node's share, and no other node uses them */
    bool elsewhere; /* some fell to other nodes */
    bool gapless;   /* a search of all the items has found no gap */
} sbk_items;

/* What a search for the items has to go on. */
typedef struct sbk_survey {
    const sbk_plan *plan;
    const sbk_driver *driver;
    sbk_prober prober;
    const sbk_target *target;
    const sbk_description *described;
    bool optional;  /* as in sbk_listing */
    bool staggered; /* other nodes may be under way already */
} sbk_survey;

/* A job that removes or moves items gets only this node's share of them. */
int sbk_items_find(sbk_items *items, const sbk_survey *survey, sbk_error *error);

static inline uint64_t sbk_items_at(const sbk_items *items, uint64_t position)
{
    return items->numbers.count ? sbk_itemset_at(&items->numbers, position) : position;
}

/* Points a request at an item. `size` is what one that this run has created holds. */
static inline void sbk_items_address(const sbk_items *items, uint64_t item, uint64_t size,
                                     sbk_request *request)
{
    if (!items->named) {
        request->index = item;
        request->identity = item + 1;
    } else if (item < items->catalog.count) {
        request->index = item;
        sbk_catalog_name(&items->catalog, item, request);
    } else {
        request->index = item - items->catalog.count;
        request->name = request->version = NULL;
        request->stored_size = size;
    }
}

#endif
