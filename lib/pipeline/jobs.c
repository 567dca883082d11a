#include "pipeline/jobs.h"

#include "base/memory.h"
#include "cli/gem.h"
#include "cli/run.h"
#include "pipeline/recreate.h"
#include "stream/control.h"

static bool begins_job(const sbk_pair *pair)
{
    return strcmp(pair->name, "job") == 0;
}

/* The pairs from `from` up to the next -job after it, which they do not own. */
static sbk_pairs section_at(const sbk_pairs *options, size_t from, bool is_shared)
{
    size_t end = from + !is_shared;
    while (end < options->count && !begins_job(&options->items[end]))
        end++;
    return (sbk_pairs){end > from ? &options->items[from] : NULL, end - from};
}

static bool takes(const sbk_job_plan *job, const char *name)
{
    return strcmp(name, "nodes") == 0 || strcmp(name, SBK_CONTROL_COMMAND) == 0 ||
           sbk_option_find(sbk_run_option_table, name) ||
           sbk_option_find(job->driver.hooks.options, name);
}

static bool any_takes(const sbk_jobs *jobs, const char *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (takes(&jobs->items[i], name))
            return true;
    return false;
}

static const sbk_job_plan *find_job(const sbk_jobs *jobs, const char *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (*name && strcmp(jobs->items[i].roster.name, name) == 0)
            return &jobs->items[i];
    return NULL;
}

int sbk_job_blame(const sbk_job_plan *job, sbk_error *error)
{
    return *job->roster.name ? sbk_fail(error, "job %s: %s", job->roster.name, error->text) : -1;
}

/* An option of the whole run may follow a -job, but two jobs cannot have it differently. */
static int pass_on(const sbk_pair *pair, bool is_own, sbk_pairs *rest, sbk_error *error)
{
    const char *earlier = sbk_pairs_get(rest, pair->name);
    if (is_own && earlier && strcmp(earlier, pair->value) != 0 && strcmp(pair->name, "assert") != 0)
        return sbk_fail(error, "-%s applies to the whole run, and has been given already",
                        pair->name);
    sbk_pairs_add(rest, pair->name, pair->value);
    return 0;
}

static int add_job(sbk_jobs *jobs, const sbk_pairs *shared, const sbk_pairs *own, sbk_error *error)
{
    const char *name = sbk_pairs_get(own, "job"), *class_name = sbk_pairs_get(own, "class");
    if (name && sbk_check_job_name(name, error) != 0)
        return -1;
    if (name && find_job(jobs, name))
        return sbk_fail(error, "two jobs are called %s", name);
    if (jobs->count == SBK_MAX_JOBS)
        return sbk_fail(error, "a run can have at most %d jobs", SBK_MAX_JOBS);
    jobs->items = sbk_resize(jobs->items, jobs->count + 1, sizeof *jobs->items);
    sbk_job_plan *job = &jobs->items[jobs->count++];
    *job = (sbk_job_plan){sbk_roster_job_of(name, NULL, false)};
    class_name = class_name ? class_name : sbk_pairs_get(shared, "class");
    if (class_name && sbk_driver_load(&job->driver, class_name, error) != 0)
        return sbk_job_blame(job, error);
    if (sbk_pairs_get(own, "run-id"))
        return sbk_fail(error, "-run-id is the same for all jobs: give it before the first -job");
    if (name)
        sbk_pairs_add(&job->options, "job", name);
    for (size_t i = 0; i < shared->count; i++)
        if (takes(job, shared->items[i].name) && !sbk_pairs_get(own, shared->items[i].name))
            sbk_pairs_add(&job->options, shared->items[i].name, shared->items[i].value);
    for (size_t i = 1; i < own->count; i++)
        if (takes(job, own->items[i].name))
            sbk_pairs_add(&job->options, own->items[i].name, own->items[i].value);
    job->roster = sbk_roster_job_of(name, sbk_pairs_get(&job->options, "until"), false);
    return 0;
}

int sbk_jobs_split(sbk_jobs *jobs, const sbk_pairs *options, sbk_pairs *rest, sbk_error *error)
{
    const sbk_pairs shared = section_at(options, 0, true);
    *jobs = (sbk_jobs){0};
    for (size_t at = shared.count; at < options->count || jobs->count == 0;) {
        const sbk_pairs own = at < options->count ? section_at(options, at, false) : (sbk_pairs){0};
        if (add_job(jobs, &shared, &own, error) != 0)
            return -1;
        at += own.count;
    }
    for (size_t i = 0, begun = 0; i < options->count; i++) {
        const sbk_pair *pair = &options->items[i];
        begun += begins_job(pair);
        const bool taken =
            begun ? takes(&jobs->items[begun - 1], pair->name) : any_takes(jobs, pair->name);
        if (!taken && pass_on(pair, begun > 0, rest, error) != 0)
            return -1;
    }
    return 0;
}

