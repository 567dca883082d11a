/* A pipeline: which programs it has, and the options of each. */
#ifndef SBK_PLAN_H
#define SBK_PLAN_H

#include <stdbool.h>

#include "base/pairs.h"

/* The stages, in the order of the stream. A zeroed plan has none. */
typedef struct sbk_plan {
    const char *producer; /* "sbk-run", "sbk-gem", or NULL */
    sbk_pairs load;       /* its options, which may hold secrets */
    sbk_pairs aggregate;  /* sbk-aggregate takes part if it has options */
    const char *save;     /* the file that keeps the stream, or NULL */
    bool may_replace;     /* whatever that file holds */
    bool reports;         /* sbk-perl takes part; without it the stream is the output */
    sbk_pairs report;
} sbk_plan;

/*
 * Runs the pipeline with its output on `output`, reports what goes wrong, and returns an sbk_exit.
 * From the first call on, SIGINT, SIGTERM and SIGHUP wind a pipeline down, and a second signal ends
 * it and this program at once.
 */
int sbk_plan_run(const sbk_plan *plan, int output);
/* Has sbk-perl check its options, touching nothing. sbk_plan_run does so too. */
int sbk_plan_check(const sbk_plan *plan);
void sbk_plan_free(sbk_plan *plan);

#endif
