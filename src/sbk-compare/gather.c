/* Takes each run's totals and settings from the statistics engine. */
#include <inttypes.h>
#include <math.h>

#include "base/diag.h"
#include "base/memory.h"
#include "comparison.h"
#include "stats/stats.h"

typedef struct gatherer {
    sbk_output output;
    comparison *into;
    size_t side;
    const char *path;
    sbk_names seen;
} gatherer;

static const char *name_of(comparison *self, const sbk_row *row)
{
    char *name = sbk_operation_name(row->job, row->op);
    const char *kept = sbk_names_keep(&self->rows, name);
    free(name);
    return kept;
}

static change *change_of(comparison *self, const sbk_row *row, const sbk_metric *metric)
{
    const char *name = name_of(self, row);
    char *key = sbk_format("%s %s", sbk_metric_name(metric).text, name);
    const size_t number = sbk_names_number(&self->change_keys, key);
    free(key);
    self->change_count = self->change_keys.count;
    self->changes = sbk_grow(self->changes, &self->change_capacity, number + 1, sizeof(change));
    change *each = &self->changes[number];
    each->job = sbk_names_keep(&self->names, row->job);
    each->op = sbk_names_keep(&self->names, row->op);
    each->row = name;
    each->metric = *metric;
    return each;
}

static void take_figure(comparison *self, size_t side, const sbk_row *row, sbk_metric metric,
                        bool gated)
{
    if (metric.figure == SBK_FIGURE_MB_RATE && row->done.totals.bytes == 0)
        metric.figure = SBK_FIGURE_RATE;
    change *each = change_of(self, row, &metric);
    sample *runs = &each->sides[side];
    const bool is_time = sbk_metric_is_time(&metric);
    const double value = sbk_metric_value(&metric, row);
    each->gated |= gated;
    if (row->done.totals.records == 0 || (!is_time && value <= 0))
        return;
    if (gated && is_time && sbk_metric_samples(&metric, row) < sbk_metric_samples_needed(&metric))
        comparison_note(self, "A %s run has too few samples for %s %s to differ from the maximum.",
                        side_names[side], each->row, sbk_metric_name(&metric).text);
    /* Two metrics may name the same figure. */
    if (each->last_run[side] == self->runs[side])
        return;
    each->last_run[side] = self->runs[side];
    runs->values = sbk_grow(runs->values, &runs->capacity, runs->count + 1, sizeof(double));
    runs->values[runs->count++] = is_time ? fmax(value, 1) : value;
}

static void take_row(comparison *self, size_t side, const sbk_row *row)
{
    static const sbk_metric shown[] = {{.figure = SBK_FIGURE_RATE}, {.figure = SBK_FIGURE_MB_RATE},
                                       {.percentile = SBK_P(50)},   {.percentile = SBK_P(90)},
                                       {.percentile = SBK_P(99)},   {.percentile = SBK_P(99.9)}};
    for (size_t i = 0; i < SBK_COUNT_OF(shown); i++)
        take_figure(self, side, row, shown[i], false);
    for (size_t i = 0; i < self->gate_count; i++) {
        if (sbk_metric_applies(&self->gates[i], row)) {
            take_figure(self, side, row, self->gates[i], true);
            self->gate_used[i] = true;
        }
    }
    if (row->is_sum)
        return;
    if (row->paced)
        comparison_note(self, "The %s times of %s are response times, since it was paced.",
                        side_names[side], name_of(self, row));
    if (row->errors || row->misses)
        comparison_note(self, "A %s run has failures of %s, which are in none of these figures.",
                        side_names[side], name_of(self, row));
}

