/* How often each distinct value occurred, for exact percentiles. */
#ifndef SBK_EXACT_H
#define SBK_EXACT_H

#include "histogram/histogram.h"

/* A hash table in which a count of 0 marks a free slot. A zeroed one is empty. */
typedef struct sbk_exact {
    sbk_quantile *slots;
    size_t distinct, capacity;
} sbk_exact;

void sbk_exact_add(sbk_exact *exact, uint64_t value, uint64_t times);
void sbk_exact_add_many(sbk_exact *exact, const uint64_t *values, size_t count);
void sbk_exact_merge(sbk_exact *into, const sbk_exact *from);
void sbk_exact_free(sbk_exact *exact);

static inline size_t sbk_histogram_distinct(const sbk_histogram *histogram)
{
    return histogram->exact ? histogram->exact->distinct : 0;
}

#endif
