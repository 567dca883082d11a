#include "stats/java.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

#define MEDIAN_AT 9 /* among the standard percentiles */

static const char *action_of(const sbk_row *row)
{
    static const char *const actions[] = {"Writing", "Reading", "Sync", "Write_Reading"};
    const bool background_writers = row->of_job->read_only && row->role == SBK_ROLE_READ;
    if (row->is_sum)
        return "All";
    return background_writers ? "Write_OnlyReading" : actions[row->role];
}

static uint64_t mean_rounded_up(double sum, double terms)
{
    return terms > 0 ? (uint64_t)SBK_MIN((sum + terms - 1) / terms, 0x1p63) : 0;
}

/* How far the standard percentiles spread below and above the median. */
static void set_coverage(sbk_java_row *java, const sbk_histogram *latency)
{
    sbk_quantile standard[SBK_STANDARD_PERCENTILES];
    sbk_histogram_quantiles(latency, sbk_standard_percentiles, SBK_STANDARD_PERCENTILES, standard);
    const double bases[] = {(double)standard[0].value, (double)standard[MEDIAN_AT].value};
    double sums[2] = {0}, terms[2] = {0};
    for (size_t i = 1; i < SBK_STANDARD_PERCENTILES; i++) {
        const double value = (double)standard[i].value;
        const size_t group = value <= bases[1] && bases[0] > 0 ? 0 : 1;
        if (bases[group] > 0) {
            sums[group] += (value - bases[group]) / bases[group];
            terms[group]++;
        }
    }
    java->slc1 = mean_rounded_up(sums[0], terms[0]);
    java->slc2 = mean_rounded_up(sums[1], terms[1]);
}

void sbk_java_describe(sbk_java_row *java, const sbk_results *results, const sbk_row *row)
{
    const sbk_settings *settings = results->settings;
    const bool counted[] = {settings->options.write_requests, settings->options.read_requests};
    const sbk_load *writes = &row->sides[SBK_ROLE_WRITE], *reads = &row->sides[SBK_ROLE_READ];
    *java = (sbk_java_row){.action = action_of(row)};
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        sbk_gauges *gauges = &java->gauges[d];
        *gauges = row->sides[d].gauges;
        if (!counted[d])
            gauges->issued = gauges->issued_bytes = gauges->pending = gauges->pending_bytes = 0;
    }
    if (counted[0] && counted[1]) {
        java->unread = writes->issued_ever - SBK_MIN(writes->issued_ever, reads->issued_ever);
        java->unread_bytes = writes->issued_bytes_ever -
                             SBK_MIN(writes->issued_bytes_ever, reads->issued_bytes_ever);
    }
    set_coverage(java, sbk_row_ranked(row));
    sbk_histogram_quantiles(sbk_row_ranked(row), settings->percentiles, settings->percentile_count,
                            java->quantiles);
}

static int decimals_of(const sbk_settings *settings)
{
    return settings->unit_ns == SBK_MILLISECOND ? 6 : settings->unit_ns == SBK_MICROSECOND ? 3 : 0;
}

sbk_shown sbk_java_latency(const sbk_settings *settings, uint64_t ns)
{
    sbk_shown shown;
    if (settings->unit_ns == 1)
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, ns);
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64 ".%0*" PRIu32, ns / settings->unit_ns,
                 decimals_of(settings), (uint32_t)(ns % settings->unit_ns));
    return shown;
}

sbk_shown sbk_java_mean(const sbk_settings *settings, double ns)
{
    sbk_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f", decimals_of(settings) + 1,
             ns / (double)settings->unit_ns);
    return shown;
}

sbk_shown sbk_java_date(const sbk_results *results, const sbk_period *period, const char *format)
{
    const uint64_t wall_ns = sbk_results_wall_ns(results, period->start_ns + period->span_ns);
    const time_t when = (time_t)(wall_ns / SBK_SECOND);
    struct tm local = {0};
    sbk_shown shown = {""};
    tzset();
    localtime_r(&when, &local);
    strftime(shown.text, sizeof shown.text, format, &local);
    return shown;
}

static double megabytes(uint64_t bytes)
{
    return (double)bytes / SBK_MIB;
}

/* An overall line lacks the word Total, so that scripts which look for it count nothing twice. */
static void put_prefix(sbk_buffer *out, const sbk_results *results, const sbk_period *period,
                       bool is_overall)
{
    const bool is_total = period->is_total && !is_overall;
    sbk_buffer_append_text(out, sbk_java_date(results, period, "%Y-%m-%d %H:%M:%S").text);
    if (period->max_connections == 0)
        sbk_buffer_append_text(out, is_total ? ", Total " : ", ");
    else
        sbk_buffer_printf(out, "%s SBM %" PRIu64 " connections, %" PRIu64 " max connections: ",
                          is_total ? " Total :" : ",", period->connections,
                          period->max_connections);
    if (is_overall)
        sbk_buffer_append_text(out, period->is_total ? "Overall total " : "Overall ");
}

