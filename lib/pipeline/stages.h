/* Runs pipelines. */
#ifndef SBK_STAGES_H
#define SBK_STAGES_H

#include "pipeline/plan.h"

/*
 * Runs the plans in turn until one fails, with their output on `output`. Reports what goes wrong
 * and returns an sbk_exit. From the first call on, SIGINT, SIGTERM and SIGHUP wind a pipeline down,
 * and a second signal ends it and this program at once.
 */
int sbk_stages_run(const sbk_stages *plans, size_t count, int output);

#endif