static int check_until(const sbk_jobs *jobs, const sbk_job_plan *job, sbk_error *error)
{
    const sbk_job_plan *at = job;
    for (size_t steps = 0; steps < jobs->count && sbk_pairs_get(&at->options, "until"); steps++) {
        const char *name = sbk_pairs_get(&at->options, "until");
        const sbk_job_plan *next = find_job(jobs, name);
        if (!next) {
            sbk_fail(error, "-until: there is no job called '%.80s'", name);
            return sbk_job_blame(at, error);
        }
        if (next == job)
            return sbk_fail(error, "-until leads from job %s back to itself, so it would never end",
                            job->roster.name);
        at = next;
    }
    return 0;
}

int sbk_job_make_plan(const sbk_job_plan *job, bool is_placed, sbk_plan *plan, sbk_error *error)
{
    const int result =
        sbk_options_apply(sbk_run_option_table, &job->options, &plan->options, error);
    if (!is_placed && !sbk_pairs_get(&job->options, "partition-count"))
        plan->options.partition_count = plan->options.partition_index + 1;
    return result == 0 ? sbk_plan_make(plan, &job->driver.hooks, &job->options, error) : -1;
}

int sbk_job_try(sbk_job_plan *job, bool is_placed, sbk_error *error)
{
    sbk_plan *plan = sbk_alloc(1, sizeof *plan);
    const int result = sbk_job_make_plan(job, is_placed, plan, error);
    job->recreates = plan->job.recreate;
    job->roster.writes = plan->job.writes;
    sbk_options_release(sbk_run_option_table, &plan->options);
    sbk_plan_free(plan);
    free(plan);
    return result;
}

static bool writes_unnamed(const sbk_job_plan *job)
{
    return job->roster.writes && !sbk_pairs_get(&job->options, "dataset");
}

/* Every job numbers its new keys from 0, so only one may put them in the unnamed data set. */
static void keep_keys_apart(const sbk_jobs *jobs, sbk_job_plan *job)
{
    for (const sbk_job_plan *earlier = jobs->items; earlier < job; earlier++)
        if (writes_unnamed(job) && writes_unnamed(earlier) &&
            strcmp(job->driver.path, earlier->driver.path) == 0)
            sbk_pairs_set(&job->options, "own-keys", "true");
}

int sbk_jobs_check(sbk_jobs *jobs, sbk_error *error)
{
    if (jobs->count == 0)
        return 0;
    for (sbk_job_plan *job = jobs->items; job < jobs->items + jobs->count; job++) {
        if (sbk_options_check(sbk_run_option_table, &job->options, error) != 0 ||
            sbk_options_check(job->driver.hooks.options, &job->options, error) != 0 ||
            (*job->roster.name && sbk_job_try(job, false, error) != 0))
            return sbk_job_blame(job, error);
        if (!sbk_pairs_get(&job->options, "nodes") !=
            !sbk_pairs_get(&jobs->items->options, "nodes"))
            return sbk_fail(error, "-nodes must be given to every job or to none; localhost "
                                   "names this host");
        if (check_until(jobs, job, error) != 0)
            return -1;
        keep_keys_apart(jobs, job);
    }
    return sbk_jobs_order_recreation(jobs, error);
}

/* Drivers may give one name different meanings, so the one that hides most of a value decides. */
static sbk_option_group group_for(const sbk_jobs *jobs, const char *name)
{
    const uint32_t hiding = SBK_OPT_SECRET | SBK_OPT_URL | SBK_OPT_SETTINGS;
    sbk_option_group found = {0};
    for (size_t i = 0; i < jobs->count; i++) {
        const sbk_option *option = sbk_option_find(jobs->items[i].driver.hooks.options, name);
        const sbk_option *best = sbk_option_find(found.table, name);
        if (option && (!best || (option->flags & hiding && !(best->flags & SBK_OPT_SECRET))))
            found.table = jobs->items[i].driver.hooks.options;
    }
    return found;
}

char *sbk_jobs_show(const char *program, const sbk_jobs *jobs, const sbk_pairs *options,
                    const sbk_option_group *groups)
{
    sbk_buffer line = {0};
    sbk_buffer_append_text(&line, program);
    for (size_t i = 0; i < options->count; i++) {
        const sbk_option_group driver[] = {group_for(jobs, options->items[i].name), {0}};
        char *word = sbk_options_show("", &(sbk_pairs){&options->items[i], 1},
                                      driver->table ? driver : groups);
        sbk_buffer_append_text(&line, word);
        free(word);
    }
    return sbk_buffer_text(&line);
}

char *sbk_jobs_show_load(const sbk_jobs *jobs, const sbk_pairs *options)
{
    static const sbk_option_group groups[] = {
        {NULL, sbk_run_option_table}, {NULL, sbk_gem_option_table}, {0}};
    sbk_pairs shown = {0};
    for (size_t i = 0; i < options->count; i++)
        if (any_takes(jobs, options->items[i].name))
            sbk_pairs_add(&shown, options->items[i].name, options->items[i].value);
    sbk_pairs_set(&shown, "control-fd", NULL);
    char *command = sbk_jobs_show("sbk", jobs, &shown, groups);
    sbk_pairs_free(&shown);
    return command;
}

void sbk_jobs_free(sbk_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        sbk_pairs_free(&jobs->items[i].options);
        free(jobs->items[i].driver.path);
    }
    free(jobs->items);
    *jobs = (sbk_jobs){0};
}
