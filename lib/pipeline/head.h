/*
 * The programs that make one run's stream: an sbk-run for each job, or sbk-gem, and behind them
 * sbk-aggregate where streams are to be merged or sent.
 */
#ifndef SBK_PIPELINE_HEAD_H
#define SBK_PIPELINE_HEAD_H

#include "pipeline/plan.h"
#include "pipeline/process.h"

/* A zeroed one has no programs. */
typedef struct sbk_head {
    sbk_process processes[SBK_MAX_JOBS + 1];
    size_t count;
} sbk_head;

/*
 * Starts them with their stream on `output`, and returns the descriptor for orders to them, or -1.
 * Those that were started before a failure end by themselves.
 */
int sbk_head_start(sbk_head *head, const sbk_stages *plan, int output, sbk_error *error);
/* Returns the combined status of those that this call saw end. */
int sbk_head_collect(sbk_head *head);
bool sbk_head_runs(const sbk_head *head);
void sbk_head_kill(sbk_head *head);

#endif
