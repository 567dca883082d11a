/* The text report: its heading, and the table of windows and totals. */
#include "text.h"

#include <inttypes.h>

#include "base/memory.h"
#include "formats.h"

#define TIME_WIDTH 8
#define LABEL_WIDTH 10
#define LABEL_WIDTH_WITH_JOB 18
#define TABLE_PERCENTILES 3

static int label_width(const sbk_results *results)
{
    return results->names_jobs ? LABEL_WIDTH_WITH_JOB : LABEL_WIDTH;
}

/*
 * Of many, the first and the last two. A paced run gives one column to response time, and then
 * another to the names of jobs.
 */
static size_t table_percentiles(const sbk_results *results, uint32_t *into)
{
    static const uint32_t usual[] = {SBK_P(50), SBK_P(99), SBK_P(99.9)};
    const sbk_settings *settings = results->settings;
    const size_t room = TABLE_PERCENTILES - (results->paced ? 1U + results->names_jobs : 0);
    const size_t given = settings->percentile_count, count = SBK_MIN(given, room);
    for (size_t i = 0; i < count; i++)
        into[i] = settings->options.percentiles ? settings->percentiles[i ? given - count + i : 0]
                                                : usual[i];
    return count;
}

static void put_column_names(sbk_buffer *out, const sbk_results *results)
{
    uint32_t percentiles[TABLE_PERCENTILES];
    const size_t count = table_percentiles(results, percentiles);
    sbk_buffer_printf(out, "\n%*s  %-*s %8s %9s %8s", TIME_WIDTH, "Time", label_width(results),
                      "Operation", "Records", "Records/s", "MB/s");
    for (size_t i = 0; i < count; i++)
        sbk_buffer_printf(out, " %8s",
                          sbk_metric_name(&(sbk_metric){.percentile = percentiles[i]}).text);
    sbk_buffer_printf(out, " %8s %7s%s\n", "Max", "Failed",
                      results->paced ? " Resp p99 Backlog" : "");
}

/* Jobs that one command started all give that command. */
static void put_job(sbk_buffer *out, const sbk_run_frame *run, const char *command_shown)
{
    const char *command = strcmp(run->command, command_shown) == 0 ? "" : run->command;
    text_line(out, 4, "%s%s%s%s%s%s", *run->job ? "Job " : "", run->job, *run->job ? ", " : "",
              run->title, *command ? ": " : "", command);
    text_facts(out, &run->facts, false);
}

static void put_heading(format *self, const sbk_results *results)
{
    const sbk_run_frame *first = &results->run;
    if (results->node_count == 0)
        return;
    if (self->runs > 1)
        sbk_buffer_append_text(&self->out, "\n");
    for (size_t i = 0; i < results->job_count; i++) {
        const sbk_run_frame *run = &results->jobs[i]->run;
        put_job(&self->out, run, i ? results->jobs[i - 1]->run.command : "");
        if (run->warmup_ns > first->warmup_ns)
            text_line(&self->out, 4, "  Measured from %g s.",
                      sbk_seconds(run->warmup_ns - first->warmup_ns));
        else if (sbk_run_frame_warmup_length(run) > 0)
            text_line(&self->out, 4, "  Times count from the end of a warm-up of %s.",
                      sbk_show_duration((double)sbk_run_frame_warmup_length(run)).text);
    }
}

static sbk_shown show_time(const sbk_results *results, const sbk_period *period)
{
    const uint64_t end_ns = period->start_ns + period->span_ns;
    const bool fine = results->settings->options.interval_ns % (SBK_SECOND / 10) != 0;
    const int decimals = fine || (end_ns % (SBK_SECOND / 10) && end_ns < 100 * SBK_SECOND) ? 3 : 1;
    sbk_shown shown = {"Total"};
    if (!period->is_total)
        snprintf(shown.text, sizeof shown.text, "%.*f s",
                 end_ns >= 10000 * SBK_SECOND ? 0 : decimals, sbk_seconds(end_ns));
    return shown;
}

static sbk_shown show_count(uint64_t count)
{
    sbk_shown shown = sbk_show_count((double)count);
    if (count < 10000000)
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, count);
    return shown;
}

static sbk_shown show_rate(double rate)
{
    return rate < 1e7 ? text_number(rate) : sbk_show_count(rate);
}

static void put_time(sbk_buffer *line, const sbk_histogram *times, uint64_t ns)
{
    sbk_buffer_printf(line, " %8s", times->count ? sbk_show_duration((double)ns).text : "-");
}

static void put_figures(sbk_buffer *line, const sbk_results *results, const sbk_period *period,
                        const sbk_row *row)
{
    uint32_t percentiles[TABLE_PERCENTILES];
    sbk_quantile quantiles[TABLE_PERCENTILES];
    const size_t count = table_percentiles(results, percentiles);
    sbk_histogram_quantiles(sbk_row_ranked(row), percentiles, count, quantiles);
    const bool sliver = sbk_row_is_sliver(results, period, row);
    sbk_buffer_printf(line, " %8s %9s %8s", show_count(row->done.totals.records).text,
                      sliver ? "-" : show_rate(sbk_row_rate(row)).text,
                      sliver ? "-" : show_rate(sbk_row_mb_rate(row)).text);
    for (size_t i = 0; i < count; i++)
        put_time(line, sbk_row_ranked(row), quantiles[i].value);
    put_time(line, &row->done.latency, row->done.latency.max);
    sbk_buffer_printf(line, " %7s", show_count(row->errors + row->misses).text);
    if (row->paced && results->paced) {
        const sbk_histogram *response = &row->done.response;
        put_time(line, response, sbk_histogram_percentile(response, SBK_P(99)));
        sbk_buffer_printf(
            line, " %7s",
            show_count(period->is_total ? row->overdue : row->load.gauges.backlog).text);
    }
}

/* "put", or at the most "JOB.put NODE ENDPOINT SIZE". The caller frees it. */
static char *label_of(const sbk_row *row)
{
    char *name = sbk_operation_name(row->job, row->op);
    char *place = text_label(name, row->node, row->endpoint);
    char *label = text_label(place, row->size, NULL);
    free(place);
    free(name);
    return label;
}

static void put_row(format *self, const sbk_results *results, const sbk_period *period,
                    const sbk_row *row)
{
    char *label = label_of(row);
    const int width = label_width(results);
    sbk_buffer line = {0};
    if (self->rows == self->earlier_rows + 1)
        put_column_names(&self->out, results);
    if (period->is_total && period->rows.count > 0 && row == period->rows.items[0])
        sbk_buffer_append_text(&self->out, "\n");
    sbk_buffer_printf(&line, "%*s  %-*s", TIME_WIDTH, show_time(results, period).text, width,
                      label);
    if (strlen(label) > (size_t)width) {
        text_line(&self->out, TIME_WIDTH + 4, "%s", sbk_buffer_text(&line));
        line.size = 0;
        sbk_buffer_printf(&line, "%*s", TIME_WIDTH + 2 + width, "");
    }
    put_figures(&line, results, period, row);
    text_line(&self->out, TIME_WIDTH + 4, "%s", sbk_buffer_text(&line));
    sbk_buffer_free(&line);
    free(label);
}

static void put_end(format *self, const sbk_results *results)
{
    if (results->node_count == 0) {
        text_cleanup(&self->out, &results->ending);
        return;
    }
    text_totals(&self->out, results);
    text_ending(&self->out, results);
}

sbk_output *text_output(FILE *file)
{
    return format_output((format){
        .file = file, .begin = put_heading, .row = put_row, .overall = put_row, .end = put_end});
}
