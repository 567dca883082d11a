#include "stats/loads.h"

#include <math.h>

#include "base/memory.h"

/* Below these, a rate under full load is noise, or no news. */
#define SHORTEST_FULL_LOAD_NS (50 * SBK_MILLISECOND)
#define NOTABLE_DIFFERENCE 0.02
/* Past this many, a stream without ticks of its own has its nodes' taken in as they are. */
#define MAX_HELD_TICKS 8192

typedef struct sbk_held_tick {
    uint32_t node;
    sbk_tick_frame tick;
} held_tick;

typedef struct sbk_node_load {
    bool started, ramping, reached_full_load, drained, ended;
    sbk_offer offers[SBK_DIRECTIONS];
    sbk_tick_frame tick;
    sbk_phase_frame full_load, drain;
} node_load;

static bool has_ramp(const sbk_pairs *options, const char *name)
{
    const char *value = sbk_pairs_get(options, name);
    uint64_t ns;
    return value && sbk_parse_duration(value, SBK_SECOND, &ns) && ns > 0;
}

static void add_offers(sbk_loads *loads, const node_load *node)
{
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        sbk_offer *sum = &loads->offers[d], *peak = &loads->peak_offers[d];
        sum->rate += node->offers[d].rate;
        sum->bytes += node->offers[d].bytes;
        *peak = (sbk_offer){fmax(peak->rate, sum->rate), fmax(peak->bytes, sum->bytes)};
    }
}

/* Not done at a node's End, which comes before its last window is reported. */
static void drop_ended_offers(sbk_loads *loads)
{
    memset(loads->offers, 0, sizeof loads->offers);
    for (size_t i = 0; i < loads->capacity; i++)
        if (!loads->nodes[i].ended)
            add_offers(loads, &loads->nodes[i]);
    loads->holds_ended_offers = false;
}

static void take_run(sbk_loads *loads, node_load *node, const sbk_run_frame *run)
{
    if (loads->holds_ended_offers)
        drop_ended_offers(loads);
    node->started = true;
    loads->running++;
    loads->draining += node->drained;
    node->ramping = has_ramp(&run->options, "wsec") || has_ramp(&run->options, "rsec");
    loads->ramping += node->ramping;
    for (size_t d = 0; d < SBK_DIRECTIONS; d++)
        node->offers[d] = (sbk_offer){run->loads[d].offered_rate, run->loads[d].offered_bytes};
    add_offers(loads, node);
    uint64_t *largest = loads->clock_errors_ns;
    largest[1] = SBK_MAX(largest[1], SBK_MIN(largest[0], run->clock_error_ns));
    largest[0] = SBK_MAX(largest[0], run->clock_error_ns);
}

static void replace_gauges(sbk_gauges *sum, const sbk_gauges *old, const sbk_gauges *fresh)
{
    sum->workers += fresh->workers - old->workers;
    sum->max_workers += fresh->max_workers - old->max_workers;
    sum->issued += fresh->issued - old->issued;
    sum->issued_bytes += fresh->issued_bytes - old->issued_bytes;
    sum->pending += fresh->pending - old->pending;
    sum->pending_bytes += fresh->pending_bytes - old->pending_bytes;
    sum->timeouts += fresh->timeouts - old->timeouts;
    sum->backlog += fresh->backlog - old->backlog;
}

static void take_node_tick(sbk_loads *loads, node_load *node, const sbk_tick_frame *tick)
{
    for (size_t d = 0; d < SBK_DIRECTIONS; d++)
        replace_gauges(&loads->now.gauges[d], &node->tick.gauges[d], &tick->gauges[d]);
    loads->now.cpu_ns += tick->cpu_ns - node->tick.cpu_ns;
    node->tick = *tick;
}

