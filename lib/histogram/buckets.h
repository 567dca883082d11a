/* Bucket arithmetic, for use in lib/histogram alone. */
#ifndef SBK_BUCKETS_H
#define SBK_BUCKETS_H

#include "base/memory.h"
#include "base/random.h"
#include "histogram/exact.h"
#include "histogram/histogram.h"

static inline uint32_t sbk_bucket_index(uint64_t value)
{
    const uint32_t shift =
        63 - SBK_OCTAVE_BITS - (uint32_t)__builtin_clzll(value | SBK_OCTAVE_BUCKETS);
    return (shift << SBK_OCTAVE_BITS) + (uint32_t)(value >> shift);
}

/* The counter of a bucket; those of the rest of its octave follow it. */
static inline uint64_t *sbk_bucket_counter(sbk_histogram *histogram, uint32_t index)
{
    uint64_t **octave = &histogram->octaves[index >> SBK_OCTAVE_BITS];
    if (!*octave)
        *octave = sbk_alloc(SBK_OCTAVE_BUCKETS, sizeof **octave);
    return *octave + index % SBK_OCTAVE_BUCKETS;
}

static inline uint64_t sbk_bucket_count(const sbk_histogram *histogram, uint32_t index)
{
    const uint64_t *octave = histogram->octaves[index >> SBK_OCTAVE_BITS];
    return octave ? octave[index % SBK_OCTAVE_BUCKETS] : 0;
}

/* Takes in the exact figures of at least one more value. */
static inline void sbk_histogram_account(sbk_histogram *histogram, uint64_t count, uint64_t min,
                                         uint64_t max, uint64_t sum_low, uint64_t sum_high)
{
    histogram->min = histogram->count ? SBK_MIN(histogram->min, min) : min;
    histogram->max = SBK_MAX(histogram->max, max);
    histogram->count += count;
    histogram->sum_low += sum_low;
    histogram->sum_high += sum_high + (histogram->sum_low < sum_low);
}

/* sbk_histogram_add, for where it runs once for each record. */
static inline void sbk_histogram_put(sbk_histogram *histogram, uint64_t value, uint64_t times)
{
    if (times == 0)
        return;
    sbk_histogram_account(histogram, times, value, value, value * times,
                          sbk_multiply_high(value, times));
    *sbk_bucket_counter(histogram, sbk_bucket_index(value)) += times;
    if (histogram->exact)
        sbk_exact_add(histogram->exact, value, times);
}

#endif
