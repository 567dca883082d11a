#include "stats/verdicts.h"

#include <inttypes.h>

#include "base/memory.h"

static void add(sbk_ending *ending, sbk_verdict verdict)
{
    ending->verdicts = sbk_resize(ending->verdicts, ending->verdict_count + 1, sizeof verdict);
    ending->verdicts[ending->verdict_count++] = verdict;
}

/* What keeps every goal from passing, or NULL. */
static const char *obstacle(const sbk_results *results)
{
    const sbk_ending *ending = &results->ending;
    if (!ending->whole)
        return ending->complete ? ending->shortfalls.items[0].value : "the run is incomplete";
    for (size_t i = 0; i < results->total.by_op.count; i++) {
        const sbk_row *row = results->total.by_op.items[i];
        if (row->done.totals.operations + row->errors + row->misses > 0)
            return NULL;
    }
    return "no operation completed";
}

static void judge(sbk_results *results, const sbk_goal *goal, const sbk_row *row, double value,
                  const char *figure)
{
    sbk_ending *ending = &results->ending;
    const char *reason = obstacle(results);
    const bool met = value < goal->limit   ? goal->below
                     : value > goal->limit ? goal->above
                                           : goal->equal;
    add(ending,
        (sbk_verdict){.goal = goal->text,
                      .job = row ? row->job : NULL,
                      .op = row ? row->op : NULL,
                      .passed = met && !reason,
                      .measured = true,
                      .value = value,
                      .text = reason ? sbk_format("%s, %s %s", figure, met ? "but" : "and", reason)
                                     : sbk_strdup(figure)});
}

/*
 * In format 1.0, end-to-end time begins when a write is issued rather than when it was due, so a
 * stall that holds paced writes back shows in only a few of them.
 */
static bool hides_stalls(const sbk_results *results, const sbk_row *row)
{
    if (!results->has_format_1_0 || row->role != SBK_ROLE_END_TO_END || row->paced)
        return false;
    for (size_t i = 0; i < results->total.by_op.count; i++) {
        const sbk_row *other = results->total.by_op.items[i];
        if (other->job == row->job && other->role == SBK_ROLE_WRITE && other->paced)
            return true;
    }
    return false;
}

/* Returns the value to judge, and appends the words for it. */
static double measure_time(sbk_buffer *text, const sbk_metric *metric, const sbk_row *row)
{
    const double value = sbk_metric_value(metric, row);
    sbk_buffer_printf(text, "%s%s is %s", row->paced && !metric->ttfb ? "response " : "",
                      sbk_metric_name(metric).text, sbk_show_duration(value).text);
    if (metric->figure == SBK_FIGURE_PERCENTILE && !row->paced && !metric->ttfb &&
        row->lower + row->higher > 0)
        sbk_buffer_printf(text, ", without %" PRIu64 " latencies out of range",
                          row->lower + row->higher);
    return value;
}

static double measure_amount(sbk_buffer *text, const sbk_goal *goal, const sbk_row *row,
                             uint64_t attempts)
{
    double value = sbk_metric_value(&goal->metric, row);
    sbk_shown shown = sbk_metric_show(&goal->metric, value);
    if (goal->relative) {
        value = value * 100 / (double)attempts;
        snprintf(shown.text, sizeof shown.text, "%.3g%%", value);
    }
    sbk_buffer_printf(text, "%s is %s", sbk_metric_name(&goal->metric).text, shown.text);
    return value;
}

/* Takes over the text. */
static void refuse(sbk_ending *ending, const sbk_goal *goal, const sbk_row *row, char *text)
{
    add(ending, (sbk_verdict){.goal = goal->text, .job = row->job, .op = row->op, .text = text});
}

static void judge_figure(sbk_results *results, const sbk_goal *goal, const sbk_row *row)
{
    sbk_ending *ending = &results->ending;
    const sbk_metric *metric = &goal->metric;
    const bool is_time = sbk_metric_is_time(metric);
    const uint64_t attempts = sbk_row_attempts(row);
    const uint64_t samples = is_time ? sbk_metric_samples(metric, row) : attempts;
    const uint64_t needed = is_time || goal->relative ? sbk_metric_samples_needed(metric) : 0;
    char *name = sbk_operation_name(row->job, row->op);
    sbk_buffer figure = {0};
    if (samples < needed) {
        refuse(ending, goal, row,
               sbk_format("%s has too few samples: %" PRIu64 " of the %" PRIu64 " needed", name,
                          samples, needed));
    } else if (is_time && hides_stalls(results, row)) {
        refuse(ending, goal, row,
               sbk_format("%s cannot be judged: a stream of format 1.0 leaves out how late the "
                          "writes were; set goals on the writes, or run again",
                          name));
    } else {
        sbk_buffer_printf(&figure, "%s ", name);
        const double value = is_time ? measure_time(&figure, metric, row)
                                     : measure_amount(&figure, goal, row, attempts);
        judge(results, goal, row, value, sbk_buffer_text(&figure));
    }
    sbk_buffer_free(&figure);
    free(name);
}

static void judge_row(sbk_results *results, const sbk_goal *goal, const sbk_row *row)
{
    judge_figure(results, goal, row);
    /* Response times leave out the operations of nodes that are not paced. */
    const uint64_t scheduled = row->scheduled[0].records + row->scheduled[1].records;
    if (row->paced && scheduled < row->done.totals.records && sbk_metric_is_time(&goal->metric) &&
        !goal->metric.ttfb) {
        sbk_row unpaced = *row;
        unpaced.paced = false;
        judge_figure(results, goal, &unpaced);
    }
}

static void judge_goal(sbk_results *results, const sbk_goal *goal)
{
    sbk_ending *ending = &results->ending;
    const size_t before = ending->verdict_count;
    if (goal->metric.figure == SBK_FIGURE_FINDINGS) {
        const size_t count = ending->findings.count;
        char *figure = sbk_format("%zu finding%s", count, count == 1 ? "" : "s");
        judge(results, goal, NULL, (double)count, figure);
        free(figure);
        return;
    }
    for (size_t i = 0; i < results->total.by_op.count; i++)
        if (sbk_metric_applies(&goal->metric, results->total.by_op.items[i]))
            judge_row(results, goal, results->total.by_op.items[i]);
    for (size_t i = 0; i < results->total.overall.count; i++) {
        const sbk_row *row = results->total.overall.items[i];
        if (row->is_sum && sbk_metric_applies(&goal->metric, row))
            judge_row(results, goal, row);
    }
    if (ending->verdict_count == before)
        add(ending, (sbk_verdict){.goal = goal->text, .text = sbk_strdup("it matches no row")});
}

bool sbk_verdicts_reach(sbk_results *results)
{
    const sbk_goals *goals = &results->settings->goals;
    for (size_t i = 0; i < goals->count; i++)
        judge_goal(results, &goals->items[i]);
    for (size_t i = 0; i < results->ending.verdict_count; i++)
        if (!results->ending.verdicts[i].passed)
            return false;
    return true;
}

void sbk_verdicts_free(sbk_ending *ending)
{
    for (size_t i = 0; i < ending->verdict_count; i++)
        free(ending->verdicts[i].text);
    free(ending->verdicts);
}
