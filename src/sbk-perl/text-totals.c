/* The text report: each operation's totals and latency histogram. */
#include <inttypes.h>

#include "base/memory.h"
#include "stats/java.h"
#include "text.h"

#define TIME_COLUMNS 9
#define MAX_COLUMNS (SBK_MAX_PERCENTILES + 4)
#define BAR_LINES 8
#define BAR_WIDTH 50

typedef struct times_line {
    const char *name;
    const sbk_histogram *all, *ranked;
    double values[MAX_COLUMNS];
} times_line;

/* The columns are min, mean, stddev, the percentiles and max. */
static void fill_times(times_line *line, const uint32_t *percentiles, size_t count)
{
    sbk_quantile quantiles[SBK_MAX_PERCENTILES];
    sbk_histogram_quantiles(line->ranked, percentiles, count, quantiles);
    line->values[0] = (double)line->all->min;
    line->values[1] = sbk_histogram_mean(line->all);
    line->values[2] = sbk_histogram_stddev(line->all);
    for (size_t i = 0; i < count; i++)
        line->values[3 + i] = (double)quantiles[i].value;
    line->values[3 + count] = (double)line->all->max;
}

static sbk_shown column_name(const uint32_t *percentiles, size_t count, size_t column)
{
    static const sbk_shown first[] = {{"min"}, {"mean"}, {"stddev"}};
    if (column < SBK_COUNT_OF(first))
        return first[column];
    column -= SBK_COUNT_OF(first);
    return column < count ? sbk_metric_name(&(sbk_metric){.percentile = percentiles[column]})
                          : (sbk_shown){"max"};
}

static void put_times(sbk_buffer *out, const sbk_settings *settings, const sbk_row *row)
{
    times_line lines[] = {{"latency", &row->done.latency, sbk_row_ranked(row)},
                          {"response", &row->done.response, &row->done.response},
                          {"first byte", &row->done.ttfb, &row->done.ttfb},
                          {"failed", &row->failed, &row->failed}};
    const uint32_t *percentiles;
    const size_t count = text_percentiles(settings, &percentiles), columns = count + 4;
    for (size_t i = 0; i < SBK_COUNT_OF(lines); i++)
        fill_times(&lines[i], percentiles, count);
    for (size_t first = 0; first < columns; first += TIME_COLUMNS) {
        const size_t end = SBK_MIN(first + TIME_COLUMNS, columns);
        sbk_buffer_printf(out, "%12s", "");
        for (size_t column = first; column < end; column++)
            sbk_buffer_printf(out, " %8s", column_name(percentiles, count, column).text);
        for (const times_line *line = lines; line < lines + SBK_COUNT_OF(lines); line++) {
            if (line->all->count == 0)
                continue;
            sbk_buffer_printf(out, "\n  %-10s", line->name);
            for (size_t column = first; column < end; column++)
                sbk_buffer_printf(out, " %8s", sbk_show_duration(line->values[column]).text);
        }
        sbk_buffer_append_text(out, "\n");
    }
}

/* 0, 1, 2, 5, 10, 20, 50, ... */
static double step_value(size_t step)
{
    static const double digits[] = {1, 2, 5};
    if (step-- == 0)
        return 0;
    double value = digits[step % 3];
    for (; step >= 3; step -= 3)
        value *= 10;
    return value;
}

static size_t step_of(uint64_t value)
{
    size_t step = 0;
    while (step_value(step + 1) <= (double)value)
        step++;
    return step;
}

static void put_bar(sbk_buffer *out, size_t from, size_t to, uint64_t count, uint64_t all)
{
    const double share = (double)count / (double)all;
    const int length = (int)(share * BAR_WIDTH + 0.5);
    const bool trace = count > 0 && share < 0.0001;
    sbk_buffer_printf(out, "  %8s to %8s %s%*.2f%%%s", sbk_show_duration(step_value(from)).text,
                      sbk_show_duration(step_value(to)).text, trace ? "  <" : "", trace ? 4 : 7,
                      trace ? 0.01 : share * 100, length ? " " : "");
    for (int i = 0; i < length; i++)
        sbk_buffer_append_text(out, "#");
    sbk_buffer_append_text(out, "\n");
}

