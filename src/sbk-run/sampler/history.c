/*
 * A part of the system held an operation if it accounts for half of its latency. The counters are
 * read ten times a second and say nothing of single operations, so they give only bounds on each
 * part's share, and where those leave it open nothing is blamed.
 *
 * The client held it if the process stood still, or waited for a CPU. The device held it if it had
 * requests in flight and completed none, or if its mean request took that long. The kernel is what
 * is left when neither of the two can have.
 */
#include "sbk-run/sampler/history.h"

#include "base/clock.h"
#include "base/memory.h"

/* The kernel counts CPU time in steps of this size. */
#define SHORTEST_TO_BLAME_NS (10 * SBK_MILLISECOND)
/* A thread may oversleep by less than this while the workers run. */
#define SHORTEST_STALL_NS (20 * SBK_MILLISECOND)

/* Sums over the intervals that an operation touches. */
typedef struct evidence {
    uint64_t covered_ns;        /* the part of the operation that the history holds */
    uint64_t stalled_ns;        /* within the operation */
    uint64_t least_queued_ns;   /* within it for certain */
    uint64_t throttled_ns;      /* near it */
    uint64_t most_client_ns;    /* all that may have kept the worker from a CPU */
    uint64_t stuck_ns, idle_ns; /* of the device, within the operation */
    uint64_t completed, device_ns;
    bool lacks_device;
} evidence;

void sbk_history_add(sbk_history *history, const sbk_interval *interval)
{
    history->ring[history->count++ % SBK_HISTORY_LENGTH] = *interval;
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount - SBK_MIN(amount, part);
}

static uint64_t overlap(uint64_t start_ns, uint64_t end_ns, uint64_t from_ns, uint64_t to_ns)
{
    return less(SBK_MIN(end_ns, to_ns), SBK_MAX(start_ns, from_ns));
}

static void weigh(evidence *sum, const sbk_interval *interval, uint64_t in_flight_before,
                  uint64_t start_ns, uint64_t end_ns)
{
    const uint64_t within_ns = overlap(interval->start_ns, interval->end_ns, start_ns, end_ns);
    const uint64_t outside_ns = interval->end_ns - interval->start_ns - within_ns;
    if (within_ns == 0)
        return;
    sum->covered_ns += within_ns;
    if (interval->stalled_ns >= SHORTEST_STALL_NS)
        sum->stalled_ns += overlap(less(interval->stall_end_ns, interval->stalled_ns),
                                   interval->stall_end_ns, start_ns, end_ns);
    sum->least_queued_ns += less(interval->least_queued_ns, outside_ns);
    sum->throttled_ns += interval->throttled_ns;
    sum->most_client_ns += SBK_MIN(within_ns, interval->stalled_ns + interval->throttled_ns +
                                                  interval->steal_ns + interval->most_queued_ns);
    sum->lacks_device |= !interval->has_device;
    sum->completed += interval->completed;
    sum->device_ns += interval->device_ns;
    if (interval->completed == 0 && in_flight_before > 0)
        sum->stuck_ns += within_ns;
    else if (interval->completed == 0 && interval->in_flight == 0)
        sum->idle_ns += within_ns;
}

/* The number of the latest interval that ended by this time, or of the oldest that is held. */
static uint64_t last_before(const sbk_history *history, uint64_t time_ns)
{
    uint64_t number = less(history->count, 1);
    while (number > less(history->count, SBK_HISTORY_LENGTH) &&
           history->ring[number % SBK_HISTORY_LENGTH].end_ns > time_ns)
        number--;
    return number;
}

sbk_holder sbk_history_blame(const sbk_history *history, uint64_t end_ns, uint64_t latency_ns,
                             bool in_kernel)
{
    if (latency_ns < SHORTEST_TO_BLAME_NS)
        return SBK_HELD_UNKNOWN;
    evidence sum = {0};
    uint64_t in_flight = 0;
    for (uint64_t i = last_before(history, less(end_ns, latency_ns)); i < history->count; i++) {
        const sbk_interval *interval = &history->ring[i % SBK_HISTORY_LENGTH];
        weigh(&sum, interval, in_flight, less(end_ns, latency_ns), end_ns);
        in_flight = interval->in_flight;
    }
    const uint64_t half_ns = latency_ns / 2;
    if (sum.stalled_ns >= half_ns || sum.least_queued_ns >= half_ns)
        return SBK_HELD_BY_CLIENT;
    if (sum.stuck_ns >= half_ns || (sum.completed > 0 && sum.device_ns / sum.completed >= half_ns))
        return SBK_HELD_BY_DEVICE;
    if (sum.throttled_ns >= half_ns && sum.most_client_ns >= half_ns)
        return SBK_HELD_BY_CLIENT;
    const uint64_t most_device_ns = SBK_MIN(sum.device_ns, sum.covered_ns - sum.idle_ns);
    const bool neither = less(sum.covered_ns, most_device_ns + sum.most_client_ns) >= half_ns;
    return in_kernel && !sum.lacks_device && neither ? SBK_HELD_BY_KERNEL : SBK_HELD_UNKNOWN;
}
