/* Where a file keeps its options: those that all runs share, each run's own, and each job's. */
#ifndef SBK_YAL_LAYOUT_H
#define SBK_YAL_LAYOUT_H

#include "document.h"

typedef struct job_layout {
    const char *name;
    entries options;
} job_layout;

typedef struct run_layout {
    const char *name; /* or NULL */
    entries options;
    job_layout *jobs; /* its own, or else those that all runs share */
    size_t job_count;
} run_layout;

typedef struct layout {
    bool for_gem;
    entries shared;
    run_layout *runs; /* a file without runs: has one, which is empty */
    size_t run_count;
} layout;

/* A file that has both sbkArgs and sbkGemArgs is read for the one that `for_gem` names. */
int layout_read(layout *found, const document *file, bool for_gem, sbk_error *error);
void layout_free(layout *found);

#endif
