#include "waits.h"

#include "base/clock.h"
#include "base/memory.h"

void agg_waits_clear(agg_waits *waits)
{
    waits->count = 0;
    waits->due_ns = UINT64_MAX;
}

agg_slot agg_wait_for(agg_waits *waits, int fd, int events)
{
    if (fd < 0 || events == 0)
        return 0;
    waits->fds = sbk_grow(waits->fds, &waits->capacity, waits->count + 1, sizeof *waits->fds);
    waits->fds[waits->count++] = (struct pollfd){.fd = fd, .events = (short)events};
    return waits->count;
}

void agg_wait_until(agg_waits *waits, uint64_t due_ns)
{
    waits->due_ns = SBK_MIN(waits->due_ns, due_ns);
}

void agg_waits_sleep(agg_waits *waits)
{
    const uint64_t now_ns = sbk_monotonic_ns();
    poll(waits->fds, (nfds_t)waits->count,
         sbk_timeout_ms(waits->due_ns - SBK_MIN(waits->due_ns, now_ns)));
}

int agg_waits_result(const agg_waits *waits, agg_slot slot)
{
    return slot ? waits->fds[slot - 1].revents : 0;
}

void agg_waits_free(agg_waits *waits)
{
    free(waits->fds);
}
