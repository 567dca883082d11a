/*
 * Operations frames. A record is two varints: the step from the previous completion, and the
 * latency. Every other field keeps its value until a record says that it changed.
 */
#ifndef SBK_BLOCK_H
#define SBK_BLOCK_H

#include "base/hot.h"
#include "stream/messages.h"

typedef struct sbk_record {
    uint64_t end_ns; /* it started at end_ns - latency_ns, which may be before the start signal */
    uint64_t latency_ns;
    uint64_t series;
    uint64_t bytes;   /* of all its records */
    uint64_t records; /* more than 1 for a batch */
    uint64_t wait_ns; /* behind schedule when issued */
    uint64_t ttfb_ns; /* 0: not measured */
} sbk_record;

/* The lowest bit of a record's step says that a byte of these flags follows its latency. */
enum {
    SBK_CHANGED_SERIES = 1 << 0,
    SBK_CHANGED_BYTES = 1 << 1,
    SBK_CHANGED_RECORDS = 1 << 2,
    SBK_CHANGED_WAIT = 1 << 3,
    SBK_CHANGED_TTFB = 1 << 4,
    SBK_STEPS_BACK = 1 << 5,
    SBK_KNOWN_FLAGS = (1 << 6) - 1
};

#define SBK_RECORD_MAX (1 + 7 * SBK_VARINT_MAX)

/* Appends a record that differs from the last only in its times, and does not end before it. */
static inline uint8_t *sbk_record_store_alike(uint8_t *at, uint64_t step_ns, uint64_t latency_ns)
{
    return sbk_varint_store(sbk_varint_store(at, step_ns << 1), latency_ns);
}

/* Appends one that may also differ in its series and bytes, and makes it `last`. */
SBK_HOT uint8_t *sbk_record_store_plain(uint8_t *at, sbk_record *last, uint64_t series,
                                        uint64_t bytes, uint64_t end_ns, uint64_t latency_ns)
{
    const uint64_t step_ns = end_ns - last->end_ns;
    last->end_ns = end_ns;
    if (__builtin_expect(((series ^ last->series) | (bytes ^ last->bytes)) == 0, 1))
        return sbk_record_store_alike(at, step_ns, latency_ns);
    uint8_t *const flags = sbk_varint_store(sbk_varint_store(at, step_ns << 1 | 1), latency_ns);
    uint8_t changed = 0;
    at = flags + 1;
    if (series != last->series) {
        changed |= SBK_CHANGED_SERIES;
        at = sbk_varint_store(at, last->series = series);
    }
    if (bytes != last->bytes) {
        changed |= SBK_CHANGED_BYTES;
        at = sbk_varint_store(at, last->bytes = bytes);
    }
    *flags = changed;
    return at;
}

/* Appends any record, and makes it `last`. Needs SBK_RECORD_MAX bytes of room. */
uint8_t *sbk_record_store(uint8_t *at, sbk_record *last, const sbk_record *record);

/* Appends a frame of `count` stored records; `before` is what `last` was ahead of the first. */
void sbk_put_block(sbk_buffer *out, uint32_t node, uint64_t worker, const sbk_record *before,
                   uint64_t count, const uint8_t *records, size_t size);

typedef struct sbk_block {
    uint64_t worker;
    uint64_t left;   /* records not yet read */
    sbk_record last; /* the one just read */
    sbk_cursor cursor;
    uint64_t streak; /* records read since a field last changed */
} sbk_block;

void sbk_block_open(sbk_block *block, const sbk_frame *frame);

static inline void sbk_record_get_fields(sbk_cursor *cursor, unsigned flags, sbk_record *record)
{
    if (flags & SBK_CHANGED_SERIES)
        record->series = sbk_get_varint(cursor);
    if (flags & SBK_CHANGED_BYTES)
        record->bytes = sbk_get_varint(cursor);
    if (flags & SBK_CHANGED_RECORDS)
        record->records = sbk_get_varint(cursor);
    if (flags & SBK_CHANGED_WAIT)
        record->wait_ns = sbk_get_varint(cursor);
    if (flags & SBK_CHANGED_TTFB)
        record->ttfb_ns = sbk_get_varint(cursor);
    cursor->bad |= flags > SBK_KNOWN_FLAGS || record->series >= SBK_MAX_SERIES;
}

/* Reads the next record into block->last. False at the end, or if the block is malformed. */
static inline bool sbk_block_next(sbk_block *block)
{
    /* A copy stays in registers. */
    sbk_cursor copy = {block->cursor.at, block->cursor.end, block->cursor.bad}, *cursor = &copy;
    if (block->left == 0 || cursor->bad)
        return false;
    const uint64_t step = sbk_get_varint(cursor);
    block->last.latency_ns = sbk_get_varint(cursor);
    unsigned flags = 0;
    if (step & 1) {
        flags = (unsigned)sbk_get_varint(cursor);
        sbk_record_get_fields(cursor, flags, &block->last);
    }
    block->last.end_ns += flags & SBK_STEPS_BACK ? -(step >> 1) : step >> 1;
    cursor->bad |= block->last.end_ns > SBK_TIME_MAX;
    block->left--;
    block->streak = flags ? 0 : block->streak + 1;
    block->cursor.at = cursor->at;
    block->cursor.bad = cursor->bad;
    return !cursor->bad;
}

/*
 * The fast way through a block. Reads the latencies of up to `capacity` following records that are
 * otherwise the same as block->last and complete before `limit_ns`, and returns how many. It may
 * stop early: go on with sbk_block_next.
 */
size_t sbk_block_alike(sbk_block *block, uint64_t limit_ns, uint64_t *latencies, size_t capacity);
/* Whether sbk_block_alike is likely to pay: where kinds interleave, the runs are too short. */
static inline bool sbk_block_may_repeat(const sbk_block *block)
{
    return block->streak >= 8 && block->cursor.at < block->cursor.end && !(*block->cursor.at & 1);
}

/* After the last record: fails if the block was malformed. */
int sbk_block_finish(const sbk_block *block, sbk_error *error);

#endif
