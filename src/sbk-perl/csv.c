/* -csv and -csvfile: Java SBK's columns, then ours. One list of columns makes header and rows. */
#include <inttypes.h>

#include "base/memory.h"
#include "formats.h"
#include "stats/csv.h"
#include "stats/java.h"

typedef enum line_kind {
    HEADER,
    ROW,
    OVERALL
} line_kind;

typedef struct line {
    sbk_buffer *out;
    const sbk_settings *settings;
    bool is_header, is_overall;
    const char *prefix; /* of the names of the columns that follow */
    bool blank;         /* their values do not apply */
} line;

/* Each cell ends with a comma; the last becomes the newline. */
static void cell(line *csv, const char *name, const char *value)
{
    if (csv->is_header)
        sbk_buffer_append_text(csv->out, csv->prefix);
    sbk_buffer_append_text(csv->out, csv->is_header ? name : csv->blank ? "" : value);
    sbk_buffer_append(csv->out, ",", 1);
}

static void count(line *csv, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    cell(csv, name, text);
}

static void real(line *csv, const char *name, int decimals, double value)
{
    char text[64];
    snprintf(text, sizeof text, "%.*f", decimals, value);
    cell(csv, name, text);
}

static void megabytes(line *csv, const char *name, double bytes)
{
    real(csv, name, 6, bytes / SBK_MIB);
}

static void rate(line *csv, const char *name, double per_second)
{
    real(csv, name, 3, per_second);
}

static void latency(line *csv, const char *name, uint64_t ns)
{
    cell(csv, name, sbk_java_latency(csv->settings, ns).text);
}

static void mean(line *csv, const char *name, double ns)
{
    cell(csv, name, sbk_java_mean(csv->settings, ns).text);
}

static void text(line *csv, const char *name, const char *value)
{
    if (!csv->is_header && value)
        sbk_csv_append_text(csv->out, value);
    cell(csv, name, "");
}

static sbk_shown percentile_name(const line *csv, const char *stem, size_t index)
{
    sbk_shown name = {""};
    if (csv->is_header)
        snprintf(name.text, sizeof name.text, "%.17s%.12s", stem,
                 sbk_show_percentile(csv->settings->percentiles[index]).text);
    return name;
}

static void put_percentiles(line *csv, const sbk_quantile *quantiles)
{
    for (size_t i = 0; i < csv->settings->percentile_count; i++)
        latency(csv, percentile_name(csv, "Percentile_", i).text, quantiles[i].value);
}

static void put_identity(line *csv, const sbk_results *results, const sbk_period *period,
                         const sbk_row *row, const sbk_java_row *java)
{
    /* Whatever adds up the rows of Java SBK's two types must count nothing twice. */
    static const char *const types[][2] = {{"Regular", "Total"}, {"Overall", "OverallTotal"}};
    static const char *const units[] = {[SBK_TIME_MS] = "MILLISECONDS",
                                        [SBK_TIME_MCS] = "MICROSECONDS",
                                        [SBK_TIME_NS] = "NANOSECONDS"};
    cell(csv, "Date", sbk_java_date(results, period, "%Y-%m-%d").text);
    cell(csv, "Time", sbk_java_date(results, period, "%H:%M:%S").text);
    cell(csv, "Header", period->max_connections ? "SBM" : "sbk");
    cell(csv, "Type", types[csv->is_overall][period->is_total]);
    count(csv, "Connections", period->connections);
    count(csv, "MaxConnections", period->max_connections);
    text(csv, "Storage", row->of_job->run.title);
    cell(csv, "Action", java->action);
    cell(csv, "LatencyTimeUnit", units[csv->settings->options.time_unit]);
    count(csv, "Writers", java->gauges[SBK_ROLE_WRITE].workers);
    count(csv, "Readers", java->gauges[SBK_ROLE_READ].workers);
    count(csv, "MaxWriters", java->gauges[SBK_ROLE_WRITE].max_workers);
    count(csv, "MaxReaders", java->gauges[SBK_ROLE_READ].max_workers);
}

static void put_requests(line *csv, const sbk_java_row *java, const sbk_load *loads)
{
    static const char *const sides[] = {"Write", "Read"};
    const sbk_gauges *gauges = java->gauges;
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        csv->prefix = sides[d];
        megabytes(csv, "RequestMB", (double)gauges[d].issued_bytes);
        count(csv, "RequestRecords", gauges[d].issued);
        rate(csv, "RequestRecords/Sec", sbk_per_second((double)gauges[d].issued, loads[d].span_ns));
        megabytes(csv, "RequestMB/Sec",
                  sbk_per_second((double)gauges[d].issued_bytes, loads[d].span_ns));
    }
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        csv->prefix = sides[d];
        megabytes(csv, "ResponsePendingMB", (double)gauges[d].pending_bytes);
        count(csv, "ResponsePendingRecords", gauges[d].pending);
    }
    csv->prefix = "WriteRead";
    megabytes(csv, "RequestPendingMB", (double)java->unread_bytes);
    count(csv, "RequestPendingRecords", java->unread);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        csv->prefix = sides[d];
        count(csv, "TimeoutEvents", gauges[d].timeouts);
        rate(csv, "TimeoutEventsPerSec",
             sbk_per_second((double)gauges[d].timeouts, loads[d].span_ns));
    }
    csv->prefix = "";
}

