#include "base/clock.h"

#include <errno.h>

void sbk_sleep_ns(uint64_t ns)
{
    struct timespec left = sbk_timespec(ns);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void sbk_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

void sbk_cond_wait_ns(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t timeout_ns)
{
    const struct timespec deadline = sbk_timespec(sbk_monotonic_ns() + timeout_ns);
    pthread_cond_timedwait(cond, lock, &deadline);
}
