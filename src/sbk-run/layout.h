/* Shares the opened target and the run's limits out among the workers. */
#ifndef SBK_LAYOUT_H
#define SBK_LAYOUT_H

#include "worker.h"

/* Whether the plan can run on such a target. */
int sbk_layout_check(const sbk_plan *plan, const sbk_target *target, sbk_error *error);
/* After the driver's open: checks the target against the plan and settles who follows whom. */
int sbk_layout_choose(sbk_run *run, sbk_error *error);
/* In one worker's thread, before the start: finds the number of keys, if the run needs it. */
int sbk_layout_survey(sbk_worker *worker, sbk_error *error);
/* Once all workers are open: gives each its limits and pickers. */
int sbk_layout_assign(sbk_run *run, sbk_error *error);

/* Whether an operation addresses what is already stored. */
bool sbk_layout_needs_data(const sbk_run *run, uint32_t operation_flags);

#endif
