/* What a sweep has found, as the objects that -json prints. sbk-sweep(1) lists their members. */
#ifndef SBK_SWEEP_RESULTS_H
#define SBK_SWEEP_RESULTS_H

#include <jansson.h>
#include <stdbool.h>

#include <sbk/error.h>

#include "pipeline/jobs.h"

typedef struct sweep_results {
    json_t *rows;       /* one per run, job and operation, and for the sum of a job's operations */
    json_t *capacities; /* one per search */
} sweep_results;

typedef struct run_record {
    size_t point, run; /* both count from 1 */
    const sbk_pairs *settings;
    double target_rate; /* that the search asked for, or 0 */
    const char *outcome;
    const char *stream, *report; /* paths */
    const sbk_jobs *jobs;
} run_record;

sweep_results results_new(void);
void results_free(sweep_results *found);

/*
 * Adds the totals of sbk-perl's JSON report, or one row without figures if there are none. A trial
 * that met its goals without keeping up gets the outcome "behind", and so does a run without goals
 * that missed its rate. A run that was cut short gets "short", and one that never settled under
 * -steady "unsteady".
 */
void results_add_run(sweep_results *found, run_record *run);
bool results_last_was_short(const sweep_results *found);
/* The operations per second of one job of the run just added, or with NULL of all of them. */
double results_last_rate(const sweep_results *found, const char *job);
/* Returns the object, which the results own. */
json_t *results_add_capacity(sweep_results *found, size_t point, const sbk_pairs *settings,
                             const char *goals, double rate, double limit);
/* Puts the rows in order and, if asked, marks each point's median run by throughput. */
void results_arrange(sweep_results *found, bool mark_medians);

double row_number(const json_t *row, const char *member);
/* Empty if absent. */
const char *row_text(const json_t *row, const char *member);
/* Whether its run went to the end that was asked for, without failing. */
bool row_is_whole(const json_t *row);
/* Response time if the run was paced, or else latency; NULL if nothing succeeded. */
const json_t *row_time(const json_t *row, const char *percentile);
/* "writers=2 size=4k", without the first `omitted` settings. The caller frees it. */
char *row_label(const json_t *row, size_t omitted);
/* The first goal that its run missed and why, or NULL. The caller frees it. */
char *row_missed_goal(const json_t *row);

#endif
