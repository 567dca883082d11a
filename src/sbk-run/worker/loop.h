/* A worker's load, from its start to its closing flush. */
#ifndef SBK_LOOP_H
#define SBK_LOOP_H

#include "sbk-run/worker/worker.h"

/* Waits for the worker's turn in the ramp, and issues operations until its quota is spent. */
void sbk_loop_run(sbk_worker *worker);
/* Makes the remaining writes durable, and marks the worker finished. */
void sbk_loop_flush(sbk_worker *worker);
/* From the supervisor: accounts for a paced worker whose call into the driver never returned. */
void sbk_loop_take_over(sbk_worker *worker);

#endif
