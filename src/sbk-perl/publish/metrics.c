#include "metrics.h"

#include "base/units.h"
#include "stats/java.h"
#include "stats/metric.h"

/* Where Java SBK's metrics for one action go. */
typedef struct target {
    exposition *metrics;
    const char *labels;
    uint64_t span_ns;
} target;

/* Notes SBK_<subject>_<suffix>, or SBK_<subject> if there is no suffix. */
static void note(const target *to, const char *subject, const char *suffix, double value)
{
    char name[128];
    snprintf(name, sizeof name, "SBK_%s%s%s", subject, suffix ? "_" : "", suffix ? suffix : "");
    exposition_note(to->metrics, name, to->labels, value);
}

static void note_flow(const target *to, const char *subject, uint64_t records, uint64_t bytes)
{
    note(to, subject, "Records_total", (double)records);
    note(to, subject, "Bytes_total", (double)bytes);
    note(to, subject, "RecordsPerSec", sbk_per_second((double)records, to->span_ns));
    note(to, subject, "MBPerSec", sbk_per_second((double)bytes / SBK_MIB, to->span_ns));
}

static void note_percentile(const target *to, const char *action, const char *kind,
                            uint32_t percentile, uint64_t value)
{
    char suffix[48];
    snprintf(suffix, sizeof suffix, "%s_%s", kind, sbk_show_percentile(percentile).text);
    char *dot = strchr(suffix, '.');
    if (dot)
        *dot = '_';
    note(to, action, suffix, (double)value);
}

static void note_action(const target *to, const sbk_settings *settings, const sbk_java_row *java,
                        const sbk_row *row)
{
    const char *action = java->action;
    note_flow(to, action, row->done.totals.records, row->done.totals.bytes);
    note(to, action, "ns_AvgLatency", sbk_histogram_mean(&row->done.latency));
    note(to, action, "ns_MinLatency", (double)row->done.latency.min);
    note(to, action, "ns_MaxLatency", (double)row->done.latency.max);
    /* The stream cannot hold a negative latency, which is what Java SBK counts here. */
    note(to, action, "InvalidLatencyRecords_total", 0);
    note(to, action, "LowerDiscardedLatencyRecords_total", (double)row->lower);
    note(to, action, "HigherDiscardLatencyRecords_total", (double)row->higher);
    note(to, action, "SLC_1", (double)java->slc1);
    note(to, action, "SLC_2", (double)java->slc2);
    for (size_t i = 0; i < settings->percentile_count; i++) {
        note_percentile(to, action, "ns", settings->percentiles[i], java->quantiles[i].value);
        note_percentile(to, action, "Count", settings->percentiles[i], java->quantiles[i].count);
    }
}

static void note_load(const target *to, const sbk_java_row *java)
{
    static const struct {
        const char *workers, *most_workers, *requests, *pending, *timeouts;
    } subjects[SBK_DIRECTIONS] = {
        {"Writers", "Max_Writers", "Write_Request", "Write_Response_Pending",
         "Write_Timeout_Events"},
        {"Readers", "Max_Readers", "Read_Request", "Read_Response_Pending", "Read_Timeout_Events"}};
    for (size_t i = 0; i < SBK_DIRECTIONS; i++) {
        const sbk_gauges *gauges = &java->gauges[i];
        note(to, subjects[i].workers, NULL, (double)gauges->workers);
        note(to, subjects[i].most_workers, NULL, (double)gauges->max_workers);
        note_flow(to, subjects[i].requests, gauges->issued, gauges->issued_bytes);
        /* Java SBK exports the rate under one name or the other; its dashboard asks for both. */
        note(to, subjects[i].requests, "Bytes_MBPerSec",
             sbk_per_second((double)gauges->issued_bytes / SBK_MIB, to->span_ns));
        note(to, subjects[i].pending, "Records", (double)gauges->pending);
        note(to, subjects[i].pending, "Bytes", (double)gauges->pending_bytes);
        note(to, subjects[i].timeouts, "total", (double)gauges->timeouts);
        note(to, subjects[i].timeouts, "PerSec",
             sbk_per_second((double)gauges->timeouts, to->span_ns));
    }
    note(to, "Write_Read_Request_Pending", "Records", (double)java->unread);
    note(to, "Write_Read_Request_Pending", "Bytes", (double)java->unread_bytes);
}

/* Prometheus keeps the label "job" for the name of the scrape. */
static sbk_buffer run_labels(const char *title, const char *job, bool clustered)
{
    sbk_buffer labels = {0};
    exposition_label(&labels, "component", clustered ? "sbm" : "sbk");
    exposition_label(&labels, "class", title);
    exposition_label(&labels, "sbk_job", *job ? job : NULL);
    return labels;
}

