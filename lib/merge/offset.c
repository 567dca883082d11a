#include "merge/offset.h"

/* Ordinary quartz clocks part by less than one in this many. */
#define DRIFT_DIVISOR 10000

sbk_offset sbk_offset_sample(uint64_t sent_ns, uint64_t received_ns, uint64_t their_ns)
{
    const uint64_t half_trip_ns = (received_ns - sent_ns) / 2;
    return (sbk_offset){(int64_t)(their_ns - (sent_ns + half_trip_ns)), half_trip_ns + 1,
                        received_ns};
}

void sbk_offset_improve(sbk_offset *best, const sbk_offset *sample)
{
    const uint64_t drift_ns = (sample->taken_ns - best->taken_ns) / DRIFT_DIVISOR;
    if (best->error_ns == 0 || sample->error_ns <= best->error_ns + drift_ns)
        *best = *sample;
}

static uint64_t distance(int64_t a, int64_t b)
{
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

void sbk_offset_settle(sbk_offset *best)
{
    const uint64_t size_ns = distance(best->offset_ns, 0);
    if (size_ns <= best->error_ns) {
        best->error_ns += size_ns;
        best->offset_ns = 0;
    }
}

uint64_t sbk_offset_disagreement(const sbk_offset *a, const sbk_offset *b)
{
    const uint64_t apart_ns = distance(a->offset_ns, b->offset_ns);
    const uint64_t explained_ns = a->error_ns + b->error_ns;
    return apart_ns > explained_ns ? apart_ns - explained_ns : 0;
}
