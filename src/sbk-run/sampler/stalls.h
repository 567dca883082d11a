/*
 * Finds the times for which the whole process stood still: stopped, frozen, swapped out, or on a
 * virtual machine that was paused. They show as gaps between pulses. Times are the stream's.
 */
#ifndef SBK_SAMPLER_STALLS_H
#define SBK_SAMPLER_STALLS_H

#include <stdbool.h>

#include "base/clock.h"

/* Pulses come at least this often while the process runs. */
#define SBK_PULSE_NS (50 * SBK_MILLISECOND)

typedef struct sbk_stall {
    uint64_t end_ns, length_ns;
} sbk_stall;

typedef struct sbk_stalls {
    uint32_t cpus;       /* that the process may use */
    uint64_t measure_ns; /* the end of warm-up */
    bool begun;          /* by the first pulse, which may come well after time 0 */
    uint64_t pulse_ns, pulse_cpu_ns;
    uint64_t late_ns; /* the sum of all gaps, however short */
    sbk_stall recent; /* the longest since the caller cleared it */
    /* Those after warm-up that are too long to be the noise of a busy machine. */
    uint64_t count, total_ns;
    sbk_stall longest;
} sbk_stalls;

/* `cpu_ns` is the CPU time of the process. */
void sbk_stalls_pulse(sbk_stalls *stalls, uint64_t now_ns, uint64_t cpu_ns);

#endif
