/* The options of one run: the file's shared ones, the run's, its jobs', and those typed. */
#ifndef SBK_YAL_GATHER_H
#define SBK_YAL_GATHER_H

#include "layout.h"
#include "pipeline/launcher.h"

typedef struct run_source {
    const document *file;
    const layout *layout;
    int argc;
    char **argv;
    const sbk_option_group *own; /* the options of sbk-yal itself */
} run_source;

/* What it takes to read one run. A zeroed one is closed. */
typedef struct run_reader {
    const run_source *source;
    const run_layout *run;
    sbk_launcher *launchers; /* one for each job's driver, or one for a run without jobs */
    size_t count;
    sbk_option_group *groups; /* those of the first launcher, then the other drivers' */
    sbk_command typed;
} run_reader;

/* Loads the run's drivers, and parses the command line. Close the reader even if this fails. */
int reader_open(run_reader *reader, const run_source *source, size_t index, sbk_error *error);
/* Appends the options as sbk would have them from its command line. */
int reader_gather(const run_reader *reader, sbk_pairs *into, sbk_error *error);
void reader_close(run_reader *reader);

#endif
