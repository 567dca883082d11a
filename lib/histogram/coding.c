/*
 * Histograms in Summary frames: the exact figures, then runs of buckets. Neighbours hold similar
 * counts, so sending their differences takes about a byte a bucket at any rate.
 */
#include "histogram/buckets.h"

/*
 * A longer stretch of empty buckets costs more than starting another run. It is shorter than a
 * group, so a run lies in groups that are in use.
 */
#define LONGEST_GAP 2

static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ -(code & 1);
}

static uint32_t run_length(const sbk_histogram *histogram, uint32_t first)
{
    const uint32_t available = SBK_OCTAVE_BUCKETS - first % SBK_OCTAVE_BUCKETS;
    uint32_t length = 1;
    for (uint32_t i = 1; i < available && i - length <= LONGEST_GAP; i++)
        if (sbk_bucket_count(histogram, first + i))
            length = i + 1;
    return length;
}

void sbk_histogram_encode(const sbk_histogram *histogram, sbk_buffer *out)
{
    sbk_put_varint(out, histogram->count);
    if (histogram->count == 0)
        return;
    sbk_put_varint(out, histogram->min);
    sbk_put_varint(out, histogram->max);
    sbk_put_varint(out, histogram->sum_low);
    sbk_put_varint(out, histogram->sum_high);
    uint32_t position = 0;
    uint64_t previous = 0;
    for (sbk_bucket bucket = {0}; sbk_histogram_next(histogram, &bucket); bucket.next = position) {
        const uint32_t first = bucket.next - 1, within = first % SBK_OCTAVE_BUCKETS;
        const uint64_t *counts = histogram->octaves[first >> SBK_OCTAVE_BITS] + within;
        const uint32_t length = run_length(histogram, first);
        sbk_put_varint(out, first - position);
        sbk_put_varint(out, length);
        uint8_t *at = sbk_buffer_reserve(out, length * SBK_VARINT_MAX);
        for (uint32_t i = 0; i < length; previous = counts[i++])
            at = sbk_varint_store(at, zigzag(counts[i] - previous));
        out->size = (size_t)(at - out->data);
        position = first + length;
    }
}

/* Reads runs between two buckets, inclusive, until they hold `left` values. */
static void merge_runs(sbk_histogram *into, sbk_cursor *from, uint64_t left, uint32_t first,
                       uint32_t last)
{
    sbk_cursor cursor = *from; /* a copy stays in registers */
    uint64_t position = 0, count = 0;
    while (left > 0 && !cursor.bad) {
        const uint64_t skip = sbk_get_varint(&cursor), length = sbk_get_varint(&cursor);
        position += skip;
        if (skip > last || position < first || length == 0 ||
            length > SBK_OCTAVE_BUCKETS - position % SBK_OCTAVE_BUCKETS ||
            position + length - 1 > last)
            break;
        uint64_t *counts = sbk_bucket_counters(into, (uint32_t)position, (uint32_t)length);
        for (size_t i = 0; i < length; i++) {
            const bool one_byte = cursor.at < cursor.end && *cursor.at < 0x80;
            count += unzigzag(one_byte ? *cursor.at++ : sbk_get_varint(&cursor));
            if (count > left) {
                cursor.bad = true;
                break;
            }
            counts[i] += count;
            left -= count;
        }
        position += length;
    }
    cursor.bad |= left > 0;
    *from = cursor;
}

void sbk_histogram_merge_encoded(sbk_histogram *into, sbk_cursor *cursor)
{
    const uint64_t count = sbk_get_varint(cursor);
    if (count == 0)
        return;
    const uint64_t min = sbk_get_varint(cursor), max = sbk_get_varint(cursor);
    const uint64_t sum_low = sbk_get_varint(cursor), sum_high = sbk_get_varint(cursor);
    cursor->bad |= min > max;
    merge_runs(into, cursor, count, sbk_bucket_index(min), sbk_bucket_index(max));
    if (!cursor->bad)
        sbk_histogram_account(into, count, min, max, sum_low, sum_high);
}
