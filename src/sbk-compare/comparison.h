/* Two sets of runs, figure by figure. */
#ifndef SBK_COMPARE_COMPARISON_H
#define SBK_COMPARE_COMPARISON_H

#include "base/pairs.h"
#include "judge.h"
#include "stats/names.h"
#include "stats/span.h"

#define MAX_METRICS 32

/* One figure of one operation of one job. */
typedef struct change {
    const char *job, *op; /* the job's name may be empty */
    const char *row;      /* both together, as in db.read */
    sbk_metric metric;
    bool gated;
    sample sides[SIDES];
    size_t last_run[SIDES]; /* that gave a value, from 1 */
    judgement result;
} change;

/* An option or a fact. */
typedef struct setting {
    sbk_names values[SIDES];
    size_t runs[SIDES]; /* that have it */
} setting;

typedef struct difference {
    const char *name;
    char *values[SIDES];
} difference;

typedef struct comparison {
    /* What is asked. */
    double threshold;
    sbk_metric gates[MAX_METRICS];
    size_t gate_count;
    sbk_span span; /* of each run; if it is left open, each stream has its own */
    /* What the runs hold. */
    size_t runs[SIDES];
    sbk_span *spans[SIDES]; /* one for each run */
    sbk_names names, rows, change_keys, setting_names, notes;
    change *changes;
    setting *settings;
    size_t change_capacity, setting_capacity;
    bool gate_used[MAX_METRICS];
    /* What follows. */
    size_t change_count, difference_count, tests;
    difference *differences;
    verdict verdict;
} comparison;

extern const char *const side_names[SIDES];

/* Takes the list of -metrics. A failure is bad usage. */
int comparison_set_gates(comparison *self, const char *list, sbk_error *error);
/* Returns an exit status, and has said on stderr why if it is not 0. */
int comparison_read(comparison *self, size_t side, const char *const *paths, size_t count);
/* Once both sides are read. */
void comparison_conclude(comparison *self);
void comparison_free(comparison *self);

/* A remark for the reader, kept once however often it is made. */
SBK_PRINTF(2, 3) void comparison_note(comparison *self, const char *format, ...);

#endif
