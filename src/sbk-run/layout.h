/* Finds what the opened target holds, and gives each worker its source. */
#ifndef SBK_LAYOUT_H
#define SBK_LAYOUT_H

#include "sbk-run/run.h"

/* After the driver's open: finds the items, and settles who follows whom. */
int sbk_layout_survey(sbk_run *run, sbk_error *error);
/* Once all workers are open. Fails if the target lacks what the job needs. */
int sbk_layout_assign(sbk_run *run, sbk_error *error);

#endif