static void put_gauges(sbk_buffer *out, const sbk_java_row *java, const sbk_load *loads)
{
    static const char *const sides[] = {"write", "read"};
    const sbk_gauges *gauges = java->gauges;
    sbk_buffer_printf(out,
                      " %5" PRIu64 " writers, %5" PRIu64 " readers, %5" PRIu64
                      " max writers, %5" PRIu64 " max readers,",
                      gauges[0].workers, gauges[1].workers, gauges[0].max_workers,
                      gauges[1].max_workers);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++)
        sbk_buffer_printf(out,
                          " %.1f %s request MB, %" PRIu64 " %s request records, %.1f %s request "
                          "records/sec, %.2f %s request MB/sec,",
                          megabytes(gauges[d].issued_bytes), sides[d], gauges[d].issued, sides[d],
                          sbk_per_second((double)gauges[d].issued, loads[d].span_ns), sides[d],
                          sbk_per_second(megabytes(gauges[d].issued_bytes), loads[d].span_ns),
                          sides[d]);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++)
        sbk_buffer_printf(
            out, " %.2f %s response pending MB, %" PRIu64 " %s response pending records,",
            megabytes(gauges[d].pending_bytes), sides[d], gauges[d].pending, sides[d]);
    sbk_buffer_printf(
        out, " %.2f write read request pending MB, %" PRIu64 " write read request pending records,",
        megabytes(java->unread_bytes), java->unread);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++)
        sbk_buffer_printf(out, " %" PRIu64 " %s timeout events, %.2f %s timeout events/sec,",
                          gauges[d].timeouts, sides[d],
                          sbk_per_second((double)gauges[d].timeouts, loads[d].span_ns), sides[d]);
}

static void put_latencies(sbk_buffer *out, const sbk_settings *settings, const sbk_java_row *java,
                          const sbk_row *row)
{
    static const char *const units[] = {
        [SBK_TIME_MS] = "ms", [SBK_TIME_MCS] = "mcs", [SBK_TIME_NS] = "ns"};
    const char *unit = units[settings->options.time_unit];
    const sbk_histogram *latency = &row->done.latency;
    sbk_buffer_printf(out,
                      " %s %s avg latency, %s %s min latency, %s %s max latency; 0 invalid "
                      "latencies; Discarded Latencies: %" PRIu64 " lower, %" PRIu64
                      " higher; SLC-1: %" PRIu64 ", SLC-2: %" PRIu64 "; Latency Percentiles:",
                      sbk_java_mean(settings, sbk_histogram_mean(latency)).text, unit,
                      sbk_java_latency(settings, latency->min).text, unit,
                      sbk_java_latency(settings, latency->max).text, unit, row->lower, row->higher,
                      java->slc1, java->slc2);
    for (size_t i = 0; i < settings->percentile_count; i++)
        sbk_buffer_printf(out, "%s %s %s %sth", i ? "," : "",
                          sbk_java_latency(settings, java->quantiles[i].value).text, unit,
                          sbk_show_percentile(settings->percentiles[i]).text);
}

/* What Java SBK's line has no place for follows it, and only where there is something to say. */
static void put_additions(sbk_buffer *out, const sbk_span *span, const sbk_period *period,
                          const sbk_row *row)
{
    size_t alike = 0;
    for (size_t i = 0; i < period->by_op.count && alike < 2; i++)
        alike += period->by_op.items[i]->role == row->role &&
                 strcmp(period->by_op.items[i]->job, row->job) == 0;
    if (*row->job)
        sbk_buffer_printf(out, "; Job: %s", row->job);
    if (alike > 1 && !row->is_sum)
        sbk_buffer_printf(out, "; Operation: %s", row->op);
    if (row->endpoint)
        sbk_buffer_printf(out, "; Endpoint: %s", row->endpoint);
    if (row->node)
        sbk_buffer_printf(out, "; Node: %s", row->node);
    if (row->size)
        sbk_buffer_printf(out, "; Size: %s", row->size);
    if (row->errors || row->misses)
        sbk_buffer_printf(out, "; Failed: %" PRIu64 " errors, %" PRIu64 " misses", row->errors,
                          row->misses);
    if (period->is_total && sbk_span_was_asked(span)) {
        sbk_buffer_append_text(out, "; Span: ");
        sbk_span_show(out, span);
    }
}

void sbk_java_line(sbk_buffer *out, const sbk_results *results, const sbk_period *period,
                   const sbk_row *row, bool is_overall)
{
    const size_t start = out->size;
    sbk_java_row java;
    sbk_java_describe(&java, results, row);
    put_prefix(out, results, period, is_overall);
    sbk_buffer_printf(out, "%s %s", row->of_job->run.title, java.action);
    put_gauges(out, &java, row->sides);
    sbk_buffer_printf(out,
                      " %8" PRIu64 " seconds, %11.1f MB, %16" PRIu64
                      " records, %11.1f records/sec, %8.2f MB/sec,",
                      row->span_ns / SBK_SECOND, megabytes(row->done.totals.bytes),
                      row->done.totals.records, sbk_row_rate(row), sbk_row_mb_rate(row));
    put_latencies(out, results->settings, &java, row);
    put_additions(out, &results->span, period, row);
    sbk_text_make_printable(sbk_buffer_text(out) + start);
}
