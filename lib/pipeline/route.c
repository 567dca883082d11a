/* From a launcher's options to the plan of a pipeline. */
#include "pipeline/launcher.h"

#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "cli/publish.h"
#include "merge/counts.h"
#include "pipeline/files.h"
#include "pipeline/orders.h"
#include "stats/settings.h"
#include "stream/control.h"

typedef struct router {
    const sbk_launcher *launcher;
    const sbk_pairs *options;
    sbk_stages *plan;
    sbk_error *error;
} router;

static const char *given(const router *route, const char *name)
{
    return sbk_pairs_get(route->options, name);
}

static bool group_has(const router *route, sbk_group_index group, const char *name)
{
    return sbk_option_find(route->launcher->groups[group].table, name) != NULL;
}

/* NULL if the group's stage takes no part. */
static sbk_pairs *destination(const router *route, sbk_group_index group)
{
    switch (group) {
    case SBK_GROUP_GEM:
        return given(route, "nodes") ? &route->plan->cluster : NULL;
    case SBK_GROUP_AGGREGATE:
        return given(route, "connect") || given(route, "sbm") || given(route, "listen")
                   ? &route->plan->aggregate
                   : NULL;
    default:
        return &route->plan->report;
    }
}

/* A name that two stages know goes to the first of them that takes part. */
static int route_option(const router *route, const sbk_pair *pair)
{
    for (sbk_group_index group = SBK_GROUP_REPORT; group < SBK_GROUP_COUNT; group++) {
        if (group_has(route, group, pair->name) && destination(route, group)) {
            sbk_pairs_add(destination(route, group), pair->name, pair->value);
            return 0;
        }
    }
    const sbk_option *option = sbk_option_find_in(route->launcher->groups, pair->name);
    if (!option)
        return sbk_option_unknown(route->launcher->groups, pair->name, route->error);
    if (option->type == SBK_IGNORED)
        return 0;
    if (group_has(route, SBK_GROUP_DRIVER, pair->name))
        return sbk_fail(route->error, "-%s belongs to the driver of another job", pair->name);
    const bool for_gem = group_has(route, SBK_GROUP_GEM, pair->name);
    const bool for_aggregate = group_has(route, SBK_GROUP_AGGREGATE, pair->name);
    return sbk_fail(route->error, "-%s needs %s", pair->name,
                    !for_gem        ? "-connect"
                    : for_aggregate ? "-nodes or -connect"
                                    : "-nodes");
}

/* The jobs have the first choice of the options that the launcher does not act on itself. */
static int route_options(const router *route)
{
    sbk_pairs staged = {0}, rest = {0};
    for (size_t i = 0; i < route->options->count; i++) {
        const sbk_pair *pair = &route->options->items[i];
        if (!group_has(route, SBK_GROUP_OWN, pair->name) &&
            !group_has(route, SBK_GROUP_LAUNCH, pair->name))
            sbk_pairs_add(&staged, pair->name, pair->value);
    }
    int result = 0;
    if (group_has(route, SBK_GROUP_RUN, "class"))
        result = sbk_jobs_split(&route->plan->jobs, &staged, &rest, route->error);
    else
        sbk_pairs_add_all(&rest, &staged);
    for (size_t i = 0; i < rest.count && result == 0; i++)
        result = route_option(route, &rest.items[i]);
    sbk_pairs_free(&staged);
    sbk_pairs_free(&rest);
    return result;
}

static int check_values(const router *route)
{
    const sbk_option_group *groups = route->launcher->groups;
    const sbk_stages *plan = route->plan;
    const sbk_pairs *const received[SBK_GROUP_COUNT] = {
        [SBK_GROUP_OWN] = route->options,         [SBK_GROUP_REPORT] = &plan->report,
        [SBK_GROUP_PUBLISH] = &plan->report,      [SBK_GROUP_LAUNCH] = route->options,
        [SBK_GROUP_AGGREGATE] = &plan->aggregate, [SBK_GROUP_GEM] = &plan->cluster};
    if (sbk_jobs_check(&route->plan->jobs, route->error) != 0)
        return -1;
    for (sbk_group_index group = 0; group < SBK_GROUP_COUNT; group++)
        if (received[group] && destination(route, group) &&
            sbk_options_check(groups[group].table, received[group], route->error) != 0)
            return -1;
    return 0;
}

