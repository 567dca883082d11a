#include "sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/units.h"
#include "cli/run.h"
#include "pipeline/process.h"
#include "pipeline/signals.h"
#include "search.h"
#include "sections.h"
#include "stats/goals.h"

#define DEFAULT_RUN_NS (10 * SBK_SECOND)

static bool must_stop(int status)
{
    return status == SBK_EXIT_USAGE || sbk_signals_interruptions() > 0;
}

static const char *outcome_of(int status, const sbk_pairs *options)
{
    if (sbk_signals_interruptions() > 0)
        return "stopped";
    if (status == SBK_EXIT_OK)
        return sbk_pairs_get(options, "assert") ? "met" : "ok";
    return status == SBK_EXIT_VERDICT ? "missed" : "failed";
}

static int execute(const point *at, const sbk_pairs *options, const char *report_path)
{
    sbk_error error;
    const int report = open(report_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (report < 0) {
        sbk_fail_errno(&error, errno, "%s", report_path);
        return sbk_report(&error, SBK_EXIT_FAILED);
    }
    sbk_stages plan;
    const int status = sbk_launcher_plan(&at->launcher, options, &plan, &error) == 0
                           ? sbk_stages_run(&plan, 1, report)
                           : sbk_report(&error, SBK_EXIT_FAILED);
    sbk_stages_free(&plan);
    if (lseek(report, 0, SEEK_END) == 0)
        unlink(report_path);
    close(report);
    return status;
}

static void tell_progress(const sweep *series, const run_record *run)
{
    const json_t *rows = series->found.rows;
    const json_t *row = json_array_get(rows, json_array_size(rows) - 1);
    char *label = row_label(row, 0), *reason = row_missed_goal(row);
    char *asked = sbk_format(" at %.10g/s", run->target_rate);
    sbk_diag("point %zu of %zu, run %zu%s%s%s: %s operations/s, %s%s%s", run->point,
             series->space.point_count, run->run, *label ? ", " : "", label,
             run->target_rate > 0 ? asked : "",
             sbk_show_count(results_last_rate(&series->found, NULL)).text, run->outcome,
             reason ? " " : "", reason ? reason : "");
    free(reason);
    free(asked);
    free(label);
}

/* The table and the curves need these two, whatever else is asked for. */
static void add_usual_percentiles(sbk_pairs *options)
{
    const char *given = sbk_pairs_get(options, "percentiles");
    if (!given)
        return;
    char *list = sbk_format("%s,50,99", given);
    sbk_pairs_set(options, "percentiles", list);
    free(list);
}

static void set_rate(sbk_pairs *options, const sbk_jobs *jobs, double rate)
{
    char *text = sbk_format("%.10g", rate);
    for (const sbk_job_plan *job = jobs->items; job < jobs->items + jobs->count; job++)
        if (job_is_searched(job))
            section_set(options, job->roster.name,
                        sbk_pairs_get(&job->options, "nodes") ? "totalrate" : "rate", text);
    free(text);
}

/* A `rate` above 0 makes it a trial of the search. */
static int run_once(sweep *series, const point *at, size_t index, size_t number, double rate)
{
    char *stream = sbk_format("%s/%03zu-%02zu.sbk", series->directory, index + 1, number);
    char *report = sbk_format("%s/%03zu-%02zu.json", series->directory, index + 1, number);
    sbk_pairs options = {0};
    sbk_pairs_add_all(&options, &at->command.options);
    sbk_pairs_add(&options, "save", stream);
    sbk_pairs_add(&options, "json", "true");
    add_usual_percentiles(&options);
    if (rate > 0) {
        set_rate(&options, &at->jobs, rate);
        sbk_pairs_add(&options, "assert", series->settings.goals);
    }
    const int status = execute(at, &options, report);
    run_record run = {index + 1, number, &at->shown, rate, outcome_of(status, &options),
                      stream,    report, &at->jobs};
    if (status != SBK_EXIT_USAGE) {
        results_add_run(&series->found, &run);
        tell_progress(series, &run);
    }
    sbk_pairs_free(&options);
    free(report);
    free(stream);
    return rate > 0 && strcmp(run.outcome, "behind") == 0 ? SBK_EXIT_VERDICT : status;
}

/* Below this rate a run has too few samples for the goals, so slowing down cannot help. */
static double rate_for_enough_samples(const char *goal_list, const sbk_pairs *options)
{
    sbk_error unused; /* both have been checked */
    sbk_goals goals = {0};
    sbk_run_options run = {0};
    sbk_goals_parse(&goals, goal_list, &unused);
    sbk_options_apply(sbk_run_option_table, options, &run, &unused);
    uint64_t samples = 0;
    for (size_t i = 0; i < goals.count; i++)
        samples = SBK_MAX(samples, sbk_metric_samples_needed(&goals.items[i].metric));
    sbk_goals_free(&goals);
    const bool is_counted = run.records || run.total_records || run.bytes;
    if (run.seconds_ns == 0 && is_counted)
        return 0;
    const double margin = 1.1;
    return margin * (double)samples / sbk_seconds(run.seconds_ns ? run.seconds_ns : DEFAULT_RUN_NS);
}

static search begin_search(const sweep *series, const point *at, double first)
{
    const sweep_settings *settings = &series->settings;
    search state = {first, settings->min_rate, settings->max_rate > 0 ? settings->max_rate : 1e10,
                    settings->precision_percent / 100};
    for (size_t i = 0; i < at->jobs.count && settings->min_rate == 0; i++)
        if (job_is_searched(&at->jobs.items[i]))
            state.lowest =
                fmax(fmax(state.lowest, first / 100),
                     rate_for_enough_samples(settings->goals, &at->jobs.items[i].options));
    state.lowest = fmin(state.lowest, state.highest);
    return state;
}

static void name_searched_jobs(json_t *capacity, const sbk_jobs *jobs)
{
    sbk_buffer names = {0};
    for (const sbk_job_plan *job = jobs->items; job < jobs->items + jobs->count; job++)
        if (job_is_searched(job))
            sbk_buffer_printf(&names, "%s%s", names.size ? "," : "", job->roster.name);
    if (names.size > 0)
        json_object_set_new(capacity, "job", json_string(sbk_buffer_text(&names)));
    sbk_buffer_free(&names);
}

/* A trial may fail from overload, which only counts against its rate. */
static int find_rate(sweep *series, const point *at, size_t index)
{
    size_t runs = 0;
    double first = series->settings.max_rate;
    if (first == 0) {
        const int status = run_once(series, at, index, ++runs, 0);
        if (must_stop(status) || status == SBK_EXIT_FAILED)
            return status;
        first = 1;
        for (size_t i = 0; i < at->jobs.count; i++)
            if (job_is_searched(&at->jobs.items[i]))
                first =
                    fmax(first, results_last_rate(&series->found, at->jobs.items[i].roster.name));
    }
    search state = begin_search(series, at, first);
    int worst = SBK_EXIT_VERDICT;
    for (double rate; (rate = search_next(&state)) > 0;) {
        const int status = run_once(series, at, index, ++runs, rate);
        if (must_stop(status))
            return status;
        if (results_last_was_short(&series->found)) {
            sbk_diag("the search ends without a rate: a trial that is cut short says nothing of "
                     "the storage; give it more data, or a shorter -seconds");
            return SBK_EXIT_FAILED;
        }
        worst = sbk_exit_combine(worst, status);
        search_record(&state, rate, status == SBK_EXIT_OK);
    }
    json_t *capacity =
        results_add_capacity(&series->found, index + 1, &at->shown, series->settings.goals,
                             search_result(&state), search_limit(&state));
    name_searched_jobs(capacity, &at->jobs);
    return search_result(&state) > 0 ? SBK_EXIT_OK : worst;
}

static int run_point(sweep *series, size_t index, size_t round)
{
    sbk_error error;
    point at;
    int status;
    if (point_open(&at, &series->space, index, &error) != 0)
        status = sbk_report(&error, SBK_EXIT_FAILED);
    else if (series->settings.goals)
        status = find_rate(series, &at, index);
    else
        status = run_once(series, &at, index, round + 1, 0);
    point_close(&at);
    return status;
}

/* Each round covers the whole grid, so that a slow drift in the storage favours no point. */
int sweep_run(sweep *series)
{
    const size_t points = series->space.point_count;
    int status = SBK_EXIT_OK;
    for (size_t i = 0; i < points * series->settings.repeat && !must_stop(status); i++)
        status = sbk_exit_combine(status, run_point(series, i % points, i / points));
    if (sbk_signals_interruptions() > 0) {
        sbk_diag("interrupted: the sweep is incomplete");
        status = sbk_exit_combine(status, SBK_EXIT_FAILED);
    }
    results_arrange(&series->found, !series->settings.goals);
    return status;
}

void sweep_free(sweep *series)
{
    sbk_options_release(sweep_option_table, &series->settings);
    grid_free(&series->space);
    results_free(&series->found);
    free(series->directory);
    free(series->command);
}
