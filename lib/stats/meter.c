/*
 * Of the nodes that sampled a moment, the one of lowest rank speaks for it, so the order of the
 * inputs does not matter. A sample is divided in proportion to time only where nothing better is
 * known, as when the edge of a window falls inside it.
 */
#include "stats/meter.h"

#include "base/clock.h"
#include "base/memory.h"

#define MAX_PENDING 4096
#define MARKS (SBK_MAX_SAMPLES + 1)

typedef struct sbk_piece_of_time {
    uint64_t from_ns, to_ns, rank;
    sbk_amounts amounts;
} piece;

/* Takes off the part of the piece that lies before `time_ns`, which must lie after its start. */
static sbk_amounts cut(piece *whole, uint64_t time_ns)
{
    sbk_amounts part = whole->amounts;
    const double share =
        (double)(time_ns - whole->from_ns) / (double)(whole->to_ns - whole->from_ns);
    for (size_t i = 0; time_ns < whole->to_ns && i < SBK_HOST_COUNTERS; i++) {
        const double amount = (double)part.of[i] * share + 0.5;
        if (amount < (double)part.of[i])
            part.of[i] = (uint64_t)amount;
        whole->amounts.of[i] -= part.of[i];
    }
    whole->from_ns = time_ns;
    return part;
}

/*
 * Takes off what another node has spoken for. A node that ends does so in the midst of the others'
 * samples, which began at the last tick or second, so what it has counted since then is known.
 */
static void take_over(const sbk_host_meter *meter, piece *next)
{
    const uint64_t overlap_ns = meter->counted_ns - next->from_ns;
    const sbk_metered *counted =
        meter->since_tick.span_ns == overlap_ns ? &meter->since_tick : &meter->since_second;
    if (counted->span_ns != overlap_ns) {
        cut(next, meter->counted_ns);
        return;
    }
    for (size_t i = 0; i < SBK_HOST_COUNTERS; i++)
        next->amounts.of[i] -= SBK_MIN(next->amounts.of[i], counted->amounts.of[i]);
    next->from_ns = meter->counted_ns;
}

void sbk_meter_take(sbk_host_meter *meter, const sbk_host_frame *frame, const sbk_amounts *amounts,
                    uint64_t origin_ns)
{
    piece taken = {frame->time_ns - SBK_MIN(frame->time_ns, frame->span_ns), frame->time_ns,
                   frame->rank, *amounts};
    if (taken.to_ns <= SBK_MAX(origin_ns, taken.from_ns))
        return;
    if (taken.from_ns < origin_ns)
        cut(&taken, origin_ns);
    taken.from_ns -= origin_ns;
    taken.to_ns -= origin_ns;
    if (meter->count == MAX_PENDING)
        sbk_meter_advance(meter, UINT64_MAX, true);
    meter->pending = sbk_grow(meter->pending, &meter->capacity, meter->count + 1, sizeof taken);
    meter->pending[meter->count++] = taken;
}

/* Drops the pieces that others have spoken for, and returns the one that comes next, or NULL. */
static piece *next_piece(sbk_host_meter *meter)
{
    piece *best = NULL;
    uint64_t best_ns = UINT64_MAX;
    for (size_t i = 0; i < meter->count;) {
        piece *each = &meter->pending[i];
        if (each->to_ns <= meter->counted_ns) {
            *each = meter->pending[--meter->count];
            continue;
        }
        const uint64_t from_ns = SBK_MAX(each->from_ns, meter->counted_ns);
        if (!best || from_ns < best_ns || (from_ns == best_ns && each->rank < best->rank)) {
            best = each;
            best_ns = from_ns;
        }
        i++;
    }
    return best;
}

static void count(sbk_metered *sum, const sbk_metered *more)
{
    sum->span_ns += more->span_ns;
    sbk_amounts_add(&sum->amounts, &more->amounts);
}

static void count_since(sbk_metered *sum, const sbk_metered *more, bool at_edge)
{
    if (at_edge)
        *sum = (sbk_metered){0};
    else
        count(sum, more);
}

bool sbk_meter_advance(sbk_host_meter *meter, uint64_t time_ns, bool measured)
{
    for (piece *next; (next = next_piece(meter));) {
        if (SBK_MAX(next->from_ns, meter->counted_ns) >= time_ns)
            return true;
        if (next->from_ns < meter->counted_ns)
            take_over(meter, next);
        meter->counted_ns = SBK_MIN(next->to_ns, time_ns);
        sbk_metered part = {meter->counted_ns - next->from_ns};
        part.amounts = cut(next, meter->counted_ns);
        count(&meter->window, &part);
        count_since(&meter->since_tick, &part, meter->counted_ns % SBK_TICK_NS == 0);
        count_since(&meter->since_second, &part, meter->counted_ns % SBK_SECOND == 0);
        if (measured)
            count(&meter->total, &part);
    }
    return false;
}

void sbk_meter_mark(sbk_host_meter *meter, uint64_t edge)
{
    if (!meter->marks)
        meter->marks = sbk_alloc(MARKS, sizeof *meter->marks);
    meter->marks[edge % MARKS] = meter->total;
}

void sbk_meter_restart_at(sbk_host_meter *meter, uint64_t edge)
{
    const sbk_metered *before = &meter->marks[edge % MARKS];
    meter->total.span_ns -= before->span_ns;
    for (size_t i = 0; i < SBK_HOST_COUNTERS; i++)
        meter->total.amounts.of[i] -= before->amounts.of[i];
}

void sbk_meter_free(sbk_host_meter *meter)
{
    free(meter->pending);
    free(meter->marks);
}