static bool is_among(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* A cluster's settings are those of whichever node was heard first. */
static bool differs_by_chance(const char *name, bool clustered)
{
    static const char *const by_run[] = {"run-id", "control-fd", "seed", "clock-cost-ns", NULL};
    static const char *const by_node[] = {"node-name", "partition-index", "host", "catalog objects",
                                          NULL};
    return is_among(by_run, name) || (clustered && is_among(by_node, name));
}

static void take_settings(comparison *self, size_t side, const char *prefix, const sbk_pairs *pairs,
                          bool clustered)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (differs_by_chance(pairs->items[i].name, clustered))
            continue;
        char *name = sbk_format("%s%s", prefix, pairs->items[i].name);
        const size_t number = sbk_names_number(&self->setting_names, name);
        free(name);
        self->settings =
            sbk_grow(self->settings, &self->setting_capacity, number + 1, sizeof(setting));
        sbk_names_number(&self->settings[number].values[side], pairs->items[i].value);
        self->settings[number].runs[side]++;
    }
}

static void take_job(comparison *self, size_t side, const sbk_run_frame *run, bool clustered)
{
    char *of_facts = sbk_format("%s%s", run->job, *run->job ? " " : "");
    char *of_options = sbk_format("%s-", of_facts);
    take_settings(self, side, of_options, &run->options, clustered);
    take_settings(self, side, of_facts, &run->facts, clustered);
    free(of_options);
    free(of_facts);
}

/* Three copies of a run, however they are stored, would pass for three runs without any noise. */
static bool is_repeat(sbk_names *seen, const sbk_results *results)
{
    sbk_buffer key = {0};
    sbk_buffer_printf(&key, "%" PRIu64, results->run.wall_start_ns);
    for (size_t i = 0; i < results->total.by_op.count; i++) {
        const sbk_row *row = results->total.by_op.items[i];
        sbk_buffer_printf(&key, " %" PRIu64 " %" PRIu64 " %a", row->span_ns,
                          row->done.totals.records, sbk_histogram_mean(&row->done.latency));
    }
    const size_t known = seen->count;
    const bool repeat = sbk_names_number(seen, sbk_buffer_text(&key)) < known;
    sbk_buffer_free(&key);
    return repeat;
}

static int take_run(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    gatherer *taker = (gatherer *)output;
    comparison *self = taker->into;
    const size_t side = taker->side;
    if (results->ending.shortfalls.count > 0)
        return sbk_fail(error, "%s: %s", taker->path, results->ending.shortfalls.items[0].value);
    if (is_repeat(&taker->seen, results)) {
        comparison_note(self, "%s repeats a run, which counts once.", taker->path);
        return 0;
    }
    const bool clustered = results->node_count > 1;
    const sbk_pairs *findings = &results->ending.findings;
    self->spans[side] = sbk_resize(self->spans[side], self->runs[side] + 1, sizeof(sbk_span));
    self->spans[side][self->runs[side]++] = results->span;
    for (size_t i = 0; i < results->total.by_op.count; i++)
        take_row(self, side, results->total.by_op.items[i]);
    for (size_t i = 0; i < results->total.overall.count; i++)
        take_row(self, side, results->total.overall.items[i]);
    char nodes[24];
    snprintf(nodes, sizeof nodes, "%zu", results->node_count);
    for (size_t i = 0; i < results->job_count; i++)
        take_job(self, side, &results->jobs[i]->run, clustered);
    take_settings(self, side, "", &(sbk_pairs){&(sbk_pair){"nodes", nodes}, 1}, clustered);
    for (size_t i = 0; i < findings->count; i++)
        comparison_note(self, "A %s run has the finding %s.", side_names[side],
                        findings->items[i].name);
    return 0;
}

int comparison_read(comparison *self, size_t side, const char *const *paths, size_t count)
{
    /* Only totals are wanted, so one window covers any run. */
    const sbk_settings settings = {.options.interval_ns = 1000000000 * SBK_SECOND,
                                   .span = self->span};
    gatherer taker = {.output.end = take_run, .into = self, .side = side};
    int status = SBK_EXIT_OK;
    for (size_t i = 0; i < count && status == SBK_EXIT_OK; i++) {
        taker.path = paths[i];
        if ((status = sbk_stats_read(&settings, &taker.output, &paths[i], 1)) != SBK_EXIT_OK)
            sbk_diag("%s: only whole runs can be compared", paths[i]);
    }
    sbk_names_free(&taker.seen);
    return status;
}
