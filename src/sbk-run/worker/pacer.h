/*
 * Holds one worker to its schedule, and accounts for what it did not get to.
 *
 * The backlog must reach the report even if the driver's call never returns. A paced worker
 * therefore gives up the ownership of its schedule and its ring around each call, and the
 * supervisor may take them over meanwhile.
 */
#ifndef SBK_PACER_H
#define SBK_PACER_H

#include "sbk-run/source/source.h"
#include "sbk-run/worker/record.h"

typedef enum sbk_owner {
    SBK_OWNER_WORKER,
    SBK_OWNER_NOBODY, /* the worker is in the driver */
    SBK_OWNER_SUPERVISOR
} sbk_owner;

typedef struct sbk_pacer {
    sbk_schedule schedule;
    sbk_gauge due_ns; /* of the next operation */
    uint64_t late_ns; /* how far behind schedule it was when last seen */
    uint64_t issued, overdue;
    _Atomic int owner;
} sbk_pacer;

void sbk_pacer_start(sbk_pacer *pacer, const sbk_pace *pace, const sbk_seat *seat,
                     uint64_t start_ns, uint64_t seed);
/* Gives the slot the next time of the schedule. */
void sbk_pacer_issue(sbk_pacer *pacer, sbk_slot *slot);
/* Returns how long the completed operation waited behind its schedule. */
uint64_t sbk_pacer_complete(sbk_pacer *pacer, const sbk_slot *slot);
/* Records the operations that were due before `until_ns` and never issued. */
void sbk_pacer_record_overdue(sbk_pacer *pacer, sbk_source *source, sbk_recorder *recorder,
                              uint32_t number, uint64_t until_ns);

static inline void sbk_pacer_enter_driver(sbk_pacer *pacer)
{
    atomic_store_explicit(&pacer->owner, SBK_OWNER_NOBODY, memory_order_release);
}

/* Never returns if the supervisor has taken over. */
void sbk_pacer_leave_driver(sbk_pacer *pacer);
/* From the supervisor. Returns false unless the worker is in the driver. */
bool sbk_pacer_take_over(sbk_pacer *pacer);

#endif