static void note_java_row(exposition *metrics, const sbk_results *results, const sbk_row *row,
                          bool clustered)
{
    const sbk_period *window = &results->window;
    sbk_java_row java;
    sbk_java_describe(&java, results, row);
    sbk_buffer labels = run_labels(row->of_job->run.title, row->job, clustered);
    exposition_label(&labels, "action", java.action);
    const target to = {metrics, sbk_buffer_text(&labels), row->span_ns};
    note_action(&to, results->settings, &java, row);
    if (row->role != SBK_ROLE_SYNC)
        note_load(&to, &java);
    if (row->role != SBK_ROLE_SYNC && clustered) {
        note(&to, "Connections", NULL, (double)window->connections);
        note(&to, "Max_Connections", NULL, (double)window->max_connections);
    }
    sbk_buffer_free(&labels);
}

static sbk_shown name_of(const char *prefix, const char *rest)
{
    sbk_shown name;
    snprintf(name.text, sizeof name.text, "%s_%s", prefix, rest);
    return name;
}

static void note_own_row(exposition *metrics, const char *prefix, const sbk_row *row,
                         bool clustered)
{
    const sbk_tally *done = &row->done;
    sbk_buffer text = run_labels(row->of_job->run.title, row->job, clustered);
    exposition_label(&text, "op", row->op);
    exposition_label(&text, "endpoint", row->endpoint);
    exposition_label(&text, "node", row->node);
    exposition_label(&text, "size", row->size);
    const char *labels = sbk_buffer_text(&text);
    exposition_note(metrics, name_of(prefix, "bytes_total").text, labels,
                    (double)done->totals.bytes);
    exposition_note(metrics, name_of(prefix, "errors_total").text, labels, (double)row->errors);
    exposition_note(metrics, name_of(prefix, "misses_total").text, labels, (double)row->misses);
    exposition_observe(metrics, name_of(prefix, "latency_seconds").text, labels, &done->latency);
    if (row->paced)
        exposition_observe(metrics, name_of(prefix, "response_seconds").text, labels,
                           &done->response);
    if (done->ttfb.count)
        exposition_observe(metrics, name_of(prefix, "ttfb_seconds").text, labels, &done->ttfb);
    sbk_buffer_free(&text);
}

/* Java SBK has no label for the operation, so those of one job and action are added together. */
static void note_role(exposition *metrics, const sbk_results *results, const sbk_rows *of_job,
                      sbk_role role, bool clustered)
{
    sbk_row sum = {.role = role};
    for (size_t i = 0; i < of_job->count; i++) {
        const sbk_row *row = of_job->items[i];
        if (row->role != role)
            continue;
        sum.job = row->job;
        sum.op = row->op;
        sum.of_job = row->of_job;
        sum.sides = row->sides;
        sum.span_ns = SBK_MAX(sum.span_ns, row->span_ns);
        sum.bounded = row->bounded;
        sum.lower += row->lower;
        sum.higher += row->higher;
        sbk_tally_merge(&sum.done, &row->done);
        sbk_histogram_merge(&sum.in_range, &row->in_range);
    }
    /* The gauges of a job that has ended fall to 0 with the next window. */
    metrics->gauges_held = sum.span_ns > 0 ? sbk_row_is_sliver(results, &results->window, &sum)
                                           : sbk_is_sliver(results, &results->window);
    if (sum.op)
        note_java_row(metrics, results, &sum, clustered);
    sbk_tally_free(&sum.done);
    sbk_histogram_free(&sum.in_range);
}

void metrics_note_window(exposition *metrics, const sbk_results *results, bool clustered)
{
    const sbk_period *window = &results->window;
    sbk_row **const rows = window->by_op.items;
    for (size_t first = 0, end = 0; first < window->by_op.count; first = end) {
        while (end < window->by_op.count && rows[end]->of_job == rows[first]->of_job)
            end++;
        for (sbk_role role = SBK_ROLE_WRITE; role <= SBK_ROLE_END_TO_END; role++)
            note_role(metrics, results, &(sbk_rows){rows + first, end - first}, role, clustered);
    }
    metrics->gauges_held = sbk_is_sliver(results, window);
    for (size_t i = 0; i < window->rows.count; i++)
        note_own_row(metrics, "sbk", window->rows.items[i], clustered);
    /* These have names of their own, so that a sum over the others counts nothing twice. */
    for (size_t i = 0; i < window->overall.count; i++)
        note_own_row(metrics, "sbk_overall", window->overall.items[i], clustered);
}

void metrics_note_span(exposition *metrics, const sbk_results *results, bool clustered)
{
    const sbk_span *span = &results->span;
    sbk_buffer labels = run_labels(results->run.title, "", clustered);
    exposition_label(&labels, "span", sbk_span_name(span));
    metrics->gauges_held = false;
    exposition_note(metrics, "sbk_span_start_time_seconds", sbk_buffer_text(&labels),
                    sbk_seconds(sbk_results_wall_ns(results, span->from_ns)));
    exposition_note(metrics, "sbk_span_end_time_seconds", sbk_buffer_text(&labels),
                    sbk_seconds(sbk_results_wall_ns(results, span->to_ns)));
    sbk_buffer_free(&labels);
}
