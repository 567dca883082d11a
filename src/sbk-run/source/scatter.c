#include "sbk-run/source/scatter.h"

#include <math.h>

#include "base/memory.h"
#include "workload/cycle.h"

#define BUCKETS_PER_OCTAVE 256

sbk_shuffle sbk_shuffle_of(uint64_t count, uint64_t seed)
{
    const unsigned bits = count < 2 ? 0 : 64 - (unsigned)__builtin_clzll(count - 1);
    return (sbk_shuffle){.count = SBK_MAX(count, 1),
                         .mask = bits ? UINT64_MAX >> (64 - bits) : 0,
                         .key = sbk_random(&seed),
                         .shift = (bits + 1) / 2};
}

sbk_spread sbk_spread_of(uint64_t count, uint64_t seed)
{
    count = SBK_MAX(count, 1);
    /* Small enough that no product overflows, and with no factor in common with the count. */
    uint64_t step = sbk_multiply_high(SBK_MIN(count, UINT64_MAX / count - 1), SBK_GOLDEN);
    while (step > 1 && sbk_common_divisor(step, count) > 1)
        step--;
    return (sbk_spread){count, SBK_MAX(step, 1), sbk_random_below(&seed, count)};
}

static uint64_t bucket_width(uint64_t first, uint64_t count)
{
    return SBK_MIN(SBK_MAX(first / BUCKETS_PER_OCTAVE, 1), count - first);
}

/* Vose's construction: each bucket that is short of the mean weight is topped up from one above. */
static void pair_buckets(sbk_zipf *zipf, double *weights, double mean)
{
    const uint32_t count = (uint32_t)zipf->bucket_count;
    uint32_t *stacks = sbk_alloc(count, sizeof *stacks), light = 0, heavy = count;
    for (uint32_t i = 0; i < count; i++)
        stacks[weights[i] < mean ? light++ : --heavy] = i;
    while (light > 0 && heavy < count) {
        const uint32_t taker = stacks[--light], giver = stacks[heavy];
        zipf->buckets[taker].threshold = (uint32_t)(fmax(weights[taker], 0) / mean * UINT32_MAX);
        zipf->buckets[taker].alias = giver;
        weights[giver] -= mean - weights[taker];
        if (weights[giver] < mean)
            stacks[light++] = stacks[heavy++];
    }
    free(stacks);
}

sbk_zipf *sbk_zipf_new(uint64_t count, double theta)
{
    uint32_t buckets = 0;
    for (uint64_t first = 0; first < count; first += bucket_width(first, count))
        buckets++;
    sbk_zipf *zipf = sbk_alloc(1, sizeof *zipf + buckets * sizeof *zipf->buckets);
    double *weights = sbk_alloc(buckets, sizeof *weights), sum = 0;
    zipf->bucket_count = buckets;
    uint64_t first = 0;
    for (uint32_t i = 0; i < buckets; i++) {
        const uint64_t width = bucket_width(first, count);
        zipf->buckets[i] = (struct sbk_zipf_bucket){first, width, UINT32_MAX, i};
        weights[i] = (double)width * pow((double)first + (double)(width + 1) / 2, -theta);
        sum += weights[i];
        first += width;
    }
    pair_buckets(zipf, weights, sum / buckets);
    free(weights);
    return zipf;
}
