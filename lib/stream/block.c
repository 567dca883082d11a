#include "stream/block.h"

static uint8_t *store_if(uint8_t *at, unsigned wanted, uint64_t value)
{
    return wanted ? sbk_varint_store(at, value) : at;
}

uint8_t *sbk_record_store(uint8_t *at, sbk_record *last, const sbk_record *record)
{
    const bool back = record->end_ns < last->end_ns;
    const uint64_t step_ns = back ? last->end_ns - record->end_ns : record->end_ns - last->end_ns;
    const unsigned flags = (record->series != last->series ? SBK_CHANGED_SERIES : 0U) |
                           (record->bytes != last->bytes ? SBK_CHANGED_BYTES : 0U) |
                           (record->records != last->records ? SBK_CHANGED_RECORDS : 0U) |
                           (record->wait_ns != last->wait_ns ? SBK_CHANGED_WAIT : 0U) |
                           (record->ttfb_ns != last->ttfb_ns ? SBK_CHANGED_TTFB : 0U) |
                           (back ? SBK_STEPS_BACK : 0U);
    *last = *record;
    if (!flags)
        return sbk_record_store_alike(at, step_ns, record->latency_ns);
    at = sbk_varint_store(sbk_varint_store(at, step_ns << 1 | 1), record->latency_ns);
    *at++ = (uint8_t)flags;
    at = store_if(at, flags & SBK_CHANGED_SERIES, record->series);
    at = store_if(at, flags & SBK_CHANGED_BYTES, record->bytes);
    at = store_if(at, flags & SBK_CHANGED_RECORDS, record->records);
    at = store_if(at, flags & SBK_CHANGED_WAIT, record->wait_ns);
    return store_if(at, flags & SBK_CHANGED_TTFB, record->ttfb_ns);
}

void sbk_put_block(sbk_buffer *out, uint32_t node, uint64_t worker, const sbk_record *before,
                   uint64_t count, const uint8_t *records, size_t size)
{
    const uint64_t header[] = {worker,        count,           before->end_ns,  before->series,
                               before->bytes, before->records, before->wait_ns, before->ttfb_ns};
    const size_t begun = sbk_frame_begin(out, SBK_FRAME_OPERATIONS, node);
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        sbk_put_varint(out, header[i]);
    sbk_buffer_append(out, records, size);
    sbk_frame_end(out, begun);
}

/* For where at least SBK_VARINT_MAX bytes are left. Returns NULL if the number has no end. */
static inline const uint8_t *load_varint(const uint8_t *at, uint64_t *value)
{
    uint64_t result = 0;
#pragma GCC unroll 10
    for (unsigned i = 0; i < SBK_VARINT_MAX; i++) {
        result |= (uint64_t)(at[i] & 0x7F) << 7 * i;
        if (at[i] < 0x80) {
            *value = result;
            return at + i + 1;
        }
    }
    return NULL;
}

void sbk_block_open(sbk_block *block, const sbk_frame *frame)
{
    *block = (sbk_block){.cursor = sbk_frame_cursor(frame)};
    block->worker = sbk_get_varint(&block->cursor);
    block->left = sbk_get_varint(&block->cursor);
    block->last.end_ns = sbk_get_varint(&block->cursor);
    sbk_record_get_fields(&block->cursor, SBK_KNOWN_FLAGS, &block->last);
    block->cursor.bad |= block->last.end_ns > SBK_TIME_MAX;
}

/* Whether the next eight bytes are four records without flags, as fast operations make. */
static inline bool four_short_records(const uint8_t *at)
{
    static const uint8_t signs[] = {0x81, 0x80, 0x81, 0x80, 0x81, 0x80, 0x81, 0x80};
    uint64_t word, mask;
    memcpy(&word, at, sizeof word);
    memcpy(&mask, signs, sizeof mask);
    return (word & mask) == 0;
}

size_t sbk_block_alike(sbk_block *block, uint64_t limit_ns, uint64_t *latencies, size_t capacity)
{
    const uint8_t *at = block->cursor.at, *const end = block->cursor.end;
    uint64_t end_ns = block->last.end_ns;
    size_t count = 0;
    if (capacity > block->left)
        capacity = (size_t)block->left;
    if (limit_ns > SBK_TIME_MAX)
        limit_ns = SBK_TIME_MAX;
    while (count < capacity && end - at >= 2 * SBK_VARINT_MAX) {
        if (four_short_records(at) && count + 4 <= capacity && end_ns + 4 * 64 < limit_ns) {
            end_ns += (unsigned)(at[0] + at[2] + at[4] + at[6]) >> 1;
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++)
                latencies[count++] = at[2 * i + 1];
            at += 8;
            continue;
        }
        uint64_t step, latency_ns;
        const uint8_t *next = *at & 1 ? NULL : load_varint(at, &step);
        if (!next || !(next = load_varint(next, &latency_ns)) || end_ns + (step >> 1) >= limit_ns)
            break;
        end_ns += step >> 1;
        latencies[count++] = latency_ns;
        at = next;
    }
    block->cursor.at = at;
    block->last.end_ns = end_ns;
    block->left -= count;
    return count;
}

int sbk_block_finish(const sbk_block *block, sbk_error *error)
{
    if (block->cursor.bad || block->left > 0 || block->cursor.at != block->cursor.end)
        return sbk_fail(error, "the stream has a malformed Operations frame");
    return 0;
}
