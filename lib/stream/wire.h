/* The primitive encodings of the record stream. sbk-stream(5) is the reference. */
#ifndef SBK_WIRE_H
#define SBK_WIRE_H

#include <stdbool.h>

#include "base/buffer.h"

#define SBK_VARINT_MAX 10

static inline uint8_t *sbk_varint_store(uint8_t *at, uint64_t value)
{
    /* Nearly all values take one byte or two, which need no loop. */
    if (value < 0x80) {
        *at = (uint8_t)value;
        return at + 1;
    }
    if (value < 0x4000) {
        at[0] = (uint8_t)(value | 0x80);
        at[1] = (uint8_t)(value >> 7);
        return at + 2;
    }
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Reads past the end give zeros and set `bad`, so one check after the last field is enough. */
typedef struct sbk_cursor {
    const uint8_t *at, *end;
    bool bad;
} sbk_cursor;

static inline uint64_t sbk_get_varint(sbk_cursor *cursor)
{
    if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, 1))
        return *cursor->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        const uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->bad = true;
    return 0;
}

static inline void sbk_put_varint(sbk_buffer *out, uint64_t value)
{
    uint8_t *at = sbk_buffer_reserve(out, SBK_VARINT_MAX);
    out->size += (size_t)(sbk_varint_store(at, value) - at);
}

#endif