/* Java SBK's client: -out GrpcLogger -sbm HOST [-sbmport PORT]. */
static int route_grpc_logger(const router *route)
{
    const char *out = given(route, "out"), *host = given(route, "sbm");
    const char *port = given(route, "sbmport");
    if (out && strcasecmp(out, "GrpcLogger") == 0) {
        if (!host && !given(route, "connect"))
            return sbk_fail(route->error, "-out GrpcLogger needs -sbm HOST");
        sbk_pairs_set(&route->plan->report, "out", NULL);
    }
    if (!host)
        return port && !given(route, "nodes") ? sbk_fail(route->error, "-sbmport needs -sbm") : 0;
    if (given(route, "connect"))
        return sbk_fail(route->error, "-sbm and -connect say the same thing; give one of them");
    const bool is_bare_ipv6 = host[0] != '[' && strchr(host, ':') != strrchr(host, ':');
    char *address = sbk_format("%s%s%s%s%s", is_bare_ipv6 ? "[" : "", host, is_bare_ipv6 ? "]" : "",
                               port ? ":" : "", port ? port : "");
    sbk_pairs_add(&route->plan->aggregate, "connect", address);
    free(address);
    return 0;
}

/* A client has one place among the listener's, whatever jobs it runs. */
static int place_client(const router *route, const char *option, const char *as)
{
    const sbk_jobs *jobs = &route->plan->jobs;
    const char *value = given(route, option);
    for (size_t i = 0; i < jobs->count && value; i++) {
        const char *own = sbk_pairs_get(&jobs->items[i].options, option);
        if (!own || strcmp(own, value) != 0)
            return sbk_fail(route->error, "under -connect, -%s goes before the first -job", option);
    }
    sbk_pairs_set(&route->plan->aggregate, as, value);
    return 0;
}

/* Under a scheduler every rank would print, so a client of -connect reports only if asked to. */
static int plan_client(const router *route)
{
    sbk_stages *plan = route->plan;
    if (given(route, "nodes"))
        return sbk_fail(route->error, "-nodes gathers the results itself; it cannot be combined "
                                      "with -connect or -sbm");
    plan->reports = plan->report.count > 0 || given(route, "sbm") || given(route, "out");
    if (plan->reports || plan->save)
        sbk_pairs_add(&plan->aggregate, "tee", "true");
    if (place_client(route, "partition-index", "rank") != 0)
        return -1;
    return place_client(route, "partition-count", "ranks");
}

/* Java SBM and SBK-GEM serve metrics by default. So does sbm; with -nodes, -context asks. */
static void plan_cluster_metrics(const router *route)
{
    const char *context = given(route, "context"), *out = given(route, "out");
    if (!out && context && strcasecmp(context, "no") != 0)
        sbk_pairs_add(&route->plan->report, "out", "SbmPrometheusLogger");
    else if (!out && !context && given(route, "listen"))
        sbk_pairs_add(&route->plan->report, "context", "auto");
}

static int plan_stages(const router *route)
{
    sbk_stages *plan = route->plan;
    plan->save = given(route, "save");
    plan->may_replace = sbk_options_true(route->options, "replace");
    plan->reports = true;
    if (given(route, "listen")) {
        plan_cluster_metrics(route);
        return 0;
    }
    plan->on_nodes = given(route, "nodes") != NULL;
    plan->producer = plan->on_nodes ? "sbk-gem" : "sbk-run";
    if (route_grpc_logger(route) != 0)
        return -1;
    if (plan->aggregate.count > 0)
        return plan_client(route);
    if (!given(route, "nodes"))
        return 0;
#ifdef HAVE_OPENSSL
    plan_cluster_metrics(route);
    return 0;
#else
    return sbk_fail(route->error, "-nodes needs sbk-gem; install libssl-dev and build SBK again");
#endif
}

/* The usual default of 10 s would end the run before it could be called steady. */
static int allow_time_to_settle(const router *route, sbk_pairs *job, uint64_t steady_ns)
{
    const double default_spans = 10;
    const char *seconds = sbk_pairs_get(job, "seconds");
    uint64_t ns = 0;
    if (seconds && sbk_parse_duration(seconds, SBK_SECOND, &ns) && ns > 0 && ns < steady_ns)
        return sbk_fail(route->error, "-steady needs -seconds of at least -steady-seconds, %g",
                        sbk_seconds(steady_ns));
    if (!seconds && !sbk_pairs_get(job, "records") && !sbk_pairs_get(job, "totalrecords") &&
        !sbk_pairs_get(job, "bytes") && !sbk_pairs_get(job, "until")) {
        char *limit = sbk_format("%.10g", default_spans * sbk_seconds(steady_ns));
        sbk_pairs_add(job, "seconds", limit);
        free(limit);
    }
    return 0;
}

/* The stream carries the bands, so that whatever reads it later finds the same stretch. */
static int plan_steady(const router *route, const sbk_report_options *report)
{
    sbk_stages *plan = route->plan;
    char *stretch = sbk_format("%.9f", sbk_seconds(report->steady_ns));
    int result = 0;
    for (size_t i = 0; i < SBK_MAX(plan->jobs.count, 1) && result == 0; i++) {
        sbk_pairs *source = plan->producer ? &plan->jobs.items[i].options : &plan->aggregate;
        sbk_pairs_add(source, "until-steady", report->steady);
        sbk_pairs_add(source, "until-steady-seconds", stretch);
        result = plan->producer ? allow_time_to_settle(route, source, report->steady_ns) : 0;
    }
    free(stretch);
    return result;
}

