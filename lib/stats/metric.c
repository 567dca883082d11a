#include "stats/metric.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/memory.h"
#include "stats/results.h"

#define ALL (100 * SBK_PERCENT)
#define TTFB "ttfb."

/* A figure is shown under the first of its names. */
static const struct {
    const char *name;
    sbk_figure figure;
} names[] = {{"min", SBK_FIGURE_MIN},           {"mean", SBK_FIGURE_MEAN},
             {"avg", SBK_FIGURE_MEAN},          {"max", SBK_FIGURE_MAX},
             {"median", SBK_FIGURE_PERCENTILE}, {"rate", SBK_FIGURE_RATE},
             {"iops", SBK_FIGURE_RATE},         {"throughput", SBK_FIGURE_MB_RATE},
             {"MB/s", SBK_FIGURE_MB_RATE},      {"mbps", SBK_FIGURE_MB_RATE},
             {"records", SBK_FIGURE_RECORDS},   {"errors", SBK_FIGURE_ERRORS},
             {"misses", SBK_FIGURE_MISSES},     {"findings", SBK_FIGURE_FINDINGS}};

bool sbk_parse_percentile(const char *text, uint32_t *percentile)
{
    double percent;
    text += tolower((unsigned char)*text) == 'p';
    if (!sbk_parse_number(text, &percent) || percent <= 0 || percent > 100)
        return false;
    *percentile = (uint32_t)lround(percent * SBK_PERCENT);
    return *percentile > 0 && fabs(percent * SBK_PERCENT - *percentile) < 1e-6;
}

sbk_shown sbk_show_percentile(uint32_t percentile)
{
    sbk_shown shown;
    char *end = shown.text + snprintf(shown.text, sizeof shown.text, "%" PRIu32 ".%06" PRIu32,
                                      percentile / SBK_PERCENT, percentile % SBK_PERCENT);
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return shown;
}

uint64_t sbk_samples_needed(uint32_t percentile)
{
    const uint64_t beyond = ALL - percentile;
    return beyond ? (ALL + beyond - 1) / beyond : 1;
}

static bool parse_figure(sbk_metric *metric, const char *text)
{
    metric->ttfb = strncasecmp(text, TTFB, strlen(TTFB)) == 0;
    text += metric->ttfb ? strlen(TTFB) : 0;
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++) {
        if (strcasecmp(text, names[i].name) == 0) {
            metric->figure = names[i].figure;
            metric->percentile = metric->figure == SBK_FIGURE_PERCENTILE ? SBK_P(50) : 0;
            return true;
        }
    }
    metric->figure = SBK_FIGURE_PERCENTILE;
    return tolower((unsigned char)*text) == 'p' && sbk_parse_percentile(text, &metric->percentile);
}

static int check(const sbk_metric *metric, sbk_error *error)
{
    if (metric->ttfb && !sbk_metric_is_time(metric))
        return sbk_fail(error, "ttfb takes a percentile, median, min, mean or max");
    if (*metric->op && metric->figure == SBK_FIGURE_FINDINGS)
        return sbk_fail(error, "findings belong to the run, not to an operation");
    return 0;
}

int sbk_metric_parse(sbk_metric *metric, const char *text, sbk_error *error)
{
    *metric = (sbk_metric){0};
    if (parse_figure(metric, text))
        return check(metric, error);
    /* Both a percentile and an operation may hold dots. */
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        const size_t length = (size_t)(dot - text);
        if (length > 0 && length < sizeof metric->op && parse_figure(metric, dot + 1)) {
            memcpy(metric->op, text, length);
            return check(metric, error);
        }
    }
    return sbk_fail(error,
                    "'%s' is not a figure: use p99 or another percentile, median, min, mean, max, "
                    "rate, MB/s, records, errors, misses or findings",
                    text);
}

