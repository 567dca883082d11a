/* Fast, seeded pseudo-random numbers. Not for secrets. */
#ifndef SBK_RANDOM_H
#define SBK_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#define SBK_GOLDEN UINT64_C(0x9E3779B97F4A7C15)

/* The SplitMix64 finaliser: one to one, and every input bit affects every output bit. */
static inline uint64_t sbk_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

/* Any value is a good seed for `state`. */
static inline uint64_t sbk_random(uint64_t *state)
{
    return sbk_mix(*state += SBK_GOLDEN);
}

/* The upper half of a 128-bit product. */
static inline uint64_t sbk_multiply_high(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#else
    const uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    const uint64_t left = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    const uint64_t right = (a & UINT32_MAX) * (b >> 32) + (left & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32);
#endif
}

static inline uint64_t sbk_random_below(uint64_t *state, uint64_t bound)
{
    return sbk_multiply_high(sbk_random(state), bound);
}

/* At least 0 and below 1. */
static inline double sbk_random_fraction(uint64_t *state)
{
    return (double)(sbk_random(state) >> 11) * 0x1p-53;
}

/* A number from 1 to 2^62 that no other process or host will draw, from the system's entropy. */
uint64_t sbk_random_id(void);

/* FNV-1a, then mixed. Stored payloads depend on it, so it never changes. */
static inline uint64_t sbk_hash(const void *data, size_t size)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001B3);
    return sbk_mix(hash);
}

#endif
