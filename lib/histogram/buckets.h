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

#define SBK_GROUP_BUCKETS (SBK_OCTAVE_BUCKETS / 64)

/* The place of a bucket's group among the bits of `used`. */
static inline uint32_t sbk_bucket_group(uint32_t index)
{
    return index / SBK_GROUP_BUCKETS % 64;
}

/* Brings groups of an octave into use, a bit for each. */
void sbk_histogram_use_groups(sbk_histogram *histogram, uint32_t octave, uint64_t groups);

/* The counters of `count` buckets from this one on, all in its octave. */
static inline uint64_t *sbk_bucket_counters(sbk_histogram *histogram, uint32_t index,
                                            uint32_t count)
{
    const uint32_t octave = index >> SBK_OCTAVE_BITS;
    const uint64_t groups = (UINT64_C(2) << sbk_bucket_group(index + count - 1)) -
                            (UINT64_C(1) << sbk_bucket_group(index));
    if (groups & ~histogram->used[octave])
        sbk_histogram_use_groups(histogram, octave, groups);
    return histogram->octaves[octave] + index % SBK_OCTAVE_BUCKETS;
}

static inline uint64_t *sbk_bucket_counter(sbk_histogram *histogram, uint32_t index)
{
    const uint32_t octave = index >> SBK_OCTAVE_BITS;
    if (!(histogram->used[octave] >> sbk_bucket_group(index) & 1))
        sbk_histogram_use_groups(histogram, octave, UINT64_C(1) << sbk_bucket_group(index));
    return histogram->octaves[octave] + index % SBK_OCTAVE_BUCKETS;
}

static inline uint64_t sbk_bucket_count(const sbk_histogram *histogram, uint32_t index)
{
    const uint32_t octave = index >> SBK_OCTAVE_BITS;
    return histogram->used[octave] >> sbk_bucket_group(index) & 1
               ? histogram->octaves[octave][index % SBK_OCTAVE_BUCKETS]
               : 0;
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
