/* Decides -steady; private to lib/stats. */
#ifndef SBK_STEADY_H
#define SBK_STEADY_H

#include "stats/results.h"

#define SBK_STEADY_MAX_SAMPLES 20

/* A zeroed one has seen nothing. */
typedef struct sbk_steady {
    struct sbk_steady_history *histories; /* by row */
    size_t capacity;
    uint64_t taken;
} sbk_steady;

/* How often to sample. Whole seconds wherever the span allows, for the sake of reduced streams. */
uint64_t sbk_steady_sample_ns(const sbk_settings *settings);
/* Takes the rows of the next sample. True if the latest samples are steady. */
bool sbk_steady_take(sbk_steady *steady, const sbk_settings *settings, const sbk_rows *rows);
/* Starts again. */
void sbk_steady_free(sbk_steady *steady);

#endif
