/* The runs that a file and a command line describe together. */
#ifndef SBK_YAL_RUNS_H
#define SBK_YAL_RUNS_H

#include "layout.h"
#include "pipeline/launcher.h"

typedef struct run_source {
    const document *file;
    const layout *layout;
    int argc;
    char **argv;
    const sbk_option_group *own; /* the options of sbk-yal itself */
} run_source;

/* A zeroed one is empty. */
typedef struct run_list {
    size_t count;
    sbk_pairs *options;
    sbk_stages *plans;
    char **shown; /* each run's arguments, without secrets */
    bool as_launcher;
} run_list;

/* Opens the launcher for one run's driver, and parses the command line with it. */
int runs_open(const run_source *source, size_t index, sbk_launcher *launcher, sbk_command *command,
              sbk_error *error);
/* Plans and checks every run, before any is started. */
int runs_plan(run_list *runs, const run_source *source, sbk_error *error);
void runs_free(run_list *runs);

#endif
