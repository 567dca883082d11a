/* Orders of visiting n items that need no memory for each: a shuffle, and Zipf's law. */
#ifndef SBK_SCATTER_H
#define SBK_SCATTER_H

#include "base/random.h"

/* A permutation of 0 to count - 1. */
typedef struct sbk_shuffle {
    uint64_t count, mask, key;
    unsigned shift;
} sbk_shuffle;

/* Each seed gives another. */
sbk_shuffle sbk_shuffle_of(uint64_t count, uint64_t seed);

/* Each step is one to one on the bits of the mask, and cycle walking keeps it so below `count`. */
static inline uint64_t sbk_shuffled(const sbk_shuffle *shuffle, uint64_t item)
{
    do {
        item = (item + shuffle->key) * SBK_GOLDEN & shuffle->mask;
        item =
            ((item ^ item >> shuffle->shift) + (shuffle->key >> 32)) * SBK_GOLDEN & shuffle->mask;
        item = (item ^ item >> shuffle->shift) * (shuffle->key >> 16 | 1) & shuffle->mask;
        item ^= item >> shuffle->shift;
    } while (item >= shuffle->count);
    return item;
}

/*
 * A cheaper permutation, which only keeps neighbours apart: steps of the golden section, round and
 * round. It places the ranks of Zipf's law, so that the popular items do not lie together.
 */
typedef struct sbk_spread {
    uint64_t count, step, start;
} sbk_spread;

sbk_spread sbk_spread_of(uint64_t count, uint64_t seed);

static inline uint64_t sbk_spread_out(const sbk_spread *spread, uint64_t item)
{
    return (spread->start + item * spread->step) % spread->count;
}

/*
 * Zipf's law as a table for Walker's alias method. The ranks are grouped in buckets whose width is
 * at most 1/256 of their rank, so the first 512 ranks have a bucket each. A bucket has its exact
 * share of the draws, and they fall evenly within it.
 */
typedef struct sbk_zipf {
    uint64_t bucket_count;
    struct sbk_zipf_bucket {
        uint64_t first, width;
        uint32_t threshold, alias; /* a draw at or above the threshold goes to that bucket */
    } buckets[];
} sbk_zipf;

/* `count` is at least 1. The caller frees it. */
sbk_zipf *sbk_zipf_new(uint64_t count, double theta);

/* A rank from 0, drawn with probability proportional to (rank + 1)^-theta. */
static inline uint64_t sbk_zipf_draw(const sbk_zipf *zipf, uint64_t *random)
{
    const uint64_t bits = sbk_random(random);
    const struct sbk_zipf_bucket *bucket =
        &zipf->buckets[sbk_multiply_high(bits, zipf->bucket_count)];
    bucket = (uint32_t)bits < bucket->threshold ? bucket : &zipf->buckets[bucket->alias];
    return bucket->first + sbk_multiply_high(bits * SBK_GOLDEN, bucket->width);
}

#endif
