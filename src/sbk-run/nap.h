/* How a worker waits: punctually, without holding a core, and open to being woken. */
#ifndef SBK_NAP_H
#define SBK_NAP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct sbk_nap {
    pthread_mutex_t lock;
    pthread_cond_t bell;
    _Atomic bool rung;
    uint64_t margin_ns; /* how late a sleep tends to end; that much is spent watching the clock */
    bool crowded;       /* more workers than CPUs */
} sbk_nap;

void sbk_nap_start(sbk_nap *nap, bool crowded);
/* Makes the calling thread's sleeps as exact as the system can. */
void sbk_nap_sharpen(void);
/* Ends the present wait, or else the next. */
void sbk_nap_wake(sbk_nap *nap);

/* Both return early when woken. */
void sbk_nap_for(sbk_nap *nap, uint64_t duration_ns);
void sbk_nap_until(sbk_nap *nap, uint64_t time_ns);

#endif
