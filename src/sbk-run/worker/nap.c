#include "sbk-run/worker/nap.h"

#include <math.h>
#include <sched.h>
#ifdef SBK_LINUX
#include <sys/prctl.h>
#endif

#include "base/memory.h"
#include "sbk-run/cpus.h"
#include "sbk-run/timer.h"

#define FIRST_MARGIN_NS (150 * SBK_MICROSECOND)
#define LEAST_MARGIN_NS (5 * SBK_MICROSECOND)
#define CROWDED_MARGIN_NS (20 * SBK_MICROSECOND)
#define MOST_MARGIN_NS (400 * SBK_MICROSECOND)
/* A long sleep ends later than a short one, and the two clocks drift apart meanwhile. */
#define LONG_SLEEP_NS (4 * SBK_MILLISECOND)
#define LONGEST_SLEEP_NS SBK_SECOND

/* Learnt by all workers together, since one that seldom sleeps would never find it by itself. */
static _Atomic uint32_t margin_ns = FIRST_MARGIN_NS;
static uint64_t most_margin_ns = MOST_MARGIN_NS;
static bool crowded;

bool sbk_nap_is_crowded(void)
{
    return crowded;
}

uint64_t sbk_nap_margin(void)
{
    return atomic_load_explicit(&margin_ns, memory_order_relaxed);
}

static void make_room_for(uint32_t sleepers)
{
#ifdef SBK_LINUX
    /* From Linux 6.17 the table of waiters is sized by the CPUs. Older headers lack these. */
    enum {
        FUTEX_HASH = 78,
        SET_SLOTS = 1,
        FEW = 256
    };
    unsigned long slots = FEW;
    while (slots < sleepers)
        slots *= 2;
    if (sleepers >= FEW)
        prctl(FUTEX_HASH, (unsigned long)SET_SLOTS, slots, 0UL, 0UL);
#endif
    (void)sleepers;
}

void sbk_nap_expect(uint32_t sleepers, double gap_ns)
{
    make_room_for(sleepers);
    crowded = sleepers > sbk_cpus_available();
    if (!crowded || gap_ns <= 0)
        return;
    /* Workers that watch the clock at once make one another late, which would widen the margin. */
    most_margin_ns = (uint64_t)fmin(fmax(gap_ns / 2, CROWDED_MARGIN_NS), MOST_MARGIN_NS);
    margin_ns = (uint32_t)SBK_MIN(FIRST_MARGIN_NS, most_margin_ns);
}

void sbk_nap_start(sbk_nap *nap)
{
    pthread_mutex_init(&nap->lock, NULL);
    sbk_cond_init(&nap->bell);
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
static void adapt_margin(bool late)
{
    const uint64_t margin = sbk_nap_margin();
    const uint64_t next = late ? SBK_MIN(margin + margin / 8, most_margin_ns)
                               : SBK_MAX(margin - margin / 32, LEAST_MARGIN_NS);
    if (next != margin)
        atomic_store_explicit(&margin_ns, (uint32_t)next, memory_order_relaxed);
}

void sbk_nap_until(sbk_nap *nap, uint64_t time_ns)
{
    uint64_t now = sbk_now();
    while (now + LONG_SLEEP_NS < time_ns) {
        if (!sleep_unless_woken(nap, time_ns - now - LONG_SLEEP_NS / 4))
            return;
        now = sbk_now();
    }
    const uint64_t margin = sbk_nap_margin();
    if (now + margin < time_ns) {
        if (!sleep_unless_woken(nap, time_ns - now - margin))
            return;
        now = sbk_now();
        adapt_margin(now > time_ns);
    } else if (now + LEAST_MARGIN_NS < time_ns) {
        adapt_margin(false); /* or a margin wider than the interval would never be tried again */
    }
    for (; now < time_ns; now = sbk_now())
        if (crowded)
            sched_yield();
}
