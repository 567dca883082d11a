/* Checking and running the series. */
#ifndef SBK_SWEEP_SWEEP_H
#define SBK_SWEEP_SWEEP_H

#include "grid.h"
#include "results.h"
#include "settings.h"

typedef struct sweep {
    sweep_settings settings;
    grid space;
    char *directory;
    bool made_directory;
    sweep_results found;
    char *command; /* of the first point, without what varies and without secrets */
} sweep;

/* Checks every point, and that none uses a claimed file. Prints them for -dry-run. */
int sweep_check(sweep *series, sbk_error *error);
/* Reports progress and what goes wrong, and returns an sbk_exit. */
int sweep_run(sweep *series);
void sweep_free(sweep *series);

#endif
