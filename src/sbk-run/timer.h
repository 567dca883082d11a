/* The measurement clock: nanoseconds from an arbitrary origin, as cheaply as can be trusted. */
#ifndef SBK_TIMER_H
#define SBK_TIMER_H

#include <stdbool.h>

#include <sbk/error.h>

#include "base/clock.h"
#include "base/random.h"

#if defined(__x86_64__) && defined(SBK_LINUX)
#define SBK_TIMER_TSC 1
#include <x86intrin.h>
#endif

/* Constant once started. Copied into hot loops, so that the driver's calls do not force reloads. */
typedef struct sbk_timer {
    uint64_t scale; /* nanoseconds per count, times 2^64; 0 for CLOCK_MONOTONIC */
} sbk_timer;

extern sbk_timer sbk_the_timer;

/* The reading before an operation. If the CPU takes it early, latency is not understated. */
static inline uint64_t sbk_timer_before(sbk_timer timer)
{
#ifdef SBK_TIMER_TSC
    if (timer.scale)
        return sbk_multiply_high(__rdtsc(), timer.scale);
#endif
    (void)timer;
    return sbk_monotonic_ns();
}

/* The reading after one: the fence keeps it from overtaking the work being timed. */
static inline uint64_t sbk_timer_after(sbk_timer timer)
{
#ifdef SBK_TIMER_TSC
    if (timer.scale)
        _mm_lfence();
#endif
    return sbk_timer_before(timer);
}

static inline uint64_t sbk_now(void)
{
    return sbk_timer_after(sbk_the_timer);
}

/* `choice` is the -clock option. */
int sbk_timer_start(int choice, sbk_error *error);
const char *sbk_timer_name(void);
/* What the two readings around an operation take together. */
double sbk_timer_cost_ns(void);
/* CLOCK_MONOTONIC minus this clock, at present. It creeps by a few parts per million. */
int64_t sbk_timer_offset(void);

#endif
