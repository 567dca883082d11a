/* Decides whether the latest samples are steady; private to lib/stats. */
#ifndef SBK_STEADY_H
#define SBK_STEADY_H

#include "stats/results.h"

/* A zeroed one has seen nothing. */
typedef struct sbk_steady {
    struct sbk_steady_history *histories; /* by row */
    size_t capacity;
    uint64_t taken;
} sbk_steady;

/*
 * Takes the rows of the next sample, which keep their places from one sample to the next. True if
 * each band has a row to judge, and holds for all that it applies to.
 */
bool sbk_steady_take(sbk_steady *steady, const sbk_bands *bands, const sbk_rows *rows);
/* Starts again. */
void sbk_steady_free(sbk_steady *steady);

#endif
