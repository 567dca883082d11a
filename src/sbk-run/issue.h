/* Chooses a worker's next operation and makes its request, all before the clock is read. */
#ifndef SBK_ISSUE_H
#define SBK_ISSUE_H

#include "follow.h"

/* Fills the slot, within the worker's limits, and marks it busy. */
sbk_choice sbk_issue_next(sbk_worker *worker, sbk_slot *slot);
/* Waits a little after SBK_NOT_YET. */
void sbk_issue_wait(sbk_worker *worker);
/* Frees the slot, and hands back what it claimed of the count limit beyond `used`. */
void sbk_issue_release(sbk_worker *worker, sbk_slot *slot, uint64_t used);

/* The parts that the plain loop uses on its own. */
/* Counts the slot as in flight. */
void sbk_issue_hold(sbk_worker *worker, sbk_slot *slot);
void sbk_issue_payload(sbk_worker *worker, sbk_slot *slot);

static inline void sbk_issue_data(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_run *run = worker->run;
    sbk_request *request = &slot->request;
    if (run->target.addressing == SBK_KEYS)
        request->identity = request->index + 1;
    if (run->driver.hooks.identify)
        run->driver.hooks.identify(worker->context, request);
    if (slot->flags & SBK_OP_SENDS)
        sbk_issue_payload(worker, slot);
    sbk_request_reset(request);
}

#endif
