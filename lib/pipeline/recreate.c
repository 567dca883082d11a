#include "pipeline/recreate.h"

#include <sys/stat.h>

#include "base/memory.h"
#include "cli/run.h"
#include "workload/plan.h"

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 0 || folder[length - 1] == '/' || path[length] == '/' || !path[length]);
}

/* Files that are yet to be made can be told apart only by their names. */
static bool paths_are_apart(const char *a, const char *b)
{
    struct stat first, second;
    if (is_within(a, b) || is_within(b, a))
        return false;
    const bool has_first = stat(a, &first) == 0, has_second = stat(b, &second) == 0;
    if (has_first && has_second)
        return first.st_dev != second.st_dev || first.st_ino != second.st_ino;
    return has_first || has_second || strcmp(last_part(a), last_part(b)) != 0;
}

static bool is_path(const sbk_option *option)
{
    return strcmp(option->name, "file") == 0 || strcmp(option->name, "rfile") == 0 ||
           strcmp(option->name, "lfile") == 0 || strcmp(option->name, "prefix") == 0;
}

static bool names_a_place(const sbk_option *option)
{
    static const char *const names[] = {"url", "uri",   "broker", "vhost", "bucket",
                                        "db",  "table", "topic",  "list",  "collection"};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++)
        if (strcmp(option->name, names[i]) == 0)
            return true;
    return is_path(option);
}

static const char *value_of(const sbk_job_plan *job, const sbk_option *option)
{
    const char *given = sbk_pairs_get(&job->options, option->name);
    return given ? given : option->fallback;
}

/* Whether the options show that what `emptier` empties is not the target of `job`. */
static bool is_spared(const sbk_job_plan *job, const sbk_job_plan *emptier)
{
    const char *emptied = sbk_pairs_get(&emptier->options, "dataset"),
               *used = sbk_pairs_get(&job->options, "dataset");
    if (strcmp(job->driver.path, emptier->driver.path) != 0 ||
        (emptied && (!used || strcmp(used, emptied) != 0)))
        return true;
    for (const sbk_option *option = job->driver.hooks.options; option->name; option++) {
        const char *a = value_of(job, option), *b = value_of(emptier, option);
        if (a && b && names_a_place(option) &&
            (is_path(option) ? paths_are_apart(a, b) : strcmp(a, b) != 0))
            return true;
    }
    return false;
}

static bool is_never_given(const char *option)
{
    (void)option;
    return false;
}

SBK_PRINTF(2, 3) static void ignore(const char *name, const char *format, ...)
{
    (void)name;
    (void)format;
}

/* Only the driver knows whether these options make its target one of items. */
static bool has_items(sbk_plan *plan, const sbk_job_plan *job)
{
    static const sbk_host host = {
        .struct_size = sizeof host, .fact = ignore, .finding = ignore, .given = is_never_given};
    const sbk_driver *hooks = &job->driver.hooks;
    sbk_error error;
    void *store = sbk_alloc(1, hooks->store_size);
    plan->job.host = &host;
    plan->job.class_name = job->driver.class_name;
    plan->can =
        (sbk_capabilities){sizeof plan->can, .async = plan->job.async, .depth = plan->job.depth};
    const bool configured = hooks->configure &&
                            sbk_options_apply(hooks->options, &job->options, store, &error) == 0 &&
                            hooks->configure(store, &plan->job, &plan->can, &error) == 0;
    if (configured && hooks->close)
        hooks->close(store, &error);
    sbk_options_release(hooks->options, store);
    free(store);
    return configured && sbk_plan_has_items(plan);
}

/* Keys that are named need not exist at the start. */
static bool can_await_keys(const sbk_plan *plan)
{
    return plan->job.keys > 0 && !(sbk_plan_effects(plan) & SBK_EFFECTS_SHRINKING) &&
           (plan->options.allow_misses || plan->options.start_delay_ns > 0);
}

/* Readers that have writers in their own job can follow those. */
static bool needs_stored_items(const sbk_job_plan *job)
{
    sbk_plan *plan = sbk_alloc(1, sizeof *plan);
    const bool needs =
        sbk_job_make_plan(job, false, plan, &(sbk_error){""}) == 0 && !plan->job.cleanup_only &&
        !can_await_keys(plan) &&
        ((plan->job.mixed ? plan->groups[SBK_WRITERS].effects : sbk_plan_effects(plan)) &
         SBK_EFFECTS_ON_ITEMS) &&
        has_items(plan, job);
    sbk_options_release(sbk_run_option_table, &plan->options);
    sbk_plan_free(plan);
    free(plan);
    return needs;
}

int sbk_jobs_order_recreation(sbk_jobs *jobs, sbk_error *error)
{
    sbk_job_plan *const end = jobs->items + jobs->count;
    for (sbk_job_plan *emptier = jobs->items; emptier < end; emptier++) {
        for (sbk_job_plan *job = jobs->items; job < end && emptier->recreates; job++) {
            if (is_spared(job, emptier))
                continue;
            job->roster.late = true;
            if (job != emptier && needs_stored_items(job))
                return sbk_fail(error,
                                "job %s needs stored data, which the -recreate of job %s would "
                                "remove; leave -recreate out, or give each job its own -dataset",
                                job->roster.name, emptier->roster.name);
        }
    }
    return 0;
}
