/* The system's clocks, in nanoseconds. */
#ifndef SBK_CLOCK_H
#define SBK_CLOCK_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

#define SBK_MICROSECOND UINT64_C(1000)
#define SBK_MILLISECOND UINT64_C(1000000)
#define SBK_SECOND UINT64_C(1000000000)

static inline uint64_t sbk_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SBK_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t sbk_monotonic_ns(void)
{
    return sbk_read_clock(CLOCK_MONOTONIC);
}

/* Since the Unix epoch. */
static inline uint64_t sbk_wall_ns(void)
{
    return sbk_read_clock(CLOCK_REALTIME);
}

static inline struct timespec sbk_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / SBK_SECOND),
                             .tv_nsec = (long)(ns % SBK_SECOND)};
}

static inline double sbk_seconds(uint64_t ns)
{
    return (double)ns / 1e9;
}

/* A timeout for poll(), rounded up. */
static inline int sbk_timeout_ms(uint64_t ns)
{
    const uint64_t ms = ns / SBK_MILLISECOND + (ns % SBK_MILLISECOND != 0);
    return ms > INT32_MAX ? INT32_MAX : (int)ms;
}

/* Sleeps the whole time, whatever signals arrive. */
void sbk_sleep_ns(uint64_t ns);

/* A condition variable whose timed waits ignore changes to the date. */
void sbk_cond_init(pthread_cond_t *cond);
void sbk_cond_wait_ns(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t timeout_ns);

#endif
