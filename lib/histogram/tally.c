#include "histogram/tally.h"

#include "base/memory.h"

/* What the sum of the latencies has gained since it was `low` and `high`. */
static double gain(const sbk_histogram *latency, uint64_t low, uint64_t high)
{
    const uint64_t borrow = latency->sum_low < low;
    return (double)(latency->sum_high - high - borrow) * 0x1p64 + (double)(latency->sum_low - low);
}

void sbk_tally_add_alike(sbk_tally *tally, const sbk_record *last, bool paced,
                         const uint64_t *latencies, size_t count)
{
    sbk_tally_account(tally, &(sbk_totals){count, count * last->records, count * last->bytes},
                      last->end_ns);
    const uint64_t low = tally->latency.sum_low, high = tally->latency.sum_high;
    sbk_histogram_add_each(&tally->latency, latencies, count, last->records);
    if (last->records == 1)
        tally->busy_ns += gain(&tally->latency, low, high);
    for (size_t i = 0; last->records != 1 && i < count; i++)
        tally->busy_ns += (double)latencies[i];
    for (size_t i = 0; paced && i < count; i++)
        sbk_histogram_add(&tally->response, sbk_response_ns(last->wait_ns, latencies[i]),
                          last->records);
    if (last->ttfb_ns)
        sbk_histogram_add(&tally->ttfb, last->ttfb_ns, count * last->records);
}

void sbk_tally_add_repeats(sbk_tally *tally, sbk_block *block, bool paced, uint64_t limit_ns)
{
    uint64_t latencies[SBK_TALLY_BATCH];
    while (sbk_block_may_repeat(block)) {
        const size_t count = sbk_block_alike(block, limit_ns, latencies, SBK_TALLY_BATCH);
        if (count == 0)
            break;
        sbk_tally_add_alike(tally, &block->last, paced, latencies, count);
    }
}

void sbk_tally_merge(sbk_tally *into, const sbk_tally *from)
{
    sbk_tally_account(into, &from->totals, from->last_ns);
    into->busy_ns += from->busy_ns;
    sbk_histogram_merge(&into->latency, &from->latency);
    sbk_histogram_merge(&into->response, &from->response);
    sbk_histogram_merge(&into->ttfb, &from->ttfb);
}

void sbk_tally_free(sbk_tally *tally)
{
    sbk_histogram_free(&tally->latency);
    sbk_histogram_free(&tally->response);
    sbk_histogram_free(&tally->ttfb);
    tally->totals = (sbk_totals){0};
    tally->last_ns = 0;
    tally->busy_ns = 0;
}

void sbk_put_summary(sbk_buffer *out, uint32_t node, uint64_t series, uint64_t start_ns,
                     const sbk_tally *tally)
{
    sbk_buffer encoded = {0};
    sbk_histogram_encode(&tally->latency, &encoded);
    sbk_histogram_encode(&tally->response, &encoded);
    sbk_histogram_encode(&tally->ttfb, &encoded);
    if (tally->totals.records != tally->totals.operations)
        sbk_put_varint(&encoded, (uint64_t)SBK_MIN(tally->busy_ns, 0x1p63));
    const sbk_summary_frame summary = {
        .series = series,
        .start_ns = start_ns,
        .last_ns = tally->last_ns,
        .operations = tally->totals.operations,
        .records = tally->totals.records,
        .bytes = tally->totals.bytes,
        .histograms = {encoded.data, encoded.data + encoded.size, false}};
    sbk_put_message(out, SBK_FRAME_SUMMARY, node, &summary);
    sbk_buffer_free(&encoded);
}

int sbk_tally_merge_summary(sbk_tally *into, const sbk_summary_frame *summary, sbk_error *error)
{
    sbk_cursor cursor = summary->histograms;
    const uint64_t low = into->latency.sum_low, high = into->latency.sum_high;
    sbk_histogram_merge_encoded(&into->latency, &cursor);
    sbk_histogram_merge_encoded(&into->response, &cursor);
    sbk_histogram_merge_encoded(&into->ttfb, &cursor);
    if (cursor.at < cursor.end)
        into->busy_ns += (double)sbk_get_varint(&cursor);
    else if (summary->records > 0)
        into->busy_ns += gain(&into->latency, low, high) *
                         ((double)summary->operations / (double)summary->records);
    if (cursor.bad)
        return sbk_fail(error, "the stream has a malformed Summary frame");
    sbk_tally_account(into, &(sbk_totals){summary->operations, summary->records, summary->bytes},
                      summary->last_ns);
    return 0;
}
