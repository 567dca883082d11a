/*
 * Refuses options that the rest of the run leaves without an effect, since the report would
 * otherwise list a setting that was never in force. Options that describe the data or the target,
 * or that only permit something, are always accepted: a fill and a read run share those.
 */
#include "base/memory.h"
#include "workload/plan.h"

typedef struct rule {
    const char *option;
    bool idle; /* it asks for something that this run cannot do */
    const char *because;
} rule;

static int apply(const rule *rules, size_t count, sbk_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].idle)
            return sbk_fail(error, "-%s has no effect: %s", rules[i].option, rules[i].because);
    return 0;
}

static int check_cleanup_only(const sbk_plan *plan, sbk_error *error)
{
    static const char no_load[] = "-cleanup only runs no load";
    const sbk_run_options *options = &plan->options;
    const rule rules[] = {
        {"mix", options->mix && *options->mix, no_load},
        {"writers", options->writers > 0, no_load},
        {"readers", options->readers > 0, no_load},
        {"records", options->records + options->total_records > 0, no_load},
        {"seconds", options->seconds_ns > 0, no_load},
        {"bytes", options->bytes != NULL, no_load},
        {"rate", plan->pace.per_second > 0, no_load},
        {"verify", options->verify, no_load},
        {"recreate", options->recreate, no_load},
    };
    return apply(rules, SBK_COUNT_OF(rules), error);
}

int sbk_plan_refuse_idle(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    const sbk_job *job = &plan->job;
    if (job->cleanup_only)
        return check_cleanup_only(plan, error);
    const bool mix = options->mix && *options->mix;
    const rule rules[] = {
        {"sync", options->sync > 0 && !job->writes, "this run does not write"},
        {"sync", options->sync > 0 && !driver->sync,
         "this driver has nothing to flush, since each write is complete when it is acknowledged"},
        {"recreate", options->recreate && !job->writes, "this run does not write"},
        {"once", options->once && !job->reads, "this run does not read"},
        {"wsec", options->wsec_ns > 0 && !mix && job->writers == 0, "there are no writers"},
        {"rsec", options->rsec_ns > 0 && !mix && job->readers == 0, "there are no readers"},
        {"rsec", options->rsec_ns > 0 && mix && options->wsec_ns > 0,
         "under -mix all workers share one ramp, and -wsec sets it"},
        {"wstep", options->wstep > 1 && options->wsec_ns == 0, "a ramp needs -wsec"},
        {"rstep", options->rstep > 1 && options->rsec_ns == 0, "a ramp needs -rsec"},
    };
    return apply(rules, SBK_COUNT_OF(rules), error);
}
