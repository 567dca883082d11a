#include "workload/payload.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"

#define MAGIC UINT32_C(0x014253A7) /* A7 'S' 'B', then the version of the layout */
#define WORD sizeof(uint64_t)
#define UNIT_WORDS (SBK_UNIT / WORD)
#define HEADER_WORDS (SBK_UNIT_HEADER / WORD)
#define TABLE_WORDS (UNIT_WORDS + HEADER_WORDS)

/* The fourth word of a header: the bytes that remain, then these. */
#define SIZE_BITS 48
#define SIZE_MASK ((UINT64_C(1) << SIZE_BITS) - 1)
#define FIRST (UINT64_C(1) << 56)
#define TIMED (UINT64_C(1) << 57)
#define ANYWHERE (UINT64_C(1) << 58)

/* A value too small for a header starts with two such bytes, and 48 bits of its stamp. */
#define SMALL_TIMED 0x74A7
#define SMALL_UNTIMED 0x75A7

/* ThreadSanitizer cannot run the resolver that picks a version. */
#if defined(HAVE_TARGET_CLONES) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

typedef uint64_t lanes __attribute__((vector_size(64)));
#define LANES (sizeof(lanes) / WORD)

const sbk_payload sbk_file_mark = {.size = SBK_UNIT};

/* Fixed noise, in stream byte order. Under a fresh key per unit no compressor finds a repeat. */
static _Alignas(lanes) uint64_t table[TABLE_WORDS];
/* Ones and then zeros: a window on it masks a unit, which is far quicker than a memset for each. */
static _Alignas(lanes) uint8_t stencil[2 * SBK_UNIT];

