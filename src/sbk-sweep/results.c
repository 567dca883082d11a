#include "results.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "stats/json.h"

sweep_results results_new(void)
{
    return (sweep_results){json_array(), json_array()};
}

void results_free(sweep_results *found)
{
    json_decref(found->rows);
    json_decref(found->capacities);
}

double row_number(const json_t *row, const char *member)
{
    return json_number_value(json_object_get(row, member));
}

const char *row_text(const json_t *row, const char *member)
{
    const char *text = json_string_value(json_object_get(row, member));
    return text ? text : "";
}

bool row_is_whole(const json_t *row)
{
    const char *outcome = row_text(row, "outcome");
    return strcmp(outcome, "failed") != 0 && strcmp(outcome, "stopped") != 0 &&
           strcmp(outcome, "short") != 0 && strcmp(outcome, "unsteady") != 0;
}

static bool rows_share_run(const json_t *a, const json_t *b)
{
    return row_number(a, "point") == row_number(b, "point") &&
           row_number(a, "run") == row_number(b, "run");
}

const json_t *row_time(const json_t *row, const char *percentile)
{
    const json_t *times = json_object_get(row, "response_ns");
    if (row_number(row, "records") == 0)
        return NULL;
    return json_object_get(times ? times : json_object_get(row, "latency_ns"), percentile);
}

char *row_label(const json_t *row, size_t omitted)
{
    json_t *settings = json_object_get(row, "settings"), *value;
    size_t seen = 0;
    sbk_buffer label = {0};
    const char *name;
    json_object_foreach(settings, name, value)
    {
        if (seen++ >= omitted)
            sbk_buffer_printf(&label, "%s%s=%s", label.size ? " " : "", name,
                              json_string_value(value));
    }
    return sbk_buffer_text(&label);
}

char *row_missed_goal(const json_t *row)
{
    const json_t *verdicts = json_object_get(row, "verdicts");
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);
        if (json_is_false(json_object_get(verdict, "passed")))
            return sbk_format("%s: %s", row_text(verdict, "goal"), row_text(verdict, "text"));
    }
    return NULL;
}

static json_t *begin_object(const char *type, size_t point, const sbk_pairs *settings)
{
    json_t *values = json_object();
    for (size_t i = 0; i < settings->count; i++)
        json_object_set_new(values, settings->items[i].name,
                            sbk_json_text(settings->items[i].value));
    return json_pack("{ss so so}", "type", type, "point", sbk_json_count(point), "settings",
                     values);
}

static bool is_sum(const json_t *row)
{
    return strcmp(row_text(row, "type"), "overall") == 0;
}

/* Appends the report's totals, and returns its end object or NULL. */
static json_t *read_report(const char *path, json_t *totals)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    json_t *end = NULL;
    for (json_t *line; !end && (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));) {
        if (strcmp(row_text(line, "type"), "total") == 0 ||
            (is_sum(line) && json_is_false(json_object_get(line, "window"))))
            json_array_append(totals, line);
        if (strcmp(row_text(line, "type"), "end") == 0)
            end = json_incref(line);
        json_decref(line);
    }
    fclose(file);
    return end;
}

static json_t *make_row(const run_record *run, json_t *total, const json_t *end)
{
    json_t *row = begin_object(is_sum(total) ? "overall" : "total", run->point, run->settings);
    json_object_set_new(row, "run", sbk_json_count(run->run));
    if (run->target_rate > 0)
        json_object_set_new(row, "target_rate", sbk_json_real(run->target_rate));
    json_object_set_new(row, "outcome", json_string(run->outcome));
    json_object_update_missing(row, total);
    static const char *const from_end[] = {"findings", "verdicts", "shortfalls"};
    for (size_t i = 0; i < SBK_COUNT_OF(from_end); i++) {
        json_t *list = json_object_get(end, from_end[i]);
        json_object_set_new(row, from_end[i], list ? json_incref(list) : json_array());
    }
    if (json_object_get(end, "span"))
        json_object_set(row, "span", json_object_get(end, "span"));
    if (end)
        json_object_set_new(row, "stream", sbk_json_text(run->stream));
    return row;
}

static bool allows_misses(const sbk_jobs *jobs, const json_t *row)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (strcmp(jobs->items[i].roster.name, row_text(row, "job")) == 0)
            return sbk_options_true(&jobs->items[i].options, "allow-misses");
    return false;
}

/*
 * A loose goal can be met for the length of a run while a queue builds up, or while the storage
 * sheds load. Such a rate is no capacity, so this is stricter than the finding target-missed.
 */
static bool fell_behind(const json_t *totals, const sbk_jobs *jobs)
{
    const double most_unserved = 0.02;
    for (size_t i = 0; i < json_array_size(totals); i++) {
        const json_t *total = json_array_get(totals, i);
        const double allowed = most_unserved * row_number(total, "operations");
        const double failed = row_number(total, "errors") +
                              (allows_misses(jobs, total) ? 0 : row_number(total, "misses"));
        if (failed > allowed ||
            row_number(total, "overdue") > allowed + row_number(total, "max_workers"))
            return true;
    }
    return false;
}

/*
 * Whether the run fell short in a way that says nothing of its rate. A rate that was missed is a
 * result, and so is one at which the storage does not become steady.
 */