sbk_shown sbk_metric_name(const sbk_metric *metric)
{
    sbk_shown shown;
    size_t i = 0;
    while (names[i].figure != metric->figure)
        i++;
    if (metric->figure == SBK_FIGURE_PERCENTILE)
        snprintf(shown.text, sizeof shown.text, "%sp%.16s", metric->ttfb ? TTFB : "",
                 sbk_show_percentile(metric->percentile).text);
    else
        snprintf(shown.text, sizeof shown.text, "%s%s", metric->ttfb ? TTFB : "", names[i].name);
    return shown;
}

bool sbk_metric_is_time(const sbk_metric *metric)
{
    return metric->figure <= SBK_FIGURE_MAX;
}

bool sbk_metric_names(const sbk_metric *metric, const sbk_row *row)
{
    const size_t length = strlen(row->job);
    const bool has_job =
        length > 0 && strncmp(metric->op, row->job, length) == 0 && metric->op[length] == '.';
    return (*metric->op && strcasecmp(metric->op, row->op) == 0) ||
           (has_job && strcasecmp(metric->op + length + 1, row->op) == 0);
}

bool sbk_metric_applies(const sbk_metric *metric, const sbk_row *row)
{
    if (sbk_metric_names(metric, row))
        return true;
    if ((*metric->op && strcmp(metric->op, row->job) != 0) || row->is_sum)
        return false;
    if (metric->figure > SBK_FIGURE_RECORDS)
        return true;
    if (row->waits || (metric->ttfb && row->done.ttfb.count == 0))
        return false;
    return row->role != SBK_ROLE_SYNC || sbk_metric_is_time(metric);
}

/* The times that percentiles are taken from. */
static const sbk_histogram *ranked_times(const sbk_metric *metric, const sbk_row *row)
{
    return metric->ttfb ? &row->done.ttfb : row->paced ? &row->done.response : sbk_row_ranked(row);
}

double sbk_metric_time(const sbk_metric *metric, const sbk_histogram *times)
{
    switch (metric->figure) {
    case SBK_FIGURE_PERCENTILE:
        return (double)sbk_histogram_percentile(times, metric->percentile);
    case SBK_FIGURE_MIN:
        return (double)times->min;
    case SBK_FIGURE_MEAN:
        return sbk_histogram_mean(times);
    default:
        return (double)times->max;
    }
}

double sbk_metric_value(const sbk_metric *metric, const sbk_row *row)
{
    switch (metric->figure) {
    case SBK_FIGURE_PERCENTILE:
        return sbk_metric_time(metric, ranked_times(metric, row));
    case SBK_FIGURE_MIN:
    case SBK_FIGURE_MEAN:
    case SBK_FIGURE_MAX:
        return sbk_metric_time(metric, metric->ttfb || row->paced ? ranked_times(metric, row)
                                                                  : &row->done.latency);
    case SBK_FIGURE_RATE:
        return sbk_row_rate(row);
    case SBK_FIGURE_MB_RATE:
        return sbk_row_mb_rate(row);
    case SBK_FIGURE_RECORDS:
        return (double)row->done.totals.records;
    case SBK_FIGURE_ERRORS:
        return (double)(row->errors + row->misses - row->allowed_misses);
    case SBK_FIGURE_MISSES:
        return (double)row->misses;
    default:
        return 0;
    }
}

uint64_t sbk_metric_samples(const sbk_metric *metric, const sbk_row *row)
{
    return ranked_times(metric, row)->count;
}

uint64_t sbk_metric_samples_needed(const sbk_metric *metric)
{
    return metric->figure == SBK_FIGURE_PERCENTILE ? sbk_samples_needed(metric->percentile) : 1;
}

sbk_shown sbk_metric_show(const sbk_metric *metric, double value)
{
    if (sbk_metric_is_time(metric))
        return sbk_show_duration(value);
    sbk_shown shown;
    if (metric->figure == SBK_FIGURE_RATE)
        snprintf(shown.text, sizeof shown.text, "%.24s/s", sbk_show_count(value).text);
    else if (metric->figure == SBK_FIGURE_MB_RATE)
        snprintf(shown.text, sizeof shown.text, value < 100 ? "%.3g MB/s" : "%.0f MB/s", value);
    else
        snprintf(shown.text, sizeof shown.text, "%.0f", value);
    return shown;
}