static inline uint64_t little_endian(uint64_t word)
{
#ifdef WORDS_BIGENDIAN
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

static inline void store_word(uint8_t *at, size_t index, uint64_t stored)
{
    memcpy(at + index * WORD, &stored, WORD);
}

static inline uint64_t load_word(const uint8_t *at, size_t index)
{
    uint64_t stored;
    memcpy(&stored, at + index * WORD, WORD);
    return stored;
}

void sbk_payload_start(void)
{
    uint64_t state = 0;
    for (size_t i = 0; i < TABLE_WORDS; i++)
        table[i] = little_endian(sbk_random(&state));
    memset(stencil, 0xFF, SBK_UNIT);
}

static inline uint64_t facts_of(const sbk_payload *payload)
{
    return payload->size | (uint64_t)payload->compressibility << SIZE_BITS |
           (payload->timed ? TIMED : 0) | (payload->anywhere ? ANYWHERE : 0);
}

/* A change to any one of the three changes the key. */
static inline uint64_t key_of(uint64_t place, uint64_t stamp, uint64_t facts)
{
    return sbk_mix(sbk_mix(stamp ^ SBK_GOLDEN) + place * SBK_GOLDEN +
                   facts * UINT64_C(0xD1342543DE82EF95));
}

/* Hides the header's fields from compressors, with what a reader sees before it knows the key. */
static inline uint64_t veil_of(uint64_t key)
{
    return little_endian((key >> 32) * SBK_GOLDEN);
}

static inline size_t noisy_bytes(size_t unit_size, unsigned compressibility)
{
    return SBK_MAX(unit_size - unit_size * compressibility / 100, SBK_UNIT_HEADER);
}

/* Writes SBK_UNIT bytes, zeros after the first `noisy`, and returns the key. */
static inline uint64_t make_whole_unit(uint8_t *restrict into, uint64_t place, uint64_t stamp,
                                       uint64_t facts, size_t noisy)
{
    const uint64_t key = key_of(place, stamp, facts), veil = veil_of(key);
#pragma GCC unroll 8
    for (size_t i = 0; i < UNIT_WORDS; i += LANES) {
        lanes words, mask;
        memcpy(&words, table + i, sizeof words);
        memcpy(&mask, stencil + SBK_UNIT - noisy + i * WORD, sizeof mask);
        words = (words ^ little_endian(key)) & mask;
        memcpy(into + i * WORD, &words, sizeof words);
    }
    store_word(into, 0, little_endian(MAGIC | (key >> 32 << 32)));
    store_word(into, 1, little_endian(place) ^ table[1] ^ veil);
    store_word(into, 2, little_endian(stamp) ^ table[2] ^ veil);
    store_word(into, 3, little_endian(facts) ^ table[3] ^ veil);
    return key;
}

/* The bulk of a payload: `count` units of full size, from `position` on. */
VECTORISED static void make_units(const sbk_payload *payload, uint64_t position, bool first,
                                  uint8_t *restrict into, size_t count)
{
    const uint64_t place = payload->place, stamp = payload->stamp, facts = facts_of(payload);
    const size_t noisy = noisy_bytes(SBK_UNIT, payload->compressibility);
    for (; count > 0; count--, position += SBK_UNIT, into += SBK_UNIT, first = false)
        make_whole_unit(into, place + position, stamp, (facts - position) | (first ? FIRST : 0),
                        noisy);
}

/* Where the units of exactly SBK_UNIT bytes end. */
static uint64_t bulk_end_of(uint64_t size)
{
    const uint64_t tail = size % SBK_UNIT;
    return size - SBK_MIN(tail > 0 && tail < SBK_UNIT_HEADER ? SBK_UNIT + tail : tail, size);
}

size_t sbk_units_match(const sbk_unit *unit, const uint8_t *data, size_t size)
{
    _Alignas(lanes) uint8_t made[16 * SBK_UNIT];
    size =
        (size_t)SBK_MIN(SBK_MIN(size - size % SBK_UNIT, sizeof made), bulk_end_of(unit->rest.size));
    make_units(&unit->rest, 0, unit->first, made, size / SBK_UNIT);
    if (memcmp(data, made, size) == 0)
        return size;
    size_t same = 0;
    while (memcmp(data + same, made + same, SBK_UNIT) == 0)
        same += SBK_UNIT;
    return same;
}

size_t sbk_unit_size(uint64_t remaining)
{
    return remaining <= SBK_UNIT_MAX ? (size_t)remaining : SBK_UNIT;
}

VECTORISED static void make_unit(const sbk_unit *unit, uint8_t *into)
{
    const sbk_payload *rest = &unit->rest;
    const uint64_t facts = facts_of(rest) | (unit->first ? FIRST : 0);
    const uint64_t key = make_whole_unit(into, rest->place, rest->stamp, facts, SBK_UNIT);
    const size_t size = sbk_unit_size(rest->size);
    if (size > SBK_UNIT) {
        uint64_t extra[HEADER_WORDS];
        for (size_t i = 0; i < HEADER_WORDS; i++)
            extra[i] = table[UNIT_WORDS + i] ^ little_endian(key);
        memcpy(into + SBK_UNIT, extra, size - SBK_UNIT);
    }
    const size_t noisy = noisy_bytes(size, rest->compressibility);
    if (noisy < size)
        memset(into + noisy, 0, size - noisy);
}

void sbk_unit_fill(const sbk_unit *unit, uint8_t *into)
{
    make_unit(unit, into);
}

static void make_small(const sbk_payload *payload, bool marked, uint8_t *into)
{
    uint64_t noise = key_of(payload->place, payload->stamp, facts_of(payload));
    for (size_t i = 0; i < HEADER_WORDS; i++)
        store_word(into, i, little_endian(sbk_random(&noise)));
    if (marked)
        store_word(into, 0,
                   little_endian(payload->timed ? SMALL_TIMED | payload->stamp << 16
                                                : SMALL_UNTIMED | sbk_random(&noise) << 16));
}

/* Copies from the one unit that holds `position`, and returns how much. */
static size_t fill_from_unit(const sbk_payload *payload, uint64_t position, uint8_t *into,
                             size_t size)
{
    uint8_t made[SBK_UNIT_MAX];
    uint64_t start = 0;
    if (payload->size < SBK_UNIT_HEADER) {
        make_small(payload, true, made);
    } else {
        start = SBK_MIN(position, payload->size - SBK_UNIT_HEADER) / SBK_UNIT * SBK_UNIT;
        sbk_unit unit = {*payload, start == 0};
        unit.rest.place += start;
        unit.rest.size -= start;
        make_unit(&unit, made);
    }
    const size_t skipped = (size_t)(position - start);
    size = SBK_MIN(size, sbk_unit_size(payload->size - start) - skipped);
    memcpy(into, made + skipped, size);
    return size;
}

void sbk_payload_fill(const sbk_payload *payload, uint64_t position, void *into, size_t size)
{
    const uint64_t bulk_end = bulk_end_of(payload->size);
    uint8_t *at = into;
    size = (size_t)SBK_MIN(size, payload->size - SBK_MIN(position, payload->size));
    while (size > 0) {
        size_t made = 0;
        if (position % SBK_UNIT == 0 && position < bulk_end)
            made = (size_t)SBK_MIN(size, bulk_end - position) / SBK_UNIT * SBK_UNIT;
        if (made > 0)
            make_units(payload, position, position == 0, at, made / SBK_UNIT);
        else
            made = fill_from_unit(payload, position, at, size);
        position += made;
        at += made;
        size -= made;
    }
}

void sbk_payload_fill_file(const sbk_payload *payload, void *into)
{
    const size_t size = (size_t)payload->size;
    if (size >= SBK_UNIT_HEADER) {
        sbk_payload_fill(payload, 0, into, size);
    } else if (payload->place < SBK_UNIT_HEADER && !payload->anywhere) {
        sbk_payload_fill(&sbk_file_mark, payload->place, into, size);
    } else {
        uint8_t made[SBK_UNIT_HEADER];
        make_small(payload, payload->timed, made);
        memcpy(into, made, size);
    }
}

bool sbk_unit_read(sbk_unit *unit, const uint8_t *data, size_t size)
{
    if (size < SBK_UNIT_HEADER)
        return false;
    const uint64_t lead = little_endian(load_word(data, 0)), veil = veil_of(lead);
    const uint64_t place = little_endian(load_word(data, 1) ^ table[1] ^ veil);
    const uint64_t stamp = little_endian(load_word(data, 2) ^ table[2] ^ veil);
    const uint64_t facts = little_endian(load_word(data, 3) ^ table[3] ^ veil);
    *unit = (sbk_unit){{place, stamp, facts & SIZE_MASK, (uint8_t)(facts >> SIZE_BITS),
                        (facts & TIMED) != 0, (facts & ANYWHERE) != 0},
                       (facts & FIRST) != 0};
    return (uint32_t)lead == MAGIC && lead >> 32 == key_of(place, stamp, facts) >> 32 &&
           unit->rest.size >= SBK_UNIT_HEADER && unit->rest.compressibility <= 100;
}

static bool starts_like(const uint8_t *data, size_t size, const sbk_payload *payload, size_t length)
{
    uint8_t start[SBK_UNIT_HEADER];
    sbk_payload_fill(payload, 0, start, length);
    return memcmp(data, start, SBK_MIN(size, length)) == 0;
}

bool sbk_payload_is_ours(const void *data, size_t size)
{
    sbk_unit unit;
    if (size >= SBK_UNIT_HEADER)
        return sbk_unit_read(&unit, data, size);
    return starts_like(data, size, &sbk_file_mark, size) ||
           starts_like(data, size, &(sbk_payload){.size = 2}, 2) ||
           starts_like(data, size, &(sbk_payload){.size = 2, .timed = true}, 2);
}

bool sbk_payload_time(const uint8_t *data, size_t size, uint64_t now, uint64_t *written)
{
    sbk_unit unit;
    if (sbk_unit_read(&unit, data, size)) {
        *written = unit.rest.stamp;
        return unit.rest.timed;
    }
    if (size < SBK_SMALLEST_TIMED || size >= SBK_UNIT_HEADER)
        return false;
    const uint64_t word = little_endian(load_word(data, 0));
    /* The 48 bits span 78 hours: the time meant is the one nearest to now. */
    const int64_t age = (int64_t)((now << 16) - (word >> 16 << 16)) / (1 << 16);
    *written = now - (uint64_t)age;
    return (word & 0xFFFF) == SMALL_TIMED;
}
