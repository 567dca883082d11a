/* Turns a completed request into records, and applies the policy on failures. */
#ifndef SBK_RECORD_H
#define SBK_RECORD_H

#include "worker.h"

typedef enum sbk_sequel {
    SBK_RECORDED,
    SBK_TRY_AGAIN, /* the same request is to be issued once more */
    SBK_NO_MORE    /* the driver has nothing left for this worker */
} sbk_sequel;

/* Announces the series of the operations in use, so that idle ones get their rows too. */
void sbk_record_declare(sbk_run *run);

/* `end_ns` was read when the driver returned the request. */
sbk_sequel sbk_record_completion(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns);
/* Records the writes of a transaction that has ended: as kept, or as failed with that cause. */
void sbk_record_transaction(sbk_worker *worker, const char *failure);
/* Offers a success that took longer than worker->slow_ns to the list of the slowest. */
void sbk_record_slow(sbk_worker *worker, const sbk_slot *slot, const sbk_record *record);
/* Accounts for a request that was given up on. */
void sbk_record_unfinished(sbk_worker *worker, const sbk_slot *slot);
/* Accounts for the paced operations that were due before `until_ns` and never issued. */
void sbk_record_overdue(sbk_worker *worker, uint64_t until_ns);

#endif
