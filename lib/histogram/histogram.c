#include "histogram/histogram.h"

#include "histogram/buckets.h"
#include "histogram/exact.h"

#define SMALL_VALUES 128

void sbk_histogram_keep_values(sbk_histogram *histogram)
{
    if (!histogram->exact)
        histogram->exact = sbk_alloc(1, sizeof *histogram->exact);
}

static size_t first_bucket_of(uint64_t groups)
{
    return (size_t)__builtin_ctzll(groups) * SBK_GROUP_BUCKETS;
}

void sbk_histogram_use_groups(sbk_histogram *histogram, uint32_t octave, uint64_t groups)
{
    uint64_t **counters = &histogram->octaves[octave];
    if (!*counters)
        *counters = sbk_resize(NULL, SBK_OCTAVE_BUCKETS, sizeof **counters);
    for (uint64_t fresh = groups & ~histogram->used[octave]; fresh; fresh &= fresh - 1)
        memset(*counters + first_bucket_of(fresh), 0, SBK_GROUP_BUCKETS * sizeof **counters);
    histogram->used[octave] |= groups;
}

void sbk_histogram_add(sbk_histogram *histogram, uint64_t value, uint64_t times)
{
    sbk_histogram_put(histogram, value, times);
}

/*
 * Fast operations repeat a few small values. Four sets of counters, used in turn, keep each
 * increment from waiting for the one before, and the figures then follow from the counts.
 */
static void add_small_values(sbk_histogram *histogram, const uint64_t *values, size_t count)
{
    size_t counts[4][SMALL_VALUES] = {0};
    for (size_t i = 0; i < count; i += 4) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < 4; lane++) {
            const uint64_t value = values[i + lane];
            if (value < SMALL_VALUES)
                counts[lane][value]++;
            else
                sbk_histogram_add(histogram, value, 1);
        }
    }
    for (size_t value = 0; value < SMALL_VALUES; value++)
        sbk_histogram_add(histogram, value,
                          counts[0][value] + counts[1][value] + counts[2][value] +
                              counts[3][value]);
}

static void add_once_each(sbk_histogram *histogram, const uint64_t *values, size_t count)
{
    if (count >= 4 * SMALL_VALUES && values[0] < SMALL_VALUES) {
        const size_t whole = count - count % 4;
        add_small_values(histogram, values, whole);
        values += whole;
        count -= whole;
    }
    if (count == 0)
        return;
    uint64_t min = UINT64_MAX, max = 0, sum_low = 0, sum_high = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = values[i];
        min = SBK_MIN(min, value);
        max = SBK_MAX(max, value);
        sum_low += value;
        sum_high += sum_low < value;
        ++*sbk_bucket_counter(histogram, sbk_bucket_index(value));
    }
    sbk_histogram_account(histogram, count, min, max, sum_low, sum_high);
    if (histogram->exact)
        sbk_exact_add_many(histogram->exact, values, count);
}

void sbk_histogram_add_each(sbk_histogram *histogram, const uint64_t *values, size_t count,
                            uint64_t times)
{
    if (times == 1)
        add_once_each(histogram, values, count);
    else
        for (size_t i = 0; i < count; i++)
            sbk_histogram_add(histogram, values[i], times);
}

static void add_groups(uint64_t *restrict into, const uint64_t *restrict from, uint64_t groups)
{
    for (; groups; groups &= groups - 1) {
        const size_t first = first_bucket_of(groups);
        for (size_t i = 0; i < SBK_GROUP_BUCKETS; i++)
            into[first + i] += from[first + i];
    }
}

void sbk_histogram_merge(sbk_histogram *into, const sbk_histogram *from)
{
    if (from->count == 0)
        return;
    if (from->exact && into->count == 0)
        sbk_histogram_keep_values(into);
    if (from->exact && into->exact)
        sbk_exact_merge(into->exact, from->exact);
    sbk_histogram_account(into, from->count, from->min, from->max, from->sum_low, from->sum_high);
    for (uint32_t i = 0; i < SBK_OCTAVES; i++) {
        if (!from->used[i])
            continue;
        sbk_histogram_use_groups(into, i, from->used[i]);
        add_groups(into->octaves[i], from->octaves[i], from->used[i]);
    }
}

void sbk_histogram_free(sbk_histogram *histogram)
{
    for (size_t i = 0; i < SBK_OCTAVES; i++)
        if (histogram->octaves[i])
            free(histogram->octaves[i]);
    if (histogram->exact)
        sbk_exact_free(histogram->exact);
    free(histogram->exact);
    *histogram = (sbk_histogram){0};
}
