/* Turns one worker's completed requests into records, and applies the policy on failures. */
#ifndef SBK_RECORD_H
#define SBK_RECORD_H

#include "sbk-run/run.h"
#include "sbk-run/worker/meters.h"
#include "sbk-run/worker/slot.h"

typedef struct sbk_recorder {
    sbk_ring ring;
    sbk_meters meters;
    uint64_t slow_ns; /* a latency above this may be among the slowest */
    sbk_run *run;
    void *context;                  /* the driver's worker */
    sbk_buffer uncommitted;         /* the records of writes that only the next sync will keep */
    sbk_buffer failure_series;      /* those that it has used, so that a repeat needs no lock */
    bool size_noted, untimed_noted; /* it has raised size-differs, and end-to-end-partial */

    uint64_t salt; /* tells its offsets from those of workers with other files */
    sbk_gauge blocks_read;
    sbk_gauge timeouts[SBK_DIRECTIONS];
    sbk_gauge messages; /* of a mixed run: sent by a writer, or arrived at a reader */
} sbk_recorder;

/* Announces the series of the operations in use, so that idle ones get their rows too. */
void sbk_record_declare(sbk_run *run);

/* Records a success, a failure or a miss. `end_ns` was read when the driver returned it. */
void sbk_record_outcome(sbk_recorder *recorder, sbk_slot *slot, uint64_t end_ns, uint64_t wait_ns);
/* Records the writes of a transaction that has ended. */
void sbk_record_transaction(sbk_recorder *recorder, bool committed);
/* Records `count` paced operations that were due at `due_ns` and never completed. */
void sbk_record_overdue(sbk_recorder *recorder, const sbk_kind *kind, uint64_t count,
                        uint64_t due_ns, uint64_t now_ns);

/* The parts of sbk_record_plain that are not inline. */
void sbk_record_slow(sbk_recorder *recorder, const sbk_slot *slot, const sbk_record *record);
void sbk_record_place_read(sbk_recorder *recorder, const sbk_slot *slot);

/* The same as sbk_record_outcome, for a plain success of a kind that is not followed up. */
SBK_HOT void sbk_record_plain(sbk_recorder *recorder, const sbk_slot *slot, const sbk_kind *kind,
                              uint64_t start_ns, uint64_t end_ns)
{
    const uint64_t bytes = slot->request.size, latency_ns = end_ns - start_ns;
    sbk_meter *meter = &recorder->meters.succeeded[kind->role];
    sbk_gauge_add(&meter->operations, 1);
    sbk_gauge_add(&meter->bytes, bytes);
    sbk_ring_put_plain(&recorder->ring, kind->series, bytes, end_ns, latency_ns);
    if (SBK_UNLIKELY(latency_ns > recorder->slow_ns))
        sbk_record_slow(recorder, slot,
                        &(sbk_record){end_ns, latency_ns, kind->series, slot->request.size});
}

static inline uint64_t sbk_time_between(uint64_t from_ns, uint64_t to_ns)
{
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

#endif