static bool was_cut_short(const json_t *end)
{
    const json_t *shortfalls = json_object_get(end, "shortfalls");
    for (size_t i = 0; i < json_array_size(shortfalls); i++) {
        const char *code = row_text(json_array_get(shortfalls, i), "code");
        if (strcmp(code, "target-missed") != 0 && strcmp(code, "unsteady") != 0)
            return true;
    }
    return false;
}

static const char *judge_run(const run_record *run, const json_t *totals, const json_t *end)
{
    const bool is_trial = run->target_rate > 0;
    if (strcmp(run->outcome, "stopped") == 0 || strcmp(run->outcome, "failed") == 0)
        return run->outcome;
    if (was_cut_short(end))
        return "short";
    if (json_is_false(json_object_get(end, "steady")))
        return "unsteady";
    if (strcmp(run->outcome, "ok") == 0 && json_is_false(json_object_get(end, "whole")))
        return "behind";
    if (is_trial && strcmp(run->outcome, "met") == 0 && fell_behind(totals, run->jobs))
        return "behind";
    return run->outcome;
}

void results_add_run(sweep_results *found, run_record *run)
{
    json_t *totals = json_array(), *end = read_report(run->report, totals);
    run->outcome = judge_run(run, totals, end);
    if (json_array_size(totals) == 0)
        json_array_append_new(totals, json_object());
    for (size_t i = 0; i < json_array_size(totals); i++)
        json_array_append_new(found->rows, make_row(run, json_array_get(totals, i), end));
    json_decref(totals);
    json_decref(end);
}

static double counted_rate(const json_t *row)
{
    const char *op = row_text(row, "op");
    const bool repeats = is_sum(row) || strcmp(op, "sync") == 0 || strcmp(op, "end-to-end") == 0;
    return repeats ? 0 : row_number(row, "rate");
}

bool results_last_was_short(const sweep_results *found)
{
    const json_t *last = json_array_get(found->rows, json_array_size(found->rows) - 1);
    return strcmp(row_text(last, "outcome"), "short") == 0;
}

double results_last_rate(const sweep_results *found, const char *job)
{
    const size_t count = json_array_size(found->rows);
    const json_t *last = json_array_get(found->rows, count - 1);
    double rate = 0;
    for (size_t i = count; i-- > 0 && rows_share_run(json_array_get(found->rows, i), last);)
        if (!job || strcmp(row_text(json_array_get(found->rows, i), "job"), job) == 0)
            rate += counted_rate(json_array_get(found->rows, i));
    return rate;
}

json_t *results_add_capacity(sweep_results *found, size_t point, const sbk_pairs *settings,
                             const char *goals, double rate, double limit)
{
    json_t *capacity = begin_object("capacity", point, settings);
    json_object_set_new(capacity, "outcome", json_string(rate > 0 ? "capacity" : "none"));
    json_object_set_new(capacity, "goals", sbk_json_text(goals));
    json_object_set_new(capacity, "rate", rate > 0 ? sbk_json_real(rate) : json_null());
    json_object_set_new(capacity, "missed_rate", limit > 0 ? sbk_json_real(limit) : json_null());
    json_array_append_new(found->capacities, capacity);
    return capacity;
}

/* A run, as a span of the rows. */
typedef struct run_rows {
    size_t first, count;
    double point, number, rate;
    bool is_whole, is_median;
} run_rows;

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_point_and_number(const void *left, const void *right)
{
    const run_rows *a = left, *b = right;
    return a->point != b->point ? compare_numbers(a->point, b->point)
                                : compare_numbers(a->number, b->number);
}

/* Runs that broke off come last. */
static int by_point_and_rate(const void *left, const void *right)
{
    const run_rows *a = left, *b = right;
    if (a->point != b->point)
        return compare_numbers(a->point, b->point);
    return a->is_whole != b->is_whole ? b->is_whole - a->is_whole
                                      : compare_numbers(a->rate, b->rate);
}

static size_t find_runs(const json_t *rows, run_rows *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (i == 0 || !rows_share_run(row, json_array_get(rows, i - 1)))
            runs[count++] = (run_rows){i, 0, row_number(row, "point"), row_number(row, "run"),
                                       .is_whole = row_is_whole(row)};
        runs[count - 1].count++;
        runs[count - 1].rate += counted_rate(row);
    }
    return count;
}

static void find_medians(run_rows *runs, size_t count)
{
    qsort(runs, count, sizeof *runs, by_point_and_rate);
    for (size_t first = 0, next = 0; first < count; first = next) {
        size_t whole = 0;
        for (; next < count && runs[next].point == runs[first].point; next++)
            whole += runs[next].is_whole;
        if (whole > 0)
            runs[first + (whole - 1) / 2].is_median = true;
    }
}

void results_arrange(sweep_results *found, bool mark_medians)
{
    run_rows *runs = sbk_alloc(json_array_size(found->rows) + 1, sizeof *runs);
    const size_t count = find_runs(found->rows, runs);
    find_medians(runs, count);
    qsort(runs, count, sizeof *runs, by_point_and_number);
    json_t *ordered = json_array();
    for (const run_rows *run = runs; run < runs + count; run++) {
        for (size_t i = 0; i < run->count; i++) {
            json_t *row = json_array_get(found->rows, run->first + i);
            if (mark_medians)
                json_object_set_new(row, "median", json_boolean(run->is_median));
            json_array_append(ordered, row);
        }
    }
    json_decref(found->rows);
    found->rows = ordered;
    free(runs);
}
