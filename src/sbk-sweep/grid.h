/* The points that -vary spans, and the sbk command of each. */
#ifndef SBK_SWEEP_GRID_H
#define SBK_SWEEP_GRID_H

#include "pipeline/jobs.h"
#include "pipeline/launcher.h"

typedef struct axis {
    char *name; /* as in backup.rate; owns the text that the option and values point into */
    char *job;  /* empty if the option is shared */
    const char *option;
    sbk_texts values;
} axis;

/* Points count from 0, and the last axis changes fastest. Without axes there is one point. */
typedef struct grid {
    axis *axes;
    size_t axis_count, point_count;
    sbk_texts arguments; /* what follows "--" */
} grid;

typedef struct point {
    sbk_launcher launcher;
    sbk_command command; /* the arguments, with the point's values after those of their jobs */
    sbk_pairs fixed;     /* the options that no axis replaces */
    sbk_jobs jobs;
    sbk_pairs shown; /* the point's values, without secrets */
} point;

int grid_read(grid *space, const sbk_texts *vary, const sbk_texts *arguments, sbk_error *error);
void grid_free(grid *space);

/* Close the point even if this fails. */
int point_open(point *at, const grid *space, size_t index, sbk_error *error);
void point_close(point *at);
/* Whether -find-rate sets the job's rate, which it does unless the job gives one itself. */
bool job_is_searched(const sbk_job_plan *job);

#endif
