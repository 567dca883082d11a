#include "workload/schedule.h"

#include <math.h>

#include "base/random.h"

#define FAR_FUTURE_NS 0x1p61
#define EARLY_NS 2e6

static double mean_cost(const sbk_pace *pace)
{
    return pace->by_bytes ? pace->mean_size : 1;
}

static double exponential(uint64_t *random)
{
    return -log1p(-sbk_random_fraction(random));
}

static void add_units(sbk_schedule *schedule, double units)
{
    schedule->units += units;
    const double ns = schedule->units * schedule->ns_per_unit + 0.5;
    schedule->due_ns = schedule->origin_ns + (uint64_t)(ns < 0               ? 0
                                                        : ns < FAR_FUTURE_NS ? ns
                                                                             : FAR_FUTURE_NS);
}

void sbk_schedule_start(sbk_schedule *schedule, const sbk_pace *pace, uint64_t origin_ns,
                        uint64_t worker, uint64_t workers, uint64_t seed)
{
    *schedule = (sbk_schedule){.pace = *pace, .origin_ns = origin_ns, .random = seed};
    schedule->ns_per_unit = 1e9 * (double)workers / pace->per_second;
    schedule->interval_ns = sbk_pace_interval_ns(pace, (double)workers);
    /*
     * Staggered, so that together the workers keep the beat of a single one. An operation is due
     * just before the end of its beat: n of them then take n beats, however few they are.
     */
    const double beat = 1 - fmin(0.5, EARLY_NS * (double)workers / schedule->interval_ns);
    const double lead =
        pace->poisson ? exponential(&schedule->random) : ((double)worker + beat) / (double)workers;
    add_units(schedule, lead * mean_cost(pace));
}

void sbk_schedule_advance(sbk_schedule *schedule, uint64_t size)
{
    const double cost = schedule->pace.by_bytes ? (double)size : 1;
    add_units(schedule, schedule->pace.poisson ? cost * exponential(&schedule->random) : cost);
}

void sbk_schedule_correct(sbk_schedule *schedule, uint64_t size, uint64_t moved)
{
    /* An operation that moves nothing keeps its charge, or it would not be paced at all. */
    if (schedule->pace.by_bytes && moved > 0 && moved != size)
        add_units(schedule, (double)moved - (double)size);
}

double sbk_pace_interval_ns(const sbk_pace *pace, double workers)
{
    return mean_cost(pace) * 1e9 * workers / pace->per_second;
}

uint64_t sbk_schedule_count_due(double interval_ns, uint64_t due_ns, uint64_t until_ns)
{
    if (due_ns >= until_ns)
        return 0;
    const double count = ceil(((double)(until_ns - due_ns) - 0.5) / interval_ns);
    return (uint64_t)fmin(count, 0x1p62);
}
