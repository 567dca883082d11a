/* An ordered list of names and values, which owns its strings. A zeroed one is empty. */
#ifndef SBK_PAIRS_H
#define SBK_PAIRS_H

#include <stddef.h>

typedef struct sbk_pair {
    char *name, *value;
} sbk_pair;

typedef struct sbk_pairs {
    sbk_pair *items;
    size_t count, capacity;
} sbk_pairs;

void sbk_pairs_add(sbk_pairs *pairs, const char *name, const char *value);
void sbk_pairs_add_all(sbk_pairs *pairs, const sbk_pairs *more);
/* Replaces every pair of that name; a NULL value only removes them. */
void sbk_pairs_set(sbk_pairs *pairs, const char *name, const char *value);
/* The last value of that name, or NULL. */
const char *sbk_pairs_get(const sbk_pairs *pairs, const char *name);
void sbk_pairs_free(sbk_pairs *pairs);

#endif
