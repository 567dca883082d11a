/* The main thread's part while the workers load: phases, deadlines and the error budget. */
#ifndef SBK_SUPERVISOR_H
#define SBK_SUPERVISOR_H

#include "sbk-run/collector.h"

/* Returns when no worker issues operations any more, or when those that do are given up on. */
void sbk_supervise(sbk_run *run);
/* Fails the run if more than -max-errors N% of at least `fewest` operations have failed. */
void sbk_check_error_share(sbk_run *run, const sbk_counts *tally, uint64_t fewest);

/* Of a mixed run: how many reads this node's writes call for, and how many its readers did. */
uint64_t sbk_messages_expected(const sbk_run *run);
uint64_t sbk_messages_arrived(const sbk_run *run);

#endif
