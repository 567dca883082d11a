/* The names of a row's figures, as -assert and sbk-compare take them: [JOB.][OP.][ttfb.]FIGURE. */
#ifndef SBK_METRIC_H
#define SBK_METRIC_H

#include <sbk/error.h>

#include "base/units.h"

typedef enum sbk_figure {
    SBK_FIGURE_PERCENTILE,
    SBK_FIGURE_MIN,
    SBK_FIGURE_MEAN,
    SBK_FIGURE_MAX,
    SBK_FIGURE_RATE,
    SBK_FIGURE_MB_RATE,
    SBK_FIGURE_RECORDS,
    SBK_FIGURE_ERRORS,
    SBK_FIGURE_MISSES,
    SBK_FIGURE_FINDINGS
} sbk_figure;

typedef struct sbk_metric {
    char op[128]; /* OP, JOB.OP or JOB; empty for every operation */
    bool ttfb;    /* the figure is a time to first byte */
    sbk_figure figure;
    uint32_t percentile;
} sbk_metric;

struct sbk_histogram;
struct sbk_row;

/* "99.9" or "p99.9", with at most six decimals. */
bool sbk_parse_percentile(const char *text, uint32_t *percentile);
/* "99.9" */
sbk_shown sbk_show_percentile(uint32_t percentile);
/* How many samples it takes for one to lie beyond the percentile. */
uint64_t sbk_samples_needed(uint32_t percentile);

int sbk_metric_parse(sbk_metric *metric, const char *text, sbk_error *error);
/* Without the job and the operation: "p99", "ttfb.max", "rate". */
sbk_shown sbk_metric_name(const sbk_metric *metric);
bool sbk_metric_is_time(const sbk_metric *metric);
/* Whether it names the row's operation, alone or with its job. */
bool sbk_metric_names(const sbk_metric *metric, const struct sbk_row *row);
/*
 * One that names no operation passes over the rows of which it would say nothing: sums, the waits
 * of followers unless it counts failures, syncs if it is a rate or a count of records, and rows
 * without a time to first byte if it is one.
 */
bool sbk_metric_applies(const sbk_metric *metric, const struct sbk_row *row);
/* The figure, which must be a time, of one histogram. */
double sbk_metric_time(const sbk_metric *metric, const struct sbk_histogram *times);
/* Times are in nanoseconds, and are response times if the row is paced. */
double sbk_metric_value(const sbk_metric *metric, const struct sbk_row *row);
/* How many samples a time rests on, and how many it should. */
uint64_t sbk_metric_samples(const sbk_metric *metric, const struct sbk_row *row);
uint64_t sbk_metric_samples_needed(const sbk_metric *metric);
/* With its unit. */
sbk_shown sbk_metric_show(const sbk_metric *metric, double value);

#endif
