/* The sizes of a run's operations: -size and -size-distribution. */
#ifndef SBK_SIZES_H
#define SBK_SIZES_H

#include "base/random.h"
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

/* One worker's way through them. */
typedef struct sbk_size_cursor {
    uint64_t random, step;
    uint32_t position;
} sbk_size_cursor;

int sbk_sizes_parse(sbk_sizes *sizes, const char *text, uint64_t fixed, sbk_error *error);

static inline uint64_t sbk_sizes_next(const sbk_sizes *sizes, sbk_size_cursor *cursor)
{
    switch (sizes->kind) {
    case SBK_SIZE_UNIFORM:
        return sizes->min + sbk_random_below(&cursor->random, sizes->max - sizes->min + 1);
    case SBK_SIZE_SWEEP:
        if (cursor->step > sizes->max - sizes->min)
            cursor->step = 0;
        return sizes->min + cursor->step++;
    case SBK_SIZE_WEIGHTED:
        return sizes->weighted[sbk_cycle_next(&sizes->cycle, &cursor->position)];
    default:
        return sizes->min;
    }
}

#endif
