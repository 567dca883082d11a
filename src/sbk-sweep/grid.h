/* The points that -vary spans, and the sbk command of each. */
#ifndef SBK_SWEEP_GRID_H
#define SBK_SWEEP_GRID_H

#include "pipeline/launcher.h"

typedef struct axis {
    char *name; /* owns the text that the values point into */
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
    sbk_command command; /* the arguments, then the point's values */
    sbk_pairs shown;     /* those values, without secrets */
} point;

int grid_read(grid *space, const sbk_texts *vary, const sbk_texts *arguments, sbk_error *error);
void grid_free(grid *space);

/* Close the point even if this fails. */
int point_open(point *at, const grid *space, size_t index, sbk_error *error);
void point_close(point *at);

#endif
