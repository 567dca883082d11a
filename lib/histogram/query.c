/* The figures that a histogram yields. */
#include <math.h>

#include "histogram/buckets.h"
#include "histogram/exact.h"

static void describe(const sbk_histogram *histogram, uint32_t index, sbk_bucket *bucket)
{
    const uint32_t shift = SBK_MAX(index >> SBK_OCTAVE_BITS, 1U) - 1;
    const uint64_t width = UINT64_C(1) << shift;
    bucket->low = (uint64_t)(index - (shift << SBK_OCTAVE_BITS)) << shift;
    bucket->high = bucket->low + (width - 1);
    bucket->value = SBK_MAX(histogram->min, SBK_MIN(bucket->low + width / 2, histogram->max));
    bucket->count = sbk_bucket_count(histogram, index);
    bucket->next = index + 1;
}

bool sbk_histogram_next(const sbk_histogram *histogram, sbk_bucket *bucket)
{
    const uint32_t last = sbk_bucket_index(histogram->max);
    for (uint32_t index = bucket->next; index <= last; index++) {
        const uint32_t octave = index >> SBK_OCTAVE_BITS;
        const uint64_t ahead = histogram->used[octave] >> sbk_bucket_group(index);
        if (!ahead) {
            index |= SBK_OCTAVE_BUCKETS - 1;
        } else if (!(ahead & 1)) {
            index += ((uint32_t)__builtin_ctzll(ahead) - 1) * SBK_GROUP_BUCKETS;
            index |= SBK_GROUP_BUCKETS - 1;
        } else if (histogram->octaves[octave][index % SBK_OCTAVE_BUCKETS]) {
            describe(histogram, index, bucket);
            return true;
        }
    }
    return false;
}

double sbk_histogram_sum(const sbk_histogram *histogram)
{
    return (double)histogram->sum_high * 0x1p64 + (double)histogram->sum_low;
}

double sbk_histogram_mean(const sbk_histogram *histogram)
{
    return histogram->count ? sbk_histogram_sum(histogram) / (double)histogram->count : 0;
}

static double squared_distance(uint64_t value, double mean)
{
    return ((double)value - mean) * ((double)value - mean);
}

double sbk_histogram_stddev(const sbk_histogram *histogram)
{
    const double mean = sbk_histogram_mean(histogram);
    const sbk_exact *exact = histogram->exact;
    double squares = 0;
    for (size_t i = 0; exact && i < exact->capacity; i++)
        squares += squared_distance(exact->slots[i].value, mean) * (double)exact->slots[i].count;
    for (sbk_bucket bucket = {0}; !exact && sbk_histogram_next(histogram, &bucket);)
        squares += squared_distance(bucket.value, mean) * (double)bucket.count;
    return histogram->count ? sqrt(squares / (double)histogram->count) : 0;
}

/* ceil(count * percentile / 100), at least 1, in steps that cannot overflow. */
static uint64_t rank_of(uint64_t count, uint32_t percentile)
{
    const uint64_t whole = 100 * SBK_PERCENT;
    const uint64_t rank =
        count / whole * percentile + (count % whole * percentile + whole - 1) / whole;
    return SBK_MAX(rank, 1);
}

static int by_value(const void *left, const void *right)
{
    const uint64_t a = ((const sbk_quantile *)left)->value;
    const uint64_t b = ((const sbk_quantile *)right)->value;
    return (a > b) - (a < b);
}

/*
 * Turns estimates into exact values. Only the buckets that hold a wanted rank are sorted; `ranks`
 * count within the bucket.
 */
static void refine(const sbk_exact *exact, const uint64_t *ranks, size_t count,
                   sbk_quantile *quantiles)
{
    bool wanted[SBK_BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        wanted[sbk_bucket_index(quantiles[i].value)] = true;
    size_t found = 0, capacity = 1;
    sbk_quantile *values = sbk_alloc(capacity, sizeof *values);
    for (size_t i = 0; i < exact->capacity; i++) {
        if (wanted[sbk_bucket_index(exact->slots[i].value)] && exact->slots[i].count) {
            values = sbk_grow(values, &capacity, found + 1, sizeof *values);
            values[found++] = exact->slots[i];
        }
    }
    qsort(values, found, sizeof *values, by_value);
    for (size_t i = 0, first = 0; i < count; i++) {
        const uint32_t index = sbk_bucket_index(quantiles[i].value);
        while (first + 1 < found && sbk_bucket_index(values[first].value) < index)
            first++;
        size_t at = first;
        for (uint64_t seen = values[at].count; seen < ranks[i] && at + 1 < found;)
            seen += values[++at].count;
        quantiles[i] = values[at];
    }
    free(values);
}

void sbk_histogram_quantiles(const sbk_histogram *histogram, const uint32_t *percentiles,
                             size_t count, sbk_quantile *into)
{
    uint64_t *ranks_within = sbk_alloc(count, sizeof *ranks_within);
    sbk_bucket bucket = {0};
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t rank = rank_of(histogram->count, percentiles[i]);
        while (seen < rank && sbk_histogram_next(histogram, &bucket))
            seen += bucket.count;
        const uint64_t inner = rank == 1 ? histogram->min : bucket.value;
        into[i] = (sbk_quantile){rank == histogram->count ? histogram->max : inner, bucket.count};
        ranks_within[i] = rank - (seen - bucket.count);
    }
    if (histogram->exact && histogram->count)
        refine(histogram->exact, ranks_within, count, into);
    free(ranks_within);
}

uint64_t sbk_histogram_percentile(const sbk_histogram *histogram, uint32_t percentile)
{
    sbk_quantile quantile;
    sbk_histogram_quantiles(histogram, &percentile, 1, &quantile);
    return quantile.value;
}
