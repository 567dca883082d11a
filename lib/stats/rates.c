#include "stats/rates.h"

#include "base/memory.h"

/* Below these, a rate under full load is noise, or no news. */
#define SHORTEST_FULL_LOAD_NS (50 * SBK_MILLISECOND)
#define NOTABLE_DIFFERENCE 0.02
/* For extent_of: every node counts, whether it is paced or not. */
#define ANY_LOAD SBK_LOADS

static uint64_t since(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static sbk_extent bounds_of(const sbk_loads *loads, const sbk_period *period)
{
    const uint64_t from_ns = loads->books->origin_ns + period->start_ns;
    return (sbk_extent){from_ns, from_ns + period->span_ns};
}

/*
 * When a node's work in one direction ended, with its closing flush; 0 if it has done none. Under a
 * declared mix both go on for as long as either does, however rare the operations of one are.
 */
static uint64_t last_work_ns(const sbk_loads *loads, uint32_t node, size_t direction)
{
    const uint64_t flushed_ns = direction == SBK_ROLE_WRITE ? loads->nodes[node].flushed_ns : 0;
    const sbk_node *booked = &loads->books->nodes[node];
    const bool is_mix = booked->run.loads[0].kind == SBK_LOAD_MIX && !booked->run.adapted;
    const uint64_t last_ns =
        is_mix ? SBK_MAX(booked->last_ns[SBK_ROLE_WRITE], booked->last_ns[SBK_ROLE_READ])
               : booked->last_ns[direction];
    return SBK_MAX(last_ns, flushed_ns > booked->run.warmup_ns ? flushed_ns : 0);
}

/* When all of a node's work ended, or UINT64_MAX while there may be more. */
static uint64_t finish_ns(const sbk_loads *loads, uint32_t node)
{
    const sbk_node_state *state = &loads->nodes[node];
    const uint64_t last_ns = SBK_MAX(last_work_ns(loads, node, SBK_ROLE_WRITE),
                                     last_work_ns(loads, node, SBK_ROLE_READ));
    return sbk_node_state_is_over(state) ? SBK_MAX(last_ns, state->drain.time_ns) : UINT64_MAX;
}

/*
 * The part of a period in which some of these nodes were measured; with a load, only those that
 * pace it. A total ends with its last operation. A window or a steady stretch goes on for as long
 * as the nodes do, so that a stall shows in it.
 */
static sbk_extent extent_of(const sbk_loads *loads, const sbk_period *period,
                            const sbk_members *members, size_t direction, size_t load)
{
    const sbk_extent bounds = bounds_of(loads, period);
    const bool ends_with_work = period->is_total && period->kind != SBK_SPAN_STEADY;
    sbk_extent found = {UINT64_MAX, 0};
    for (size_t i = 0; i < members->count; i++) {
        const uint32_t node = members->nodes[i];
        const sbk_run_frame *run = &loads->books->nodes[node].run;
        if (load != ANY_LOAD && !sbk_load_is_paced(&run->loads[load]))
            continue;
        const uint64_t to_ns =
            ends_with_work ? last_work_ns(loads, node, direction) : finish_ns(loads, node);
        if (!ends_with_work && (to_ns <= bounds.from_ns || run->warmup_ns >= bounds.to_ns))
            continue;
        found = (sbk_extent){SBK_MIN(found.from_ns, run->warmup_ns), SBK_MAX(found.to_ns, to_ns)};
        if (found.from_ns <= bounds.from_ns && found.to_ns >= bounds.to_ns)
            break;
    }
    /* Nodes that completed nothing still took time, over which their timeouts are spread. */
    if (found.to_ns == 0)
        found.to_ns = bounds.to_ns;
    found.from_ns = SBK_MIN(SBK_MAX(found.from_ns, bounds.from_ns), bounds.to_ns);
    found.to_ns = SBK_MAX(SBK_MIN(found.to_ns, bounds.to_ns), found.from_ns);
    return found;
}

static uint64_t length_of(sbk_extent extent)
{
    return extent.to_ns - extent.from_ns;
}

/*
 * The offers of the nodes that were at work at a moment. One that was within a tick of its end is
 * left out, unless it had only just begun.
 */
static void add_offers_at(const sbk_loads *loads, sbk_cohort *cohort, uint64_t time_ns,
                          uint64_t margin_ns)
{
    for (size_t i = 0; i < SBK_LOADS; i++) {
        double rate = 0, bytes = 0;
        for (size_t k = 0; k < cohort->members.count; k++) {
            const uint32_t node = cohort->members.nodes[k];
            const sbk_run_frame *run = &loads->books->nodes[node].run;
            if (!sbk_load_is_paced(&run->loads[i]) || run->warmup_ns > time_ns ||
                (run->warmup_ns < time_ns && finish_ns(loads, node) < time_ns + margin_ns))
                continue;
            rate += run->loads[i].offered_rate;
            bytes += run->loads[i].offered_bytes;
        }
        cohort->shown.loads[i].offered_rate = SBK_MAX(cohort->shown.loads[i].offered_rate, rate);
        cohort->shown.loads[i].offered_bytes = SBK_MAX(cohort->shown.loads[i].offered_bytes, bytes);
    }
}

static bool has_offers(const sbk_load *sides)
{
    return sides[0].offered_rate + sides[0].offered_bytes + sides[1].offered_rate +
               sides[1].offered_bytes >
           0;
}

/* The most that nodes offered together. That can rise only when one of them begins. */
static void set_offers(const sbk_loads *loads, const sbk_period *period, sbk_cohort *cohort)
{
    const sbk_extent bounds = bounds_of(loads, period);
    uint64_t tried_ns = bounds.from_ns;
    add_offers_at(loads, cohort, bounds.from_ns, SBK_TICK_NS);
    for (size_t i = 0; i < cohort->members.count; i++) {
        const uint64_t from_ns = loads->books->nodes[cohort->members.nodes[i]].run.warmup_ns;
        if (from_ns > bounds.from_ns && from_ns < bounds.to_ns && from_ns != tried_ns)
            add_offers_at(loads, cohort, tried_ns = from_ns, SBK_TICK_NS);
    }
    if (!has_offers(cohort->shown.loads))
        add_offers_at(loads, cohort, bounds.from_ns, 0);
}

static void set_achieved(const sbk_loads *loads, const sbk_period *period, sbk_cohort *cohort)
{
    for (size_t i = 0; i < SBK_LOADS; i++) {
        for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
            const sbk_totals *done = &cohort->work.scheduled[i][d];
            if (done->operations == 0)
                continue;
            const uint64_t own_ns = length_of(extent_of(loads, period, &cohort->members, d, i));
            const uint64_t span_ns = own_ns ? own_ns : period->span_ns;
            cohort->shown.loads[i].achieved_rate += sbk_per_second((double)done->records, span_ns);
            cohort->shown.loads[i].achieved_bytes += sbk_per_second((double)done->bytes, span_ns);
        }
    }
}

