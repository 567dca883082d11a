/* A worker's load, from its start to its closing flush. */
#ifndef SBK_LOOP_H
#define SBK_LOOP_H

#include "worker.h"

/* Waits for the worker's turn in the ramp, and issues operations until its limit. */
void sbk_loop_run(sbk_worker *worker);
/* Makes the remaining writes durable, and marks the worker finished. */
void sbk_loop_flush(sbk_worker *worker);
/* From the supervisor: accounts for a paced worker whose call into the driver never returned. */
void sbk_loop_take_over(sbk_worker *worker);

/* What the three loops share. */

/* Waits until the next operation is due. Returns false if none may start any more. */
bool sbk_loop_await_turn(sbk_worker *worker);
/* Records a completion and frees its slot. Returns false if the request must be issued again. */
bool sbk_loop_finish(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns);
/* Does the blocking operation that a slot holds, and finishes it. */
void sbk_loop_execute(sbk_worker *worker, sbk_slot *slot);
/* Tells following readers of the writes that have completed. */
void sbk_loop_publish(sbk_worker *worker);
void sbk_loop_sync(sbk_worker *worker);
void sbk_loop_reclaim_custody(sbk_worker *worker);

static inline bool sbk_loop_sync_due(const sbk_worker *worker, uint64_t more_writes)
{
    const uint64_t every = worker->run->plan.job.sync_every;
    return every > 0 && worker->unsynced + more_writes >= every && worker->run->driver.hooks.sync;
}

/* Brackets calls that may never return. Only a paced worker has anything to be taken over. */
static inline void sbk_loop_enter_driver(sbk_worker *worker)
{
    if (worker->group->paced)
        atomic_store_explicit(&worker->custody, SBK_IN_DRIVER, memory_order_release);
}

static inline void sbk_loop_leave_driver(sbk_worker *worker)
{
    if (worker->group->paced)
        sbk_loop_reclaim_custody(worker);
}

bool sbk_loop_is_plain(const sbk_worker *worker);
/* Goes on from a completed operation for as long as the next ones turn out like it. */
void sbk_loop_plain(sbk_worker *worker);
void sbk_loop_async(sbk_worker *worker);

#endif
