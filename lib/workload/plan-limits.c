/* When a run ends, and how fast it may go. */
#include "base/clock.h"
#include "base/portion.h"
#include "base/units.h"
#include "workload/plan.h"

#define DEFAULT_DURATION_NS (10 * SBK_SECOND)

static int refuse_both(const sbk_pairs *given, const char *one, const char *other, sbk_error *error)
{
    if (sbk_pairs_get(given, one) && sbk_pairs_get(given, other))
        return sbk_fail(error, "-%s and -%s exclude each other", one, other);
    return 0;
}

static int plan_pace(sbk_plan *plan, const sbk_pairs *given, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    const double nodes = plan->job.partition_count;
    const double rate = options->total_rate + options->rate * nodes;
    const double megabytes =
        options->total_throughput + (options->throughput > 0 ? options->throughput * nodes : 0);
    double records = 0;
    if (options->seconds_ns > 0)
        records = (double)options->total_records + (double)options->records * nodes;

    if (rate > 0 && megabytes > 0)
        return sbk_fail(error, "a run is paced by -rate or by -throughput, not by both");
    if (rate > 0 && records > 0)
        return sbk_fail(error, "with -seconds, -records is a rate too: give it or -rate, not both");
    if (megabytes > 0 && plan->sizes.mean == 0)
        return sbk_fail(error, "-throughput needs a -size above 0");
    if (options->throughput == 0 && sbk_pairs_get(given, "throughput"))
        records = 0;
    plan->pace = (sbk_pace){
        .per_second = megabytes > 0 ? megabytes * (double)SBK_MIB : rate + records,
        .by_bytes = megabytes > 0,
        .poisson = options->arrival == SBK_ARRIVAL_POISSON,
        .mean_size = plan->sizes.mean,
    };
    if (plan->pace.per_second > 0 && plan->pace.per_second < 1e-9)
        return sbk_fail(error, "the rate is below one in a billion seconds");
    if (plan->pace.poisson && plan->pace.per_second == 0)
        return sbk_fail(error, "-arrival poisson needs a rate: give -rate or -throughput");
    return 0;
}

static void plan_records(sbk_plan *plan)
{
    const sbk_run_options *options = &plan->options;
    sbk_job *job = &plan->job;
    plan->records = SBK_UNLIMITED;
    if (options->seconds_ns > 0 || options->records + options->total_records == 0)
        return;
    job->cluster_records = options->total_records + options->records * job->partition_count;
    job->records = options->records +
                   sbk_portion(options->total_records, job->partition_count, job->partition_index);
    plan->records = job->records;
}

static int plan_bytes(sbk_plan *plan, sbk_error *error)
{
    const char *text = plan->options.bytes;
    plan->bytes = SBK_UNLIMITED;
    if (!text)
        return 0;
    const bool valid =
        strchr(text, '%')
            ? sbk_parse_percent(text, &plan->job.target_percent) && plan->job.target_percent > 0
            : sbk_parse_size(text, &plan->job.bytes) && plan->job.bytes > 0;
    if (!valid)
        return sbk_fail(error, "-bytes takes a size or a percentage above 0, not '%s'", text);
    if (plan->sizes.max == 0)
        return sbk_fail(error, "-bytes needs a -size above 0");
    if (plan->job.bytes)
        plan->bytes = plan->job.bytes;
    return 0;
}

static int plan_duration(sbk_plan *plan, const sbk_pairs *given, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    const bool counted = plan->records != SBK_UNLIMITED || options->bytes;
    if (counted && options->warmup_ns > 0)
        return sbk_fail(error, "-warmup goes ahead of -seconds, and cannot be used with a limit "
                               "on -records or -bytes");
    plan->measure_ns = options->start_delay_ns + options->warmup_ns;
    plan->duration_ns = SBK_UNLIMITED;
    if (options->seconds_ns > 0)
        plan->duration_ns = plan->measure_ns + options->seconds_ns;
    else if (options->until)
        return 0;
    else if (!counted && !options->once && !sbk_pairs_get(given, "seconds"))
        plan->duration_ns = plan->measure_ns + DEFAULT_DURATION_NS;
    else if (!counted && plan->job.writes && !sbk_pairs_get(given, "seconds"))
        return sbk_fail(error, "-once ends only the readers: give -seconds or -records too");
    return 0;
}

static int plan_errors(sbk_plan *plan, sbk_error *error)
{
    const char *text = plan->options.max_errors;
    if (sbk_parse_count(text, &plan->max_errors))
        return 0;
    plan->max_errors = SBK_UNLIMITED;
    if (sbk_parse_percent(text, &plan->max_error_percent) && plan->max_error_percent >= 0 &&
        plan->max_error_percent <= 100)
        return 0;
    return sbk_fail(error, "-max-errors takes a count or a percentage, not '%s'", text);
}

int sbk_plan_limits(sbk_plan *plan, const sbk_pairs *given, sbk_error *error)
{
    if (refuse_both(given, "records", "totalrecords", error) != 0 ||
        refuse_both(given, "rate", "totalrate", error) != 0 ||
        refuse_both(given, "throughput", "totalthroughput", error) != 0)
        return -1;
    plan_records(plan);
    if (plan_bytes(plan, error) != 0 || plan_duration(plan, given, error) != 0 ||
        plan_errors(plan, error) != 0)
        return -1;
    return plan_pace(plan, given, error);
}