/* Sets the rate under full load, where it differs from that up to the last completion. */
static void set_full_load(const sbk_loads *loads, sbk_cohort *cohort, size_t direction)
{
    double rate = 0, bytes = 0;
    sbk_extent all_full = {0, UINT64_MAX}, worked = {UINT64_MAX, 0};
    for (size_t i = 0; i < cohort->members.count; i++) {
        const sbk_node_state *node = &loads->nodes[cohort->members.nodes[i]];
        const sbk_node *booked = &loads->books->nodes[cohort->members.nodes[i]];
        const sbk_phase_frame *from = &node->full_load, *to = &node->drain;
        const uint64_t span_ns = since(to->time_ns, from->time_ns);
        all_full = (sbk_extent){SBK_MAX(all_full.from_ns, from->time_ns),
                                SBK_MIN(all_full.to_ns, to->time_ns)};
        worked = (sbk_extent){SBK_MIN(worked.from_ns, booked->run.warmup_ns),
                              SBK_MAX(worked.to_ns, booked->last_ns[direction])};
        /* Rates add up only if there was a time at which every node was under full load. */
        if (!node->reached_full_load ||
            since(all_full.to_ns, all_full.from_ns) < SHORTEST_FULL_LOAD_NS)
            return;
        rate += sbk_per_second((double)since(to->records[direction], from->records[direction]),
                               span_ns);
        bytes +=
            sbk_per_second((double)since(to->bytes[direction], from->bytes[direction]), span_ns);
    }
    const double overall = sbk_per_second((double)cohort->work.records[direction],
                                          since(worked.to_ns, worked.from_ns));
    const double difference = rate > overall ? rate - overall : overall - rate;
    const uint64_t workers =
        cohort->shown.loads[0].gauges.max_workers + cohort->shown.loads[1].gauges.max_workers;
    if (workers > 1 && difference > overall * NOTABLE_DIFFERENCE) {
        cohort->shown.loads[direction].full_load_rate = rate;
        cohort->shown.loads[direction].full_load_bytes = bytes;
    }
}

