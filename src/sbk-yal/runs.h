/* The runs that a file and a command line describe together. */
#ifndef SBK_YAL_RUNS_H
#define SBK_YAL_RUNS_H

#include "gather.h"

/* A zeroed one is empty. */
typedef struct run_list {
    size_t count;
    sbk_pairs *options;
    sbk_stages *plans;
    char **shown; /* each run's arguments, without secrets */
    bool as_launcher;
} run_list;

/* Plans and checks every run that the `typed` options choose, before any is started. */
int runs_plan(run_list *runs, const run_source *source, const sbk_pairs *typed, sbk_error *error);
void runs_free(run_list *runs);

#endif