void sbk_loads_reach(sbk_loads *loads, uint64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < loads->held_count; i++) {
        const held_tick *held = &loads->held[i];
        if (held->tick.time_ns <= time_ns)
            take_node_tick(loads, &loads->nodes[held->node], &held->tick);
        else
            loads->held[kept++] = *held;
    }
    loads->held_count = kept;
}

/* A node may be ahead of the others, and its later requests belong to later windows. */
static void hold_node_tick(sbk_loads *loads, uint32_t node, const sbk_tick_frame *tick)
{
    if (loads->held_count == MAX_HELD_TICKS)
        sbk_loads_reach(loads, UINT64_MAX);
    loads->held =
        sbk_grow(loads->held, &loads->held_capacity, loads->held_count + 1, sizeof(held_tick));
    loads->held[loads->held_count++] = (held_tick){node, *tick};
}

static void take_stream_tick(sbk_loads *loads, const sbk_tick_frame *tick, uint64_t origin_ns)
{
    /* Ticks are never exactly on time: the one nearest to a moment is taken for it. */
    sbk_loads_reach(loads, tick->time_ns + SBK_TICK_NS / 2);
    if (origin_ns > 0 && tick->time_ns < origin_ns + SBK_TICK_NS / 2)
        for (sbk_lap lap = 0; lap < SBK_LAPS; lap++)
            loads->at_start[lap] = loads->now;
    loads->now.connections = tick->connections;
    loads->now.max_connections = SBK_MAX(loads->now.max_connections, tick->max_connections);
    for (size_t d = 0; d < SBK_DIRECTIONS && tick->time_ns >= origin_ns; d++) {
        const uint64_t backlog = loads->now.gauges[d].backlog;
        if (loads->now.gauges[d].workers > 0)
            loads->last_workers[d] = loads->now.gauges[d].workers;
        for (sbk_lap lap = 0; lap < SBK_LAPS; lap++)
            loads->max_backlog[lap][d] = SBK_MAX(loads->max_backlog[lap][d], backlog);
    }
}