static void describe_cohort(const sbk_loads *loads, const sbk_period *period, sbk_cohort *cohort)
{
    cohort->work.counted = true;
    sbk_cohort_settle(cohort, period->is_total);
    set_offers(loads, period, cohort);
    set_achieved(loads, period, cohort);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        cohort->shown.loads[d].span_ns =
            length_of(extent_of(loads, period, &cohort->members, d, ANY_LOAD));
        if (period->is_total && period->kind == SBK_SPAN_WHOLE)
            set_full_load(loads, cohort, d);
    }
}

static void set_span(const sbk_loads *loads, const sbk_period *period, sbk_row *row)
{
    sbk_extent extent =
        extent_of(loads, period, &row->members, sbk_direction_of(row->role), ANY_LOAD);
    const bool is_empty = sbk_row_attempts(row) + row->overdue == 0;
    row->absent = !period->is_total && length_of(extent) == 0 && is_empty && period->span_ns > 0;
    /* Operations that came too late for their own window count over all of this one. */
    if (length_of(extent) == 0 && !is_empty)
        extent = bounds_of(loads, period);
    row->start_ns = extent.from_ns - loads->books->origin_ns;
    row->span_ns = length_of(extent);
}

static bool only_waits(const sbk_loads *loads, const sbk_row *row)
{
    for (size_t i = 0; i < row->members.count; i++) {
        const sbk_run_frame *run = &loads->books->nodes[row->members.nodes[i]].run;
        if (row->role != SBK_ROLE_READ || run->loads[SBK_ROLE_READ].kind != SBK_LOAD_FOLLOWERS)
            return false;
    }
    return true;
}

void sbk_rates_describe_rows(const sbk_loads *loads, const sbk_period *period, const sbk_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        if (!rows->items[i]->cohort->work.counted)
            sbk_cohort_count_row(rows->items[i]->cohort, rows->items[i]);
    for (size_t i = 0; i < rows->count; i++) {
        sbk_row *row = rows->items[i];
        if (!row->cohort->work.counted)
            describe_cohort(loads, period, row->cohort);
        set_span(loads, period, row);
        row->waits = only_waits(loads, row);
        sbk_cohort_describe_row(row->cohort, row);
    }
}

void sbk_rates_describe_period(sbk_loads *loads, sbk_period *period)
{
    if (loads->all.members.count == 0)
        return;
    for (size_t i = 0; i < period->by_op.count; i++)
        sbk_cohort_count_row(&loads->all, period->by_op.items[i]);
    describe_cohort(loads, period, &loads->all);
    memcpy(period->load, loads->all.shown.loads, sizeof period->load);
    sbk_rates_describe_rows(loads, period, &period->by_op);
}
