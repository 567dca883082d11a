/* Everything that can be refused is refused before the first run. */
#include "sweep.h"

#include "base/memory.h"
#include "base/text.h"
#include "pipeline/files.h"
#include "sections.h"

static int refuse_any(const sbk_pairs *options, const char *const *names, const char *why,
                      sbk_error *error)
{
    for (; *names; names++)
        if (sbk_pairs_get(options, *names))
            return sbk_fail(error, "-%s cannot follow --: %s", *names, why);
    return 0;
}

static int check_search(const point *at, sbk_error *error)
{
    static const char *const rates[] = {"rate", "throughput", "totalrate", "totalthroughput", NULL};
    static const char *const counts[] = {"records", "totalrecords", NULL};
    const sbk_pairs shared = {at->command.options.items, section_of(&at->command.options, "").end};
    bool searches = false;
    if (refuse_any(&shared, rates, "-find-rate sets the rate", error) != 0)
        return -1;
    for (const sbk_job_plan *job = at->jobs.items; job < at->jobs.items + at->jobs.count; job++) {
        searches |= job_is_searched(job);
        if (job_is_searched(job) && sbk_pairs_get(&job->options, "seconds") &&
            refuse_any(&job->options, counts, "with -seconds it is a rate, which -find-rate sets",
                       error) != 0)
            return sbk_job_blame(job, error);
    }
    return searches ? 0 : sbk_fail(error, "-find-rate needs a job without a rate of its own");
}

static int check_arguments(const sweep *series, const point *at, sbk_error *error)
{
    const sbk_pairs *options = &at->command.options;
    static const char *const outputs[] = {"csv",  "json",    "csvfile", "jsonfile",
                                          "html", "replace", NULL};
    static const char *const per_run[] = {"save", "hlog", "by", "connect", "sbm", NULL};
    if (refuse_any(options, outputs, "give it to sbk-sweep, before the --", error) != 0 ||
        refuse_any(options, per_run, "each run's stream is kept under -dir, for sbk-perl to read",
                   error) != 0)
        return -1;
    return series->settings.goals ? check_search(at, error) : 0;
}

static char *show(const sbk_pairs *options, const point *at)
{
    char *line = sbk_jobs_show("sbk", &at->jobs, options, at->launcher.groups);
    sbk_text_make_printable(line);
    return line;
}

static int check_point(const sweep *series, point *at, sbk_error *error)
{
    sbk_pairs *options = &at->command.options;
    if (check_arguments(series, at, error) != 0)
        return -1;
    if (series->settings.goals)
        sbk_pairs_add(options, "assert", series->settings.goals);
    char *line = show(options, at);
    sbk_pairs_add(options, "json", "true");
    sbk_stages plan;
    int result = sbk_launcher_plan(&at->launcher, options, &plan, error);
    if (result == 0)
        result = sbk_plan_files_check(&plan, 1, error);
    if (result == 0 && series->settings.dry_run)
        puts(line);
    sbk_stages_free(&plan);
    free(line);
    return result;
}

static int check_settings(const sweep *series, sbk_error *error)
{
    const sweep_settings *settings = &series->settings;
    if (series->space.arguments.count == 0)
        return sbk_fail(error, "the options of sbk must follow --, as in "
                               "sbk-sweep -vary writers=1,2,4 -- -class file");
    if (settings->csv && settings->json)
        return sbk_fail(error, "give -csv or -json; -csvfile and -jsonfile write the other");
    if (series->space.point_count > SWEEP_MOST_RUNS / settings->repeat)
        return sbk_fail(error, "the sweep has more than %d runs", SWEEP_MOST_RUNS);
    if (settings->goals && settings->repeat > 1)
        return sbk_fail(error, "-find-rate repeats runs as it needs to, and takes no -repeat");
    if (!settings->goals && (settings->min_rate > 0 || settings->max_rate > 0))
        return sbk_fail(error, "-min-rate and -max-rate need -find-rate");
    if (settings->max_rate > 0 && settings->min_rate > settings->max_rate)
        return sbk_fail(error, "-min-rate is above -max-rate");
    return 0;
}

int sweep_check(sweep *series, sbk_error *error)
{
    int result = check_settings(series, error);
    for (size_t index = 0; index < series->space.point_count && result == 0; index++) {
        point at;
        result = point_open(&at, &series->space, index, error);
        if (result == 0 && index == 0)
            series->command = show(&at.fixed, &at);
        if (result == 0)
            result = check_point(series, &at, error);
        point_close(&at);
    }
    return result;
}
