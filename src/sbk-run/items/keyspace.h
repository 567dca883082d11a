/* Finds how many numbered items there are by probing for a few hundred of them. */
#ifndef SBK_KEYSPACE_H
#define SBK_KEYSPACE_H

#include <sbk/error.h>

#include "sbk-run/items/itemset.h"

typedef struct sbk_prober {
    int (*probe)(void *store, uint64_t index, uint64_t *size, sbk_error *error);
    void *store;
    /* Told of each probe in a long search. Returns false if the search should be given up. */
    bool (*proceed)(uint64_t done, uint64_t total);
} sbk_prober;

typedef struct sbk_keyspace {
    uint64_t count; /* items 0 to count - 1 exist */
    uint64_t top;   /* more than `count` if items with gaps between them follow */
} sbk_keyspace;

/*
 * `expected` is the number of items that there should be, or 0. If the last of them exists, gaps
 * below it are lost data, which a reader must meet rather than steer around.
 */
int sbk_keyspace_find(const sbk_prober *prober, uint64_t expected, sbk_keyspace *found,
                      sbk_error *error);
/* Fills an empty set with the items of a space that has gaps, probing each one above `count`. */
int sbk_keyspace_collect(const sbk_prober *prober, const sbk_keyspace *space, sbk_itemset *set,
                         sbk_error *error);

#endif
