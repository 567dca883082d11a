/* Whole numbers in the pairs of an Options frame. */
#ifndef SBK_COUNTS_H
#define SBK_COUNTS_H

#include <inttypes.h>
#include <stdio.h>

#include "base/pairs.h"
#include "base/units.h"

static inline void sbk_counts_add(sbk_pairs *pairs, const char *name, uint64_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count);
    sbk_pairs_add(pairs, name, text);
}

/* `fallback` stands for one that is absent or no number. */
static inline uint64_t sbk_counts_get(const sbk_pairs *pairs, const char *name, uint64_t fallback)
{
    const char *text = sbk_pairs_get(pairs, name);
    uint64_t count;
    return text && sbk_parse_count(text, &count) ? count : fallback;
}

#endif
