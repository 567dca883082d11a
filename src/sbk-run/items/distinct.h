/*
 * Estimates how many different things it has been shown, to about 1%, in 16 KiB (HyperLogLog). Any
 * thread may add to it. Its registers only grow, and soon stop, so its cache lines are rarely
 * written.
 */
#ifndef SBK_DISTINCT_H
#define SBK_DISTINCT_H

#include <stdatomic.h>

#include "base/random.h"

#define SBK_DISTINCT_BITS 14

/* A zeroed one has seen nothing. */
typedef struct sbk_distinct {
    _Atomic uint8_t registers[1 << SBK_DISTINCT_BITS];
} sbk_distinct;

static inline void sbk_distinct_add(sbk_distinct *distinct, uint64_t thing)
{
    const uint64_t hash = sbk_mix(thing + SBK_GOLDEN);
    _Atomic uint8_t *cell = &distinct->registers[hash >> (64 - SBK_DISTINCT_BITS)];
    const uint8_t rank = (uint8_t)(__builtin_ctzll(hash | UINT64_C(1) << 48) + 1);
    if (rank > atomic_load_explicit(cell, memory_order_relaxed))
        atomic_store_explicit(cell, rank, memory_order_relaxed);
}

double sbk_distinct_estimate(const sbk_distinct *distinct);

#endif
