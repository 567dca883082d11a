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
} sbk_nap;

/* Whether there are more workers than CPUs. */
bool sbk_nap_is_crowded(void);
/* How late a sleep tends to end; that much is spent watching the clock. */
uint64_t sbk_nap_margin(void);
/* Before any worker starts. The gap is between the wakes of all together; 0 if unpaced. */
void sbk_nap_expect(uint32_t sleepers, double gap_ns);
void sbk_nap_start(sbk_nap *nap);
/* Makes the calling thread's sleeps as exact as the system can. */
void sbk_nap_sharpen(void);
/* Ends the present wait, or else the next. */
void sbk_nap_wake(sbk_nap *nap);

/* Both return early when woken. */
void sbk_nap_for(sbk_nap *nap, uint64_t duration_ns);
void sbk_nap_until(sbk_nap *nap, uint64_t time_ns);

#endif
