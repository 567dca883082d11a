/*
 * Latency histograms over the whole 64-bit range. Values below 1024 have a bucket each; above, each
 * octave has 512, so a bucket's middle is within 0.1% of all that it holds. An octave takes 4 KiB
 * once it is used. Count, sum, min and max are exact, and merging loses nothing.
 */
#ifndef SBK_HISTOGRAM_H
#define SBK_HISTOGRAM_H

#include "stream/wire.h"

#define SBK_OCTAVE_BITS 9
#define SBK_OCTAVE_BUCKETS (1U << SBK_OCTAVE_BITS)
#define SBK_OCTAVES (64 - SBK_OCTAVE_BITS + 1)
#define SBK_BUCKETS (SBK_OCTAVES * SBK_OCTAVE_BUCKETS)

/* Percentiles are whole numbers, so that ranks are exact: the median is 50 * SBK_PERCENT. */
#define SBK_PERCENT UINT32_C(1000000)
/* A constant with decimals, as in SBK_P(99.9). */
#define SBK_P(percent) ((uint32_t)((percent)*SBK_PERCENT + 0.5))

/* A zeroed one is empty. */
typedef struct sbk_histogram {
    uint64_t count, min, max; /* all 0 when empty */
    uint64_t sum_low, sum_high;
    uint64_t *octaves[SBK_OCTAVES];
    /*
     * A bit for each group of eight counters that is in use. The others are never read or even
     * cleared, so that many thin histograms cost what they hold and stay in the cache.
     */
    uint64_t used[SBK_OCTAVES];
    struct sbk_exact *exact; /* every distinct value, if they are kept */
} sbk_histogram;

/* Makes the percentiles of an empty histogram exact, and of those that it is first merged into. */
void sbk_histogram_keep_values(sbk_histogram *histogram);
void sbk_histogram_add(sbk_histogram *histogram, uint64_t value, uint64_t times);
/* The same for many values, several times faster than one by one. */
void sbk_histogram_add_each(sbk_histogram *histogram, const uint64_t *values, size_t count,
                            uint64_t times);
void sbk_histogram_merge(sbk_histogram *into, const sbk_histogram *from);
/* Releases the memory and leaves an empty histogram. */
void sbk_histogram_free(sbk_histogram *histogram);

/* Appends the encoding that Summary frames use. */
void sbk_histogram_encode(const sbk_histogram *histogram, sbk_buffer *out);
/* Merges one encoded histogram. A malformed one sets cursor->bad, and may be merged in part. */
void sbk_histogram_merge_encoded(sbk_histogram *into, sbk_cursor *cursor);

/* Each figure of an empty histogram is 0. */
double sbk_histogram_sum(const sbk_histogram *histogram);
double sbk_histogram_mean(const sbk_histogram *histogram);
/* Of the population, from the values if they are kept, and else from the buckets. */
double sbk_histogram_stddev(const sbk_histogram *histogram);

typedef struct sbk_quantile {
    uint64_t value;
    uint64_t count; /* of the values in its bucket, or equal to it if values are kept */
} sbk_quantile;

/* By nearest rank, for percentiles in rising order. */
void sbk_histogram_quantiles(const sbk_histogram *histogram, const uint32_t *percentiles,
                             size_t count, sbk_quantile *into);
uint64_t sbk_histogram_percentile(const sbk_histogram *histogram, uint32_t percentile);

typedef struct sbk_bucket {
    uint64_t low, high; /* inclusive */
    uint64_t value;     /* what stands for it: the middle, kept between min and max */
    uint64_t count;
    uint32_t next; /* the index after its own */
} sbk_bucket;

/* Visits those in use, rising: for (sbk_bucket b = {0}; sbk_histogram_next(histogram, &b);) */
bool sbk_histogram_next(const sbk_histogram *histogram, sbk_bucket *bucket);

#endif