static uint64_t since(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static void take_phase(sbk_loads *loads, node_load *node, const sbk_phase_frame *phase,
                       uint64_t origin_ns)
{
    if (phase->phase == SBK_PHASE_FULL_LOAD) {
        loads->ramping -= node->ramping;
        node->ramping = false;
        node->reached_full_load = true;
        node->full_load = *phase;
    } else if (phase->phase == SBK_PHASE_DRAIN && !node->drained) {
        node->drained = true;
        loads->draining += node->started;
        node->drain = *phase;
        if (loads->drain_ns == 0)
            loads->drain_ns = since(phase->time_ns, origin_ns);
    }
}

static void take_end(sbk_loads *loads, node_load *node)
{
    node->ended = loads->holds_ended_offers = true;
    loads->running -= node->started;
    loads->draining -= node->started && node->drained;
}

void sbk_loads_take(sbk_loads *loads, const sbk_message *message, uint64_t origin_ns)
{
    loads->nodes = sbk_grow(loads->nodes, &loads->capacity, message->node + 1, sizeof(node_load));
    node_load *node = &loads->nodes[message->node];
    if (message->type == SBK_FRAME_RUN)
        take_run(loads, node, &message->run);
    else if (message->type == SBK_FRAME_PHASE)
        take_phase(loads, node, &message->phase, origin_ns);
    else if (message->type == SBK_FRAME_TICK && message->node == SBK_WHOLE_STREAM)
        take_stream_tick(loads, &message->tick, origin_ns);
    else if (message->type == SBK_FRAME_TICK)
        hold_node_tick(loads, message->node, &message->tick);
    else if (message->type == SBK_FRAME_END)
        take_end(loads, node);
}

bool sbk_loads_winding_up(const sbk_loads *loads)
{
    const sbk_gauges *writes = &loads->now.gauges[SBK_ROLE_WRITE];
    const sbk_gauges *reads = &loads->now.gauges[SBK_ROLE_READ];
    return loads->running > 0 && loads->draining == loads->running &&
           writes->max_workers + reads->max_workers > 0 &&
           writes->workers + reads->workers + writes->pending + reads->pending == 0;
}

static bool has_completions(const sbk_period *period, size_t direction)
{
    for (size_t i = 0; i < period->by_op.count; i++) {
        const sbk_row *row = period->by_op.items[i];
        if (row->role == direction && row->done.totals.operations + row->errors + row->misses > 0)
            return true;
    }
    return false;
}

void sbk_loads_describe(sbk_loads *loads, sbk_period *period, sbk_lap lap)
{
    const sbk_tick_frame *before = &loads->at_start[lap];
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        const sbk_gauges *now = &loads->now.gauges[d];
        const sbk_offer *offer = period->is_total ? &loads->peak_offers[d] : &loads->offers[d];
        sbk_load *load = &period->load[d];
        *load = (sbk_load){.gauges = *now,
                           .issued_ever = now->issued,
                           .issued_bytes_ever = now->issued_bytes,
                           .offered_rate = offer->rate,
                           .offered_bytes = offer->bytes,
                           .max_backlog = loads->max_backlog[lap][d]};
        load->gauges.issued = since(now->issued, before->gauges[d].issued);
        load->gauges.issued_bytes = since(now->issued_bytes, before->gauges[d].issued_bytes);
        load->gauges.timeouts = since(now->timeouts, before->gauges[d].timeouts);
        /* The last window is reported after its workers have left; after a late tick, several. */
        const bool worked =
            load->gauges.issued > 0 || before->gauges[d].pending > 0 || has_completions(period, d);
        if (!period->is_total && worked && now->workers == 0)
            load->gauges.workers =
                loads->last_workers[d] ? loads->last_workers[d] : now->max_workers;
        loads->max_backlog[lap][d] = 0;
    }
    period->connections = loads->now.connections;
    period->max_connections = loads->now.max_connections;
    period->cpu_ns = since(loads->now.cpu_ns, before->cpu_ns);
    loads->at_start[lap] = loads->now;
}

void sbk_loads_add_full_load(const sbk_loads *loads, sbk_period *total, size_t direction,
                             uint64_t last_ns)
{
    double rate = 0, bytes = 0, records = 0;
    uint64_t all_from_ns = 0, all_to_ns = UINT64_MAX;
    for (size_t i = 0; i < loads->capacity; i++) {
        const node_load *node = &loads->nodes[i];
        if (!node->started)
            continue;
        const sbk_phase_frame *from = &node->full_load, *to = &node->drain;
        const uint64_t span_ns = since(to->time_ns, from->time_ns);
        all_from_ns = SBK_MAX(all_from_ns, from->time_ns);
        all_to_ns = SBK_MIN(all_to_ns, to->time_ns);
        /* Rates add up only if there was a time at which every node was under full load. */
        if (!node->reached_full_load || since(all_to_ns, all_from_ns) < SHORTEST_FULL_LOAD_NS)
            return;
        rate += sbk_per_second((double)since(to->records[direction], from->records[direction]),
                               span_ns);
        bytes +=
            sbk_per_second((double)since(to->bytes[direction], from->bytes[direction]), span_ns);
    }
    for (size_t i = 0; i < total->by_op.count; i++)
        if (total->by_op.items[i]->role == direction)
            records += (double)total->by_op.items[i]->done.totals.records;
    const double overall = sbk_per_second(records, last_ns);
    const uint64_t workers = total->load[0].gauges.max_workers + total->load[1].gauges.max_workers;
    if (workers > 1 && fabs(rate - overall) > overall * NOTABLE_DIFFERENCE) {
        total->load[direction].full_load_rate = rate;
        total->load[direction].full_load_bytes = bytes;
    }
}

void sbk_loads_free(sbk_loads *loads)
{
    free(loads->nodes);
    free(loads->held);
    *loads = (sbk_loads){0};
}
