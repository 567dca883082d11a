/* From a launcher's options to the plan of a pipeline. */
#include "pipeline/launcher.h"

#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/units.h"
#include "cli/publish.h"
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
    case SBK_GROUP_RUN:
    case SBK_GROUP_DRIVER:
        return &route->plan->load;
    case SBK_GROUP_GEM:
        return given(route, "nodes") ? &route->plan->load : NULL;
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
    if (group_has(route, SBK_GROUP_OWN, pair->name) ||
        group_has(route, SBK_GROUP_LAUNCH, pair->name))
        return 0;
    for (sbk_group_index group = SBK_GROUP_RUN; group < SBK_GROUP_COUNT; group++) {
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
    const bool for_gem = group_has(route, SBK_GROUP_GEM, pair->name);
    const bool for_aggregate = group_has(route, SBK_GROUP_AGGREGATE, pair->name);
    return sbk_fail(route->error, "-%s needs %s", pair->name,
                    !for_gem        ? "-connect"
                    : for_aggregate ? "-nodes or -connect"
                                    : "-nodes");
}

static int check_values(const router *route)
{
    const sbk_option_group *groups = route->launcher->groups;
    const sbk_stages *plan = route->plan;
    const sbk_pairs *const received[SBK_GROUP_COUNT] = {
        [SBK_GROUP_OWN] = route->options,         [SBK_GROUP_RUN] = &plan->load,
        [SBK_GROUP_DRIVER] = &plan->load,         [SBK_GROUP_REPORT] = &plan->report,
        [SBK_GROUP_PUBLISH] = &plan->report,      [SBK_GROUP_LAUNCH] = route->options,
        [SBK_GROUP_AGGREGATE] = &plan->aggregate, [SBK_GROUP_GEM] = &plan->load};
    for (sbk_group_index group = 0; group < SBK_GROUP_COUNT; group++)
        if (destination(route, group) &&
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
    sbk_pairs_set(&plan->aggregate, "rank", given(route, "partition-index"));
    sbk_pairs_set(&plan->aggregate, "ranks", given(route, "partition-count"));
    /* The listener will add a partition and a run id, which its report should not show. */
    char *command = sbk_options_show("sbk", &plan->load, route->launcher->groups);
    sbk_pairs_add(&plan->load, SBK_CONTROL_COMMAND, command);
    free(command);
    return 0;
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
    if (plan->may_replace && given(route, "run-manifest") && *given(route, "run-manifest"))
        sbk_pairs_add(&plan->load, "replace", "true");
    plan->reports = true;
    if (given(route, "listen")) {
        plan_cluster_metrics(route);
        return 0;
    }
    plan->producer = given(route, "nodes") ? "sbk-gem" : "sbk-run";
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
static int allow_time_to_settle(const router *route, uint64_t steady_ns)
{
    const double default_spans = 10;
    const char *seconds = given(route, "seconds");
    uint64_t ns = 0;
    if (seconds && sbk_parse_duration(seconds, SBK_SECOND, &ns) && ns > 0 && ns < steady_ns)
        return sbk_fail(route->error, "-steady needs -seconds of at least -steady-seconds, %g",
                        sbk_seconds(steady_ns));
    if (!seconds && !given(route, "records") && !given(route, "totalrecords") &&
        !given(route, "bytes")) {
        char *limit = sbk_format("%.10g", default_spans * sbk_seconds(steady_ns));
        sbk_pairs_add(&route->plan->load, "seconds", limit);
        free(limit);
    }
    return 0;
}

/* The stream carries the bands, so that whatever reads it later finds the same stretch. */
static int plan_steady(const router *route, const sbk_report_options *report)
{
    sbk_stages *plan = route->plan;
    sbk_pairs *source = plan->producer ? &plan->load : &plan->aggregate;
    char *stretch = sbk_format("%.9f", sbk_seconds(report->steady_ns));
    sbk_pairs_add(source, "until-steady", report->steady);
    sbk_pairs_add(source, "until-steady-seconds", stretch);
    free(stretch);
    return plan->producer ? allow_time_to_settle(route, report->steady_ns) : 0;
}

static int settle_reduction(const router *route, const sbk_settings *settings)
{
    sbk_stages *plan = route->plan;
    const char *obstacle = sbk_settings_need_records(settings);
    if (!obstacle || !(given(route, "nodes") || plan->aggregate.count > 0))
        return 0;
    sbk_pairs *reducer = given(route, "nodes") ? &plan->load : &plan->aggregate;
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
    sbk_plan_files_note(plan, route->launcher->groups, route->options);
    if (plan->may_replace && plan->written.count == 0)
        return sbk_fail(route->error, "-replace needs -save or a report file");
    return 0;
}

int sbk_launcher_plan(const sbk_launcher *launcher, const sbk_pairs *options, sbk_stages *plan,
                      sbk_error *error)
{
    *plan = (sbk_stages){0};
    const router route = {launcher, options, plan, error};
    for (size_t i = 0; i < options->count; i++)
        if (route_option(&route, &options->items[i]) != 0)
            return -1;
    if (check_values(&route) != 0 || plan_stages(&route) != 0 || plan_report(&route) != 0 ||
        plan_files(&route) != 0)
        return -1;
    return sbk_orders_check(&plan->load, error);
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
