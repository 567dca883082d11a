#include "stats/json.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "stats/java.h"

#define SCHEMA 1

json_t *sbk_json_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *repaired = sbk_strdup(text);
    sbk_text_make_printable(repaired);
    value = json_string(repaired);
    free(repaired);
    return value;
}

json_t *sbk_json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *sbk_json_real(double number)
{
    return json_real(isfinite(number) ? number : 0);
}

/* For names that come from the stream. */
static void set_named(json_t *object, const char *name, json_t *value)
{
    json_t *key = sbk_json_text(name);
    json_object_set_new(object, json_string_value(key), value);
    json_decref(key);
}

static void set_text(json_t *object, const char *name, const char *text)
{
    if (text)
        json_object_set_new(object, name, sbk_json_text(text));
}

static void set_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, sbk_json_count(count));
}

static void set_real(json_t *object, const char *name, double number)
{
    json_object_set_new(object, name, sbk_json_real(number));
}

static json_t *object_of(const sbk_pairs *pairs)
{
    json_t *object = json_object();
    for (size_t i = 0; i < pairs->count; i++)
        set_named(object, pairs->items[i].name, sbk_json_text(pairs->items[i].value));
    return object;
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

static void set_run(json_t *object, const sbk_run_frame *run)
{
    set_text(object, "class", run->class_name);
    json_object_set_new(object, "options", object_of(&run->options));
    json_object_set_new(object, "facts", object_of(&run->facts));
    set_text(object, "title", run->title);
    set_text(object, "command", run->command);
    set_text(object, "node", run->node_name);
    set_count(object, "started_ms", (run->wall_start_ns + run->start_ns) / SBK_MILLISECOND);
    set_real(object, "warmup", sbk_seconds(sbk_run_frame_warmup_length(run)));
}

json_t *sbk_json_run(const sbk_results *results)
{
    json_t *object = json_pack("{sssi}", "type", "run", "schema", SCHEMA);
    set_run(object, &results->run);
    if (!results->names_jobs)
        return object;
    json_t *jobs = json_array();
    for (size_t i = 0; i < results->job_count; i++) {
        json_t *job = json_object();
        set_text(job, "job", unless_empty(results->jobs[i]->run.job));
        set_run(job, &results->jobs[i]->run);
        json_array_append_new(jobs, job);
    }
    json_object_set_new(object, "jobs", jobs);
    return object;
}

/* `ranked` gives the percentiles, and `all` the rest. */
static json_t *times_of(const sbk_settings *settings, const sbk_histogram *all,
                        const sbk_histogram *ranked)
{
    sbk_quantile quantiles[SBK_MAX_PERCENTILES];
    sbk_histogram_quantiles(ranked, settings->percentiles, settings->percentile_count, quantiles);
    json_t *object = json_object();
    set_count(object, "min", all->min);
    set_real(object, "mean", sbk_histogram_mean(all));
    set_real(object, "stddev", sbk_histogram_stddev(all));
    set_count(object, "max", all->max);
    for (size_t i = 0; i < settings->percentile_count; i++) {
        const sbk_metric metric = {.percentile = settings->percentiles[i]};
        set_count(object, sbk_metric_name(&metric).text, quantiles[i].value);
    }
    return object;
}

static void set_times(json_t *object, const sbk_settings *settings, const sbk_row *row)
{
    const sbk_tally *done = &row->done;
    json_t *causes = json_object(), *cause_times = json_object();
    for (size_t i = 0; i < row->cause_count; i++) {
        const sbk_cause *cause = &row->causes[i];
        set_named(causes, cause->name, sbk_json_count(cause->count));
        set_named(cause_times, cause->name, times_of(settings, &cause->latency, &cause->latency));
    }
    json_object_set_new(object, "causes", causes);
    json_object_set_new(object, "latency_ns",
                        times_of(settings, &done->latency, sbk_row_ranked(row)));
    if (row->paced)
        json_object_set_new(object, "response_ns",
                            times_of(settings, &done->response, &done->response));
    if (done->ttfb.count)
        json_object_set_new(object, "ttfb_ns", times_of(settings, &done->ttfb, &done->ttfb));
    if (row->cause_count) {
        json_object_set_new(object, "failed_ns", times_of(settings, &row->failed, &row->failed));
        json_object_set(object, "causes_ns", cause_times);
    }
    json_decref(cause_times);
}

static void set_pacing(json_t *object, const sbk_row *row)
{
    const sbk_load *load = &row->load;
    if (load->offered_rate > 0) {
        set_real(object, "offered_rate", load->offered_rate);
        set_real(object, "achieved_rate", load->achieved_rate);
    }
    if (load->offered_bytes > 0) {
        set_real(object, "offered_mb_per_second", load->offered_bytes / SBK_MIB);
        set_real(object, "achieved_mb_per_second", load->achieved_bytes / SBK_MIB);
    }
    set_count(object, "backlog", load->gauges.backlog);
    set_count(object, "max_backlog", load->max_backlog);
    set_count(object, "overdue", row->overdue);
}

static void set_load(json_t *object, const sbk_period *period, const sbk_row *row)
{
    const sbk_load *load = &row->load;
    set_count(object, "workers", load->gauges.workers);
    set_count(object, "max_workers", load->gauges.max_workers);
    set_count(object, "requests", load->gauges.issued);
    set_count(object, "request_bytes", load->gauges.issued_bytes);
    set_count(object, "pending", load->gauges.pending);
    set_count(object, "pending_bytes", load->gauges.pending_bytes);
    set_count(object, "timeouts", load->gauges.timeouts);
    if (load->full_load_rate > 0) {
        set_real(object, "full_load_rate", load->full_load_rate);
        set_real(object, "full_load_mb_per_second", load->full_load_bytes / SBK_MIB);
    }
    if (period->max_connections) {
        set_count(object, "connections", period->connections);
        set_count(object, "max_connections", period->max_connections);
    }
}

static json_t *with_row(json_t *object, const sbk_results *results, const sbk_period *period,
                        const sbk_row *row)
{
    set_text(object, "job", unless_empty(row->job));
    set_text(object, "op", row->op);
    set_text(object, "endpoint", row->endpoint);
    set_text(object, "node", row->node);
    if (row->size)
        set_count(object, "size", row->size_limit);
    set_real(object, "start", sbk_seconds(row->start_ns));
    set_real(object, "seconds", sbk_seconds(row->span_ns));
    set_count(object, "records", row->done.totals.records);
    set_count(object, "bytes", row->done.totals.bytes);
    set_count(object, "errors", row->errors);
    set_count(object, "misses", row->misses);
    set_times(object, results->settings, row);
    set_count(object, "operations", row->done.totals.operations);
    set_real(object, "rate", sbk_row_rate(row));
    set_real(object, "mb_per_second", sbk_row_mb_rate(row));
    set_real(object, "depth", sbk_row_depth(row));
    sbk_java_row java;
    sbk_java_describe(&java, results, row);
    set_count(object, "slc1", java.slc1);
    set_count(object, "slc2", java.slc2);
    if (row->bounded) {
        set_count(object, "discarded_lower", row->lower);
        set_count(object, "discarded_higher", row->higher);
    }
    if (row->paced)
        set_pacing(object, row);
    if (row->role == SBK_ROLE_END_TO_END && results->node_count > 1)
        set_count(object, "clock_error_ns", results->clock_error_ns);
    set_load(object, period, row);
    return object;
}

json_t *sbk_json_row(const sbk_results *results, const sbk_period *period, const sbk_row *row)
{
    return with_row(json_pack("{ss}", "type", period->is_total ? "total" : "window"), results,
                    period, row);
}

json_t *sbk_json_overall(const sbk_results *results, const sbk_period *period, const sbk_row *row)
{
    return with_row(json_pack("{sssb}", "type", "overall", "window", !period->is_total), results,
                    period, row);
}

static json_t *list_of(const sbk_pairs *pairs, const char *name)
{
    json_t *list = json_array();
    for (size_t i = 0; i < pairs->count; i++)
        json_array_append_new(list, json_pack("{soso}", name, sbk_json_text(pairs->items[i].name),
                                              "text", sbk_json_text(pairs->items[i].value)));
    return list;
}

static json_t *examples_of(const sbk_examples *examples)
{
    json_t *list = json_array();
    for (size_t i = 0; i < examples->count; i++) {
        const sbk_example *example = &examples->items[i];
        json_t *object = json_object();
        set_text(object, "job", unless_empty(example->job));
        set_text(object, "op", example->op);
        set_real(object, "time", sbk_seconds(example->end_ns));
        set_count(object, "latency_ns", example->latency_ns);
        set_count(object, "bytes", example->bytes);
        set_count(object, "worker", example->worker);
        set_text(object, "node", example->node);
        set_text(object, "endpoint", unless_empty(example->endpoint));
        set_text(object, "key", unless_empty(example->key));
        set_text(object, "request_id", unless_empty(example->request_id));
        set_text(object, "cause", unless_empty(example->cause));
        set_text(object, "message", unless_empty(example->message));
        set_count(object, "wall_ms", example->wall_ns / SBK_MILLISECOND);
        set_text(object, "held_by", unless_empty(example->held_by));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *verdicts_of(const sbk_ending *ending)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ending->verdict_count; i++) {
        const sbk_verdict *verdict = &ending->verdicts[i];
        json_t *object = json_object();
        set_text(object, "goal", verdict->goal);
        set_text(object, "job", unless_empty(verdict->job));
        set_text(object, "op", verdict->op);
        json_object_set_new(object, "passed", json_boolean(verdict->passed));
        if (verdict->measured)
            set_real(object, "value", verdict->value);
        set_text(object, "text", verdict->text);
        json_array_append_new(list, object);
    }
    return list;
}

json_t *sbk_json_span(const sbk_span *span)
{
    return json_pack("{ss sf sf}", "kind", sbk_span_name(span), "from", sbk_seconds(span->from_ns),
                     "to", sbk_seconds(span->to_ns));
}

json_t *sbk_json_end(const sbk_results *results)
{
    const sbk_ending *ending = &results->ending;
    json_t *counters = json_object();
    for (size_t i = 0; i < ending->counter_count; i++)
        set_named(counters, ending->counters[i].name, sbk_json_count(ending->counters[i].amount));
    json_t *object = json_pack("{sssbss}", "type", "end", "complete", ending->complete, "reason",
                               sbk_reason_name(ending->reason));
    json_object_set_new(object, "whole", json_boolean(ending->whole));
    json_object_set_new(object, "shortfalls", list_of(&ending->shortfalls, "code"));
    json_object_set_new(object, "findings", list_of(&ending->findings, "code"));
    json_object_set_new(object, "verdicts", verdicts_of(ending));
    json_object_set_new(object, "failures", list_of(&ending->failures, "cause"));
    json_object_set_new(object, "counters", counters);
    json_object_set_new(object, "slowest", examples_of(&ending->slowest));
    json_object_set_new(object, "first_failed", examples_of(&ending->first_failed));
    if (results->devices.count > 0)
        json_object_set_new(object, "devices", sbk_json_devices(&results->devices));
    set_count(object, "nodes", results->node_count);
    set_real(object, "cpu_seconds", sbk_seconds(results->total.cpu_ns));
    const sbk_span *span = &results->span;
    if (sbk_span_was_asked(span))
        json_object_set_new(object, "span", sbk_json_span(span));
    if (span->bands.count > 0)
        json_object_set_new(object, "steady", json_boolean(span->kind == SBK_SPAN_STEADY));
    if (span->kind == SBK_SPAN_STEADY)
        set_real(object, "steady_at", sbk_seconds(span->to_ns));
    return object;
}