static int settle_reduction(const router *route, const sbk_settings *settings)
{
    sbk_stages *plan = route->plan;
    const char *obstacle = sbk_settings_need_records(settings);
    if (!obstacle || !(given(route, "nodes") || plan->aggregate.count > 0))
        return 0;
    sbk_pairs *reducer = given(route, "nodes") ? &plan->cluster : &plan->aggregate;
    if (sbk_options_true(reducer, "reduce"))
        return sbk_fail(route->error, "%s needs single records, which -reduce true does not keep",
                        obstacle);
    sbk_pairs_set(reducer, "reduce", "false");
    return 0;
}

static int plan_report(const router *route)
{
    sbk_settings settings;
    sbk_publish_options publish;
    if (sbk_publish_read(&publish, &route->plan->report, route->error) != 0 ||
        sbk_settings_read(&settings, &route->plan->report, route->error) != 0)
        return -1;
    int result = settle_reduction(route, &settings);
    if (result == 0 && settings.options.steady)
        result = plan_steady(route, &settings.options);
    sbk_settings_free(&settings);
    return result;
}

static int plan_files(const router *route)
{
    sbk_stages *plan = route->plan;
    const sbk_option_group *groups = route->launcher->groups;
    for (sbk_group_index group = 0; group < SBK_GROUP_COUNT; group++) {
        if (group != SBK_GROUP_RUN && group != SBK_GROUP_DRIVER)
            sbk_plan_files_note(plan, groups[group].table, route->options);
        for (size_t i = 0; i < plan->jobs.count && group == SBK_GROUP_DRIVER; i++) {
            const sbk_job_plan *job = &plan->jobs.items[i];
            sbk_plan_files_note(plan, groups[SBK_GROUP_RUN].table, &job->options);
            sbk_plan_files_note(plan, job->driver.hooks.options, &job->options);
        }
    }
    if (plan->may_replace && plan->written.count == 0)
        return sbk_fail(route->error, "-replace needs -save or a report file");
    return 0;
}

/* Adds to the options of each job what only the launcher knows. */
static int complete_jobs(const router *route)
{
    sbk_stages *plan = route->plan;
    const bool named = sbk_jobs_are_named(&plan->jobs);
    const uint64_t run_id = sbk_random_id();
    char *command = sbk_jobs_show_load(&plan->jobs, route->options);
    int result = 0;
    for (size_t i = 0; i < plan->jobs.count && result == 0; i++) {
        sbk_pairs *options = &plan->jobs.items[i].options;
        const char *manifest = sbk_pairs_get(options, "run-manifest");
        if (plan->may_replace && manifest && *manifest)
            sbk_pairs_add(options, "replace", "true");
        if (named && !given(route, "run-id"))
            sbk_counts_add(options, "run-id", run_id);
        /* The report should show neither this id nor the partition that a listener will add. */
        if (named || plan->aggregate.count > 0)
            sbk_pairs_add(options, SBK_CONTROL_COMMAND, command);
        result = sbk_orders_check(options, route->error);
    }
    free(command);
    return result;
}

/* sbk-gem gets its own options, the run's id, and then those of each job. */
static int brief_cluster(const router *route)
{
    sbk_stages *plan = route->plan;
    for (size_t i = 0; i < plan->jobs.count && plan->on_nodes; i++) {
        sbk_pairs *options = &plan->jobs.items[i].options;
        if (sbk_jobs_are_named(&plan->jobs)) {
            if (i == 0)
                sbk_pairs_add(&plan->cluster, "run-id", sbk_pairs_get(options, "run-id"));
            sbk_pairs_set(options, "run-id", NULL);
        }
        sbk_pairs_add_all(&plan->cluster, options);
    }
    return sbk_orders_check(&plan->cluster, route->error);
}

int sbk_launcher_plan(const sbk_launcher *launcher, const sbk_pairs *options, sbk_stages *plan,
                      sbk_error *error)
{
    *plan = (sbk_stages){0};
    const router route = {launcher, options, plan, error};
    if (route_options(&route) != 0 || check_values(&route) != 0 || plan_stages(&route) != 0 ||
        plan_report(&route) != 0 || plan_files(&route) != 0 || complete_jobs(&route) != 0)
        return -1;
    return brief_cluster(&route);
}

int sbk_launcher_run(const sbk_launcher *launcher, const sbk_pairs *options)
{
    sbk_error error;
    sbk_stages plan;
    const int status = sbk_launcher_plan(launcher, options, &plan, &error) == 0
                           ? sbk_stages_run(&plan, 1, STDOUT_FILENO)
                           : sbk_report(&error, SBK_EXIT_USAGE);
    sbk_stages_free(&plan);
    return status;
}
