/* The sizes of a run's operations: -size and -size-distribution. */
#ifndef SBK_SIZES_H
#define SBK_SIZES_H

#include "workload/cycle.h"

typedef enum sbk_size_kind {
    SBK_SIZE_FIXED,
    SBK_SIZE_UNIFORM,
    SBK_SIZE_SWEEP,
    SBK_SIZE_WEIGHTED
} sbk_size_kind;

typedef struct sbk_sizes {
    sbk_size_kind kind;
    uint64_t min, max;
    uint64_t granule; /* divides every size */
    double mean;
    sbk_cycle cycle;
    uint64_t weighted[SBK_CYCLE_CHOICES];
} sbk_sizes;

int sbk_sizes_parse(sbk_sizes *sizes, const char *text, uint64_t fixed, sbk_error *error);

#endif
