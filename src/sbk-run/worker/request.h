/* What happens to a request between its source and the driver, and between the driver and its
 * record. */
#ifndef SBK_REQUEST_H
#define SBK_REQUEST_H

#include "sbk-run/worker/worker.h"

/* Before the clock is read: has the driver name the request, and makes its payload. */
void sbk_request_prepare(sbk_worker *worker, sbk_slot *slot);
/*
 * Records whatever came of the request, settles with its source and frees its slot. Returns false
 * if it must be issued again instead.
 */
bool sbk_request_complete(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns);
/* Tells following readers of the writes that have completed and can be seen. */
void sbk_request_publish(sbk_worker *worker);

#endif
