/*
 * What the host did lately, and what that tells of a slow operation. Times are the stream's. A
 * zeroed history is empty.
 */
#ifndef SBK_SAMPLER_HISTORY_H
#define SBK_SAMPLER_HISTORY_H

#include "stream/messages.h"

#define SBK_HISTORY_LENGTH 1024

/* The time between two readings of the counters. */
typedef struct sbk_interval {
    uint64_t start_ns, end_ns;
    uint64_t stalled_ns,
        stall_end_ns; /* the longest time in it for which the process stood still */
    uint64_t throttled_ns, steal_ns;
    uint64_t least_queued_ns, most_queued_ns; /* of the workers, waiting for a CPU */
    bool has_device;                          /* and so the rest, summed over the devices */
    uint64_t completed, device_ns;            /* requests, and the whole time that they took */
    uint64_t in_flight;                       /* at the end */
} sbk_interval;

typedef struct sbk_history {
    sbk_interval ring[SBK_HISTORY_LENGTH];
    uint64_t count; /* of all that were added */
} sbk_history;

void sbk_history_add(sbk_history *history, const sbk_interval *interval);
/*
 * What held an operation that has ended by the end of the history. `in_kernel` says that an
 * operation is a bare system call, and not the work of a library that may wait by itself.
 */
sbk_holder sbk_history_blame(const sbk_history *history, uint64_t end_ns, uint64_t latency_ns,
                             bool in_kernel);

#endif
