/* Keeps the -recreate of one job from emptying a target in a run that another job will refuse. */
#ifndef SBK_PIPELINE_RECREATE_H
#define SBK_PIPELINE_RECREATE_H

#include "pipeline/jobs.h"

/*
 * Once the jobs have been tried: marks as late those that recreate, and those that may share a
 * target with one. Fails if a job needs stored items that another would remove.
 */
int sbk_jobs_order_recreation(sbk_jobs *jobs, sbk_error *error);

#endif
