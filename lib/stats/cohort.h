/*
 * A cohort is a set of nodes whose loads are shown together: those of a job, those of a job on one
 * client, or all. Private to lib/stats.
 */
#ifndef SBK_COHORT_H
#define SBK_COHORT_H

#include "stats/results.h"
#include "stats/walk.h"

/* A stretch of the stream's own time, in which warm-up is included. */
typedef struct sbk_extent {
    uint64_t from_ns, to_ns;
} sbk_extent;

/* The kinds of period whose gauges are kept, each from its own beginning. */
typedef enum sbk_lap {
    SBK_LAP_RUN,
    SBK_LAP_WINDOW,
    SBK_LAP_SAMPLE,
    SBK_LAPS
} sbk_lap;

/* A cohort's figures over one period. */
typedef struct sbk_cohort_figures {
    sbk_load loads[SBK_DIRECTIONS];
    uint64_t joint_backlog; /* the peak of both loads together */
} sbk_cohort_figures;

/* What the rows of a period hold of a cohort's work. */
typedef struct sbk_cohort_work {
    bool counted, completed[SBK_LOADS];
    uint64_t records[SBK_DIRECTIONS], overdue[SBK_LOADS];
    sbk_totals scheduled[SBK_LOADS][SBK_DIRECTIONS];
} sbk_cohort_work;

typedef struct sbk_cohort {
    sbk_members members;
    const sbk_job_results *job; /* if it is the cohort of one */
    sbk_gauges now[SBK_DIRECTIONS], at_start[SBK_LAPS][SBK_DIRECTIONS];
    uint64_t last_workers[SBK_LOADS]; /* at the latest tick that found any */
    /* The peaks of each load's backlog, and then of their sum. */
    uint64_t max_backlog[SBK_LAPS][SBK_LOADS + 1];
    sbk_cohort_figures *samples; /* the latest, by their place in a ring; NULL until one is kept */
    sbk_cohort_figures of_span;  /* the samples of a measured span together */
    /* Of the period that is being reported. */
    sbk_cohort_figures shown;
    bool worked[SBK_LOADS];
    sbk_cohort_work work;
} sbk_cohort;

void sbk_members_add(sbk_members *members, uint32_t node);

/* Replaces the gauges of one of its nodes. */
void sbk_cohort_update(sbk_cohort *cohort, const sbk_gauges *old, const sbk_gauges *fresh);
/* At each tick of the whole stream: that which ends warm-up, and those after it. */
void sbk_cohort_mark_origin(sbk_cohort *cohort);
void sbk_cohort_note_peaks(sbk_cohort *cohort);
/* Begins `shown` with the gauges of a lap, and begins the next such lap. */
void sbk_cohort_end_lap(sbk_cohort *cohort, sbk_lap lap);
/* Keeps what is shown as a sample; and adds a sample that was kept to those of the span. */
void sbk_cohort_keep_sample(sbk_cohort *cohort, size_t place);
void sbk_cohort_add_to_span(sbk_cohort *cohort, size_t place);
void sbk_cohort_count_row(sbk_cohort *cohort, const sbk_row *row);
/* Once its rows are counted, corrects the gauges by what the rows show. */
void sbk_cohort_settle(sbk_cohort *cohort, bool is_total);
/* Gives a row the figures of the loads and directions that it is made of. */
void sbk_cohort_describe_row(const sbk_cohort *cohort, sbk_row *row);
void sbk_cohort_free(sbk_cohort *cohort);

#endif
