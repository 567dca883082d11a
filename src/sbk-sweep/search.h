/*
 * The search for the highest rate that meets a goal. It bisects on single runs, but accepts neither
 * end of the final interval until two runs agree on it, so one stall or one lucky run only costs
 * time.
 */
#ifndef SBK_SWEEP_SEARCH_H
#define SBK_SWEEP_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

#define SEARCH_MOST_RUNS 60

typedef struct tried_rate {
    double rate;
    int passes, failures;
} tried_rate;

/* Set the first four fields and zero the rest. */
typedef struct search {
    double first, lowest, highest; /* rates */
    double precision;              /* a fraction */
    tried_rate tried[SEARCH_MOST_RUNS];
    size_t count, runs;
} search;

/* The rate to run next, or 0 when the search is over. */
double search_next(const search *state);
void search_record(search *state, double rate, bool passed);
/* The highest rate that two runs have met, below all that were missed; or 0. */
double search_result(const search *state);
/* The lowest rate that was missed, or 0. */
double search_limit(const search *state);

#endif
