/*
 * story.helper SECONDS NODES TEXT: writes a stream whose every figure is known. It holds back the
 * End until its standard input closes. In each second, each node does, with 4 KiB at a time:
 *
 *   8 put   to east, in 1.1, 2.2, ... 8.8 ms
 *   2 copy  to west, in 22 and 44 ms
 *   10 get  from TEXT, in 0.11, 0.22, ... 1.1 ms, each 1 ms behind schedule, first byte at 55 us
 *
 * In the middle second the last node's last put takes 900 ms instead, and one more get fails.
 */
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "stream/block.h"

#define SIZE UINT64_C(4096)
#define SPIKE_NS (900 * SBK_MILLISECOND)

enum {
    PUT,
    COPY,
    GET,
    FAILED_GET
};

static sbk_buffer out;

static void put_opening(uint32_t node, const char *text)
{
    char *name = sbk_format("node%u", node);
    sbk_run_frame run = {.node_name = name,
                         .class_name = "story",
                         .title = "Story",
                         .command = text,
                         .wall_start_ns = 1800000000 * SBK_SECOND,
                         .depth = 1,
                         .loads[SBK_ROLE_READ].offered_rate = 10};
    sbk_pairs_add(&run.options, "prefix", text);
    sbk_pairs_add(&run.facts, "host", name);
    sbk_put_message(&out, SBK_FRAME_RUN, node, &run);
    const sbk_series_frame series[] = {
        {PUT, SBK_ROLE_WRITE, SBK_OUTCOME_OK, 0, "put", "east", ""},
        {COPY, SBK_ROLE_WRITE, SBK_OUTCOME_OK, 0, "copy", "west", ""},
        {GET, SBK_ROLE_READ, SBK_OUTCOME_OK, 1, "get", text, ""},
        {FAILED_GET, SBK_ROLE_READ, SBK_OUTCOME_ERROR, 1, "get", text, text}};
    for (size_t i = 0; i < SBK_COUNT_OF(series); i++)
        sbk_put_message(&out, SBK_FRAME_SERIES, node, &series[i]);
    sbk_pairs_free(&run.options);
    sbk_pairs_free(&run.facts);
    free(name);
}

static sbk_record record_at(uint64_t second, uint64_t index)
{
    sbk_record record = {.end_ns = (second + 1) * SBK_SECOND - 100 + index, .records = 1};
    record.series = index < 8 ? PUT : index < 10 ? COPY : index < 20 ? GET : FAILED_GET;
    record.bytes = record.series == FAILED_GET ? 0 : SIZE;
    if (record.series == PUT) {
        record.latency_ns = (index + 1) * 1100 * SBK_MICROSECOND;
    } else if (record.series == COPY) {
        record.latency_ns = (index - 7) * 22 * SBK_MILLISECOND;
    } else {
        record.latency_ns = (index - 9) * 110 * SBK_MICROSECOND;
        record.wait_ns = SBK_MILLISECOND;
        record.ttfb_ns = 55 * SBK_MICROSECOND;
    }
    return record;
}

static void put_example(uint32_t node, const sbk_record *record, const char *text)
{
    const sbk_exemplar_frame example = {.series = record->series,
                                        .end_ns = record->end_ns,
                                        .latency_ns = record->latency_ns,
                                        .bytes = record->bytes,
                                        .key = text,
                                        .message = record->series == FAILED_GET ? text : ""};
    sbk_put_message(&out, SBK_FRAME_EXEMPLAR, node, &example);
}

static void put_second(uint32_t node, uint64_t second, const char *trouble, sbk_totals *totals)
{
    const uint64_t count = trouble ? 21 : 20;
    uint8_t stored[21 * SBK_RECORD_MAX], *at = stored;
    const sbk_record before = {.records = 1};
    sbk_record last = before;
    for (uint64_t i = 0; i < count; i++) {
        sbk_record record = record_at(second, i);
        if (trouble && i == 7)
            record.latency_ns = SPIKE_NS;
        if (trouble && (i == 7 || record.series == FAILED_GET))
            put_example(node, &record, trouble);
        at = sbk_record_store(at, &last, &record);
        totals->bytes += record.bytes;
    }
    totals->records = totals->operations += count;
    sbk_put_block(&out, node, 0, &before, count, stored, (size_t)(at - stored));
    const uint64_t issued = 10 * (second + 1);
    const sbk_tick_frame tick = {
        .time_ns = (second + 1) * SBK_SECOND,
        .gauges = {{2, 2, issued, issued * SIZE, 1, SIZE}, {3, 3, issued, issued * SIZE}}};
    sbk_put_message(&out, SBK_FRAME_TICK, node, &tick);
}

static void put_ending(uint32_t nodes, uint64_t seconds, const char *text, const sbk_totals *totals)
{
    sbk_put_message(&out, SBK_FRAME_COUNTER, 1, &(sbk_counter_frame){"retries", 7});
    sbk_put_message(&out, SBK_FRAME_FINDING, 1, &(sbk_finding_frame){"page-cache", text});
    sbk_end_frame end = {SBK_REASON_SECONDS, .complete = 1, .time_ns = seconds * SBK_SECOND};
    for (uint32_t node = nodes + 1; node-- > 0;) {
        end.totals = totals[node];
        sbk_put_message(&out, SBK_FRAME_END, node, &end);
    }
}

static void flush(void)
{
    if (sbk_write_all(STDOUT_FILENO, out.data, out.size) < 0)
        exit(EXIT_FAILURE);
    out.size = 0;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const uint64_t seconds = strtoul(argv[1], NULL, 10);
    const uint32_t nodes = (uint32_t)strtoul(argv[2], NULL, 10);
    const char *text = argv[3];
    sbk_totals *totals = sbk_alloc(nodes + 1, sizeof *totals);
    sbk_put_preamble(&out);
    for (uint32_t node = 1; node <= nodes; node++)
        put_opening(node, text);
    for (uint64_t second = 0; second < seconds; second++) {
        for (uint32_t node = 1; node <= nodes; node++)
            put_second(node, second, node == nodes && second == seconds / 2 ? text : NULL,
                       &totals[node]);
        const uint64_t connections = nodes > 1 ? nodes : 0;
        sbk_put_message(&out, SBK_FRAME_TICK, SBK_WHOLE_STREAM,
                        &(sbk_tick_frame){(second + 1) * SBK_SECOND, connections, connections});
        flush();
    }
    while (getchar() != EOF)
        continue;
    put_ending(nodes, seconds, text, totals);
    flush();
    free(totals);
    sbk_buffer_free(&out);
    return 0;
}
