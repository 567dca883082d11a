/*
 * Operations frames. A record is two varints: the step from the previous completion, and the
 * latency. Every other field keeps its value until a record says that it changed.
 */
#ifndef SBK_BLOCK_H
#define SBK_BLOCK_H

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

#define SBK_RECORD_MAX (1 + 7 * SBK_VARINT_MAX)

/* Appends a record that differs from the last only in its times, and does not end before it. */
static inline uint8_t *sbk_record_store_alike(uint8_t *at, uint64_t step_ns, uint64_t latency_ns)
{
    return sbk_varint_store(sbk_varint_store(at, step_ns << 1), latency_ns);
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
} sbk_block;

void sbk_block_open(sbk_block *block, const sbk_frame *frame);
/* Reads the next record into block->last. False at the end, or if the block is malformed. */
bool sbk_block_next(sbk_block *block);
/*
 * The fast way through a block. Reads the latencies of up to `capacity` following records that are
 * otherwise the same as block->last and complete before `limit_ns`, and returns how many. It may
 * stop early: go on with sbk_block_next.
 */
size_t sbk_block_alike(sbk_block *block, uint64_t limit_ns, uint64_t *latencies, size_t capacity);
/* False where a call of sbk_block_alike is sure to be wasted. */
static inline bool sbk_block_may_repeat(const sbk_block *block)
{
    return block->cursor.at < block->cursor.end && !(*block->cursor.at & 1);
}

/* After the last record: fails if the block was malformed. */
int sbk_block_finish(const sbk_block *block, sbk_error *error);

#endif
