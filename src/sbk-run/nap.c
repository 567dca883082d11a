#include "nap.h"

#include <sched.h>
#ifdef SBK_LINUX
#include <sys/prctl.h>
#endif

#include "base/memory.h"
#include "timer.h"

#define FIRST_MARGIN_NS (150 * SBK_MICROSECOND)
#define LEAST_MARGIN_NS (5 * SBK_MICROSECOND)
#define MOST_MARGIN_NS (400 * SBK_MICROSECOND)
/* A long sleep ends later than a short one, and the two clocks drift apart meanwhile. */
#define LONG_SLEEP_NS (4 * SBK_MILLISECOND)
#define LONGEST_SLEEP_NS SBK_SECOND

void sbk_nap_start(sbk_nap *nap, bool crowded)
{
    pthread_mutex_init(&nap->lock, NULL);
    sbk_cond_init(&nap->bell);
    nap->margin_ns = FIRST_MARGIN_NS;
    nap->crowded = crowded;
}

void sbk_nap_sharpen(void)
{
#ifdef SBK_LINUX
    prctl(PR_SET_TIMERSLACK, 1UL);
#endif
}

void sbk_nap_wake(sbk_nap *nap)
{
    if (atomic_exchange(&nap->rung, true))
        return;
    /* Passing through the lock ensures that a sleeper who missed the flag is already waiting. */
    pthread_mutex_lock(&nap->lock);
    pthread_mutex_unlock(&nap->lock);
    pthread_cond_signal(&nap->bell);
}

static bool sleep_unless_woken(sbk_nap *nap, uint64_t duration_ns)
{
    pthread_mutex_lock(&nap->lock);
    if (!atomic_load(&nap->rung))
        sbk_cond_wait_ns(&nap->bell, &nap->lock, SBK_MIN(duration_ns, LONGEST_SLEEP_NS));
    pthread_mutex_unlock(&nap->lock);
    return !atomic_exchange(&nap->rung, false);
}

void sbk_nap_for(sbk_nap *nap, uint64_t duration_ns)
{
    sleep_unless_woken(nap, duration_ns);
}

/* Rising faster than it falls, the margin settles where four sleeps in five end in time. */
static void adapt_margin(sbk_nap *nap, bool late)
{
    const uint64_t margin = nap->margin_ns;
    nap->margin_ns = late ? SBK_MIN(margin + margin / 8, MOST_MARGIN_NS)
                          : SBK_MAX(margin - margin / 32, LEAST_MARGIN_NS);
}

void sbk_nap_until(sbk_nap *nap, uint64_t time_ns)
{
    uint64_t now = sbk_now();
    while (now + LONG_SLEEP_NS < time_ns) {
        if (!sleep_unless_woken(nap, time_ns - now - LONG_SLEEP_NS / 4))
            return;
        now = sbk_now();
    }
    if (now + nap->margin_ns < time_ns) {
        if (!sleep_unless_woken(nap, time_ns - now - nap->margin_ns))
            return;
        now = sbk_now();
        adapt_margin(nap, now > time_ns);
    } else if (now + LEAST_MARGIN_NS < time_ns) {
        adapt_margin(nap,
                     false); /* or a margin wider than the interval would never be tried again */
    }
    for (; now < time_ns; now = sbk_now())
        if (nap->crowded)
            sched_yield();
}
