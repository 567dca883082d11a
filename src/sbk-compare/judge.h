/*
 * Compares one figure between two sets of runs. The run is the unit of noise, and noise is taken
 * to be proportional, so this is Welch's t-test on logarithms.
 */
#ifndef SBK_COMPARE_JUDGE_H
#define SBK_COMPARE_JUDGE_H

#include <stdbool.h>
#include <stddef.h>

#define CONFIDENCE 0.95
#define FEWEST_RUNS 3

enum {
    BASE,
    NEW,
    SIDES
};

/* One positive value for each run. */
typedef struct sample {
    double *values;
    size_t count, capacity;
} sample;

typedef struct rules {
    double threshold; /* a fraction */
    size_t tests;     /* how many figures are gated on */
    bool is_time;     /* less is better, and the value was rounded */
} rules;

/* In rising order of concern. */
typedef enum verdict {
    UNCHANGED,
    BETTER,
    SLIGHTLY_WORSE, /* detectably, but within the threshold */
    INCONCLUSIVE,
    REGRESSION
} verdict;

/* Changes are fractions of the base. */
typedef struct judgement {
    double means[SIDES]; /* geometric; 0 for a side without runs */
    double change;
    bool has_interval;
    double low, high; /* the intervals of all tests hold together at CONFIDENCE */
    double worst;     /* one-sided, at CONFIDENCE for this test alone */
    verdict verdict;
} judgement;

judgement judge(const sample sides[SIDES], const rules *given);
/* The value that Student's t exceeds with this probability, which is below a half. */
double student_quantile(double probability, double degrees);

#endif