static void put_java_figures(line *csv, const sbk_java_row *java, const sbk_row *row)
{
    const sbk_tally *done = &row->done;
    count(csv, "ReportSeconds", row->span_ns / SBK_SECOND);
    megabytes(csv, "MB", (double)done->totals.bytes);
    count(csv, "Records", done->totals.records);
    rate(csv, "Records/Sec", sbk_row_rate(row));
    megabytes(csv, "MB/Sec", sbk_per_second((double)done->totals.bytes, row->span_ns));
    mean(csv, "AvgLatency", sbk_histogram_mean(&done->latency));
    latency(csv, "MinLatency", done->latency.min);
    latency(csv, "MaxLatency", done->latency.max);
    count(csv, "InvalidLatencies", 0); /* the stream cannot hold a negative one */
    count(csv, "LowerDiscard", row->lower);
    count(csv, "HigherDiscard", row->higher);
    count(csv, "SLC1", java->slc1);
    count(csv, "SLC2", java->slc2);
    put_percentiles(csv, java->quantiles);
    for (size_t i = 0; i < csv->settings->percentile_count; i++)
        count(csv, percentile_name(csv, "Percentile_Count_", i).text, java->quantiles[i].count);
}

static void put_own_figures(line *csv, const sbk_row *row)
{
    sbk_buffer causes = {0};
    for (size_t i = 0; i < row->cause_count; i++)
        sbk_buffer_printf(&causes, "%s%s: %" PRIu64, i ? " | " : "", row->causes[i].name,
                          row->causes[i].count);
    text(csv, "Operation", row->op);
    text(csv, "Endpoint", row->endpoint);
    text(csv, "Node", row->node);
    real(csv, "Start", 9, sbk_seconds(row->start_ns));
    real(csv, "Seconds", 9, sbk_seconds(row->span_ns));
    count(csv, "Bytes", row->done.totals.bytes);
    count(csv, "Operations", row->done.totals.operations);
    count(csv, "Errors", row->errors);
    count(csv, "Misses", row->misses);
    text(csv, "Causes", sbk_buffer_text(&causes));
    real(csv, "Depth", 3, sbk_row_depth(row));
    mean(csv, "StdDevLatency", sbk_histogram_stddev(&row->done.latency));
    sbk_buffer_free(&causes);
}

static void put_load(line *csv, const sbk_row *row)
{
    const sbk_load *own = &row->load;
    csv->blank = own->full_load_rate <= 0;
    rate(csv, "FullLoadRecords/Sec", own->full_load_rate);
    megabytes(csv, "FullLoadMB/Sec", own->full_load_bytes);
    csv->blank = !row->paced || own->offered_rate <= 0;
    rate(csv, "OfferedRecords/Sec", own->offered_rate);
    csv->blank = !row->paced || own->offered_bytes <= 0;
    megabytes(csv, "OfferedMB/Sec", own->offered_bytes);
    csv->blank = !row->paced;
    count(csv, "Backlog", own->gauges.backlog);
    count(csv, "MaxBacklog", own->max_backlog);
    count(csv, "Overdue", row->overdue);
}

static void put_times(line *csv, const char *prefix, const sbk_histogram *times, bool applies)
{
    sbk_quantile quantiles[SBK_MAX_PERCENTILES];
    sbk_histogram_quantiles(times, csv->settings->percentiles, csv->settings->percentile_count,
                            quantiles);
    csv->prefix = prefix;
    csv->blank = !applies;
    mean(csv, "Avg", sbk_histogram_mean(times));
    mean(csv, "StdDev", sbk_histogram_stddev(times));
    latency(csv, "Min", times->min);
    latency(csv, "Max", times->max);
    put_percentiles(csv, quantiles);
}

static void put_outcome(line *csv, const sbk_ending *ending, bool applies)
{
    sbk_buffer codes = {0};
    for (size_t i = 0; i < ending->shortfalls.count; i++)
        sbk_buffer_printf(&codes, "%s%s", i ? " | " : "", ending->shortfalls.items[i].name);
    csv->prefix = "";
    csv->blank = !applies;
    cell(csv, "Outcome",
         ending->whole      ? "whole"
         : ending->complete ? sbk_buffer_text(&codes)
                            : "incomplete");
    sbk_buffer_free(&codes);
}

static void put_line(format *self, line_kind kind, const sbk_results *results,
                     const sbk_period *period, const sbk_row *row)
{
    line csv = {&self->out, results->settings, kind == HEADER, kind == OVERALL, "", false};
    sbk_java_row java;
    sbk_java_describe(&java, results, row);
    count(&csv, "ID", self->rows);
    put_identity(&csv, results, period, row, &java);
    put_requests(&csv, &java, row->sides);
    put_java_figures(&csv, &java, row);
    put_own_figures(&csv, row);
    put_load(&csv, row);
    put_times(&csv, "Response", &row->done.response, row->paced);
    put_times(&csv, "FirstByte", &row->done.ttfb, row->done.ttfb.count > 0);
    put_times(&csv, "Failed", &row->failed, row->cause_count > 0);
    put_outcome(&csv, &results->ending, period->is_total);
    cell(&csv, "Span", sbk_span_name(&results->span));
    text(&csv, "Job", row->job);
    csv.blank = !row->size;
    count(&csv, "Size", row->size_limit);
    self->out.data[self->out.size - 1] = '\n';
}

static void put_header(format *self, const sbk_results *results)
{
    static const sbk_job_results no_job;
    const sbk_row row = {.op = "", .of_job = &no_job, .sides = results->window.load};
    if (self->runs == 1)
        put_line(self, HEADER, results, &results->window, &row);
}

static void put_row(format *self, const sbk_results *results, const sbk_period *period,
                    const sbk_row *row)
{
    put_line(self, ROW, results, period, row);
}

static void put_overall(format *self, const sbk_results *results, const sbk_period *period,
                        const sbk_row *row)
{
    put_line(self, OVERALL, results, period, row);
}

sbk_output *csv_output(FILE *file)
{
    return format_output(
        (format){.file = file, .begin = put_header, .row = put_row, .overall = put_overall});
}
