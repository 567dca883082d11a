/*
 * Lets a data set describe itself. Its sizes and layout become the defaults of later runs, and its
 * count spares them a search. A sample of its items overrules sizes that are absent or wrong.
 */
#ifndef SBK_DATASET_H
#define SBK_DATASET_H

#include "sbk-run/run.h"

sbk_prober sbk_dataset_prober(const sbk_run *run);

/* Before prepare: fills run->description, with as much as the run needs. */
int sbk_dataset_load(sbk_run *run, sbk_error *error);
/* Adds the options of that description which the user left out. Fails if one contradicts it. */
int sbk_dataset_defaults(const sbk_run *run, sbk_pairs *defaults, sbk_error *error);

/* Whether the run changes the set of items, so that one of its nodes must describe it. */
bool sbk_dataset_changes(const sbk_run *run);
/* Before the load, so that the description stays true if the run is killed. */
int sbk_dataset_begin(sbk_run *run, sbk_error *error);
/* After the load of all nodes. */
int sbk_dataset_finish(sbk_run *run, sbk_error *error);

#endif
