/*
 * A set of item numbers that can find its k-th member. It is a bitmap in pages, with a Fenwick tree
 * of the pages' counts. A page that is full or empty takes no memory, so the set needs at most one
 * bit for each number below its top. It is not thread-safe, but any number of threads may query one
 * that nobody changes.
 */
#ifndef SBK_ITEMSET_H
#define SBK_ITEMSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers that a set can hold are below this. */
#define SBK_ITEMSET_LIMIT (UINT64_C(1) << 36)

/* A zeroed one is empty. */
typedef struct sbk_itemset {
    struct sbk_itemset_page *pages;
    size_t page_count; /* 0 or a power of two */
    uint64_t count;
    uint64_t top; /* above every number that has been a member */
} sbk_itemset;

/* Makes an empty set hold 0 to count - 1. */
void sbk_itemset_fill(sbk_itemset *set, uint64_t count);
void sbk_itemset_add(sbk_itemset *set, uint64_t item);
void sbk_itemset_remove(sbk_itemset *set, uint64_t item);
void sbk_itemset_free(sbk_itemset *set);

bool sbk_itemset_has(const sbk_itemset *set, uint64_t item);
/* The member that has `position` members below it. */
uint64_t sbk_itemset_at(const sbk_itemset *set, uint64_t position);
/* The first member from `item` on, or else the first of all. The set must not be empty. */
uint64_t sbk_itemset_from(const sbk_itemset *set, uint64_t item);

#endif