/* The rare values beyond p99.9 share the last line. */
static void put_histogram(sbk_buffer *out, const sbk_histogram *latency)
{
    const size_t first = step_of(latency->min), end = step_of(latency->max) + 1;
    const size_t tail = step_of(sbk_histogram_percentile(latency, SBK_P(99.9))) + 1;
    const size_t stride = (tail - first - 1) / BAR_LINES + 1;
    sbk_bucket bucket = {0};
    bool more = sbk_histogram_next(latency, &bucket);
    for (size_t from = first, to; more; from = to) {
        to = from < tail ? from + stride : end;
        const double limit = step_value(to);
        uint64_t count = 0;
        for (; more && (to >= end || (double)bucket.value < limit);
             more = sbk_histogram_next(latency, &bucket))
            count += bucket.count;
        put_bar(out, from, to, count, latency->count);
    }
}

static void put_spread(sbk_buffer *out, const sbk_results *results, const sbk_row *row)
{
    sbk_java_row java;
    sbk_java_describe(&java, results, row);
    sbk_buffer_printf(out, "  SLC-1 %" PRIu64 ", SLC-2 %" PRIu64, java.slc1, java.slc2);
    if (row->role != SBK_ROLE_END_TO_END)
        sbk_buffer_printf(out, ", mean depth %s", text_number(sbk_row_depth(row)).text);
    else if (results->node_count > 1)
        sbk_buffer_printf(out, ", clock error between nodes at most %s",
                          sbk_show_duration((double)results->clock_error_ns).text);
    sbk_buffer_append_text(out, "\n");
    if (row->bounded)
        text_line(out, 4, "  Left out of the percentiles: %" PRIu64 " lower, %" PRIu64 " higher",
                  row->lower, row->higher);
}

static void put_failures(sbk_buffer *out, const sbk_row *row)
{
    if (row->cause_count > 0)
        text_line(out, 4, "  Failed: %" PRIu64 " errors, %" PRIu64 " misses", row->errors,
                  row->misses);
    for (size_t i = 0; i < row->cause_count; i++) {
        const sbk_histogram *latency = &row->causes[i].latency;
        text_line(out, 6, "    %s: %" PRIu64 ", p50 %s, max %s", row->causes[i].name,
                  row->causes[i].count,
                  sbk_show_duration((double)sbk_histogram_percentile(latency, SBK_P(50))).text,
                  sbk_show_duration((double)latency->max).text);
    }
    if (row->overdue)
        text_line(out, 4, "  Overdue at the end, and counted in response time: %" PRIu64,
                  row->overdue);
}

static void put_operation(sbk_buffer *out, const sbk_results *results, const sbk_row *row)
{
    char *name = sbk_operation_name(row->job, row->op);
    sbk_buffer_append_text(out, "\n");
    text_line(out, 4, "%s: %" PRIu64 " records, %s in %s: %s records/s, %s MB/s", name,
              row->done.totals.records, sbk_show_size((double)row->done.totals.bytes).text,
              sbk_show_duration((double)row->span_ns).text, text_number(sbk_row_rate(row)).text,
              text_number(sbk_row_mb_rate(row)).text);
    free(name);
    if (row->done.latency.count || row->done.response.count || row->failed.count)
        put_times(out, results->settings, row);
    put_failures(out, row);
    if (row->done.latency.count) {
        put_spread(out, results, row);
        put_histogram(out, &row->done.latency);
    }
}

void text_totals(sbk_buffer *out, const sbk_results *results)
{
    for (size_t i = 0; i < results->total.by_op.count; i++)
        put_operation(out, results, results->total.by_op.items[i]);
}
