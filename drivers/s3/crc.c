/*
 * All three are bit-reflected, and a reflected 32-bit CRC is a 64-bit one whose polynomial is
 * multiplied by x^32, so one routine serves them all.
 */
#include "s3/crc.h"

#include <pthread.h>

#include "base/memory.h"

#define LANES 8
#define STRIDE (LANES * 16)

typedef struct model {
    uint64_t polynomial, all_ones;
    uint64_t fold[2]; /* move the two halves of a lane STRIDE bytes onward */
    uint64_t table[8][256];
} model;

static model models[3];

static uint64_t times_x(const model *crc, uint64_t value, unsigned power)
{
    while (power--)
        value = value >> 1 ^ (value & 1 ? crc->polynomial : 0);
    return value;
}

static void make_model(model *crc, uint64_t polynomial, uint64_t all_ones)
{
    crc->polynomial = polynomial;
    crc->all_ones = all_ones;
    /* Reflected, 1 is x^63; and a carry-less product of reflected values gains a factor of x. */
    crc->fold[0] = times_x(crc, 1, 8 * STRIDE);
    crc->fold[1] = times_x(crc, 1, 8 * STRIDE - 64);
    for (unsigned slice = 0; slice < 8; slice++)
        for (unsigned byte = 0; byte < 256; byte++)
            crc->table[slice][byte] = times_x(crc, byte, 8 * (slice + 1));
}

static void make_models(void)
{
    make_model(&models[S3_CRC_32], 0xEDB88320, UINT32_MAX);
    make_model(&models[S3_CRC_32C], 0x82F63B78, UINT32_MAX);
    make_model(&models[S3_CRC_64NVME], UINT64_C(0x9A6C9329AC4BC9B5), UINT64_MAX);
}

static uint64_t by_table(const model *crc, uint64_t state, const uint8_t *data, size_t size)
{
    for (; size >= 8; data += 8, size -= 8) {
        uint64_t next = 0;
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            next ^= crc->table[7 - i][(state >> 8 * i ^ data[i]) & 255];
        state = next;
    }
    while (size--)
        state = state >> 8 ^ crc->table[0][(state ^ *data++) & 255];
    return state;
}

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define CAN_FOLD 1

/* Folds whole strides into one that leaves the same remainder. */
__attribute__((target("pclmul"))) static uint64_t by_folding(const model *crc, uint64_t state,
                                                             const uint8_t *data, size_t size)
{
    const __m128i fold = _mm_loadu_si128((const void *)crc->fold);
    __m128i lanes[LANES];
    memcpy(lanes, data, STRIDE);
    lanes[0] ^= _mm_cvtsi64_si128((long long)state);
    for (size_t at = STRIDE; at < size; at += STRIDE) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = _mm_clmulepi64_si128(lanes[i], fold, 0x00) ^
                       _mm_clmulepi64_si128(lanes[i], fold, 0x11) ^
                       _mm_loadu_si128((const void *)(data + at + 16 * i));
    }
    uint8_t rest[STRIDE];
    memcpy(rest, lanes, STRIDE);
    return by_table(crc, 0, rest, STRIDE);
}
#endif

uint64_t s3_crc(s3_crc_kind kind, uint64_t crc, const void *data, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_models);
    const model *chosen = &models[kind];
    uint64_t state = crc ^ chosen->all_ones;
    size_t folded = 0;
#ifdef CAN_FOLD
    if (size >= 2 * STRIDE && __builtin_cpu_supports("pclmul")) {
        folded = size - size % STRIDE;
        state = by_folding(chosen, state, data, folded);
    }
#endif
    return by_table(chosen, state, (const uint8_t *)data + folded, size - folded) ^
           chosen->all_ones;
}
