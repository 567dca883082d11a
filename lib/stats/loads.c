#include "stats/loads.h"

#include "base/memory.h"

/* Past this many, a stream without ticks of its own has its nodes' taken in as they are. */
#define MAX_HELD_TICKS 8192
#define HELD_TICKS_PER_NODE 16

typedef struct sbk_held_tick {
    uint32_t node;
    sbk_tick_frame tick;
} held_tick;

/* The books keep each name once, so its address stands for it. */
static sbk_cohort *join_cohort(sbk_loads *loads, const char *job, const char *client, uint32_t node)
{
    char key[48];
    snprintf(key, sizeof key, "%p %p", (const void *)job, (const void *)client);
    const size_t number = sbk_names_number(&loads->cohort_keys, key);
    loads->cohorts =
        sbk_grow(loads->cohorts, &loads->cohort_capacity, number + 1, sizeof(sbk_cohort *));
    if (!loads->cohorts[number])
        loads->cohorts[number] = sbk_alloc(1, sizeof(sbk_cohort));
    sbk_members_add(&loads->cohorts[number]->members, node);
    return loads->cohorts[number];
}

static void take_run(sbk_loads *loads, uint32_t number)
{
    const sbk_run_frame *run = &loads->books->nodes[number].run;
    sbk_node_state *node = &loads->nodes[number];
    node->started = true;
    node->job_cohort = join_cohort(loads, run->job, NULL, number);
    node->client_cohort = join_cohort(loads, run->job, run->node_name, number);
    sbk_members_add(&loads->all.members, number);
    loads->running++;
    loads->draining += node->drained;
    node->ramping = run->loads[0].ramp_ns > 0 || run->loads[1].ramp_ns > 0;
    loads->ramping += node->ramping;
    loads->latest_warmup_ns = SBK_MAX(loads->latest_warmup_ns, run->warmup_ns);
    uint64_t *largest = loads->clock_errors_ns;
    largest[1] = SBK_MAX(largest[1], SBK_MIN(largest[0], run->clock_error_ns));
    largest[0] = SBK_MAX(largest[0], run->clock_error_ns);
}

static void take_node_tick(sbk_loads *loads, uint32_t number, const sbk_tick_frame *tick)
{
    sbk_node_state *node = &loads->nodes[number];
    sbk_cohort *const cohorts[] = {&loads->all, node->job_cohort, node->client_cohort};
    sbk_gauges old[SBK_DIRECTIONS];
    memcpy(old, node->tick.gauges, sizeof old);
    loads->cpu_ns += tick->cpu_ns - node->tick.cpu_ns;
    node->tick = *tick;
    /* What a node that warms up for longer than others has issued meanwhile is in no period. */
    const uint64_t warmup_ns = loads->books->nodes[number].run.warmup_ns;
    const bool warming = warmup_ns > loads->books->origin_ns && tick->time_ns <= warmup_ns;
    for (size_t d = 0; warming && d < SBK_DIRECTIONS; d++) {
        old[d].issued = tick->gauges[d].issued;
        old[d].issued_bytes = tick->gauges[d].issued_bytes;
        old[d].timeouts = tick->gauges[d].timeouts;
        node->tick.gauges[d].backlog = 0;
    }
    for (size_t i = 0; i < SBK_COUNT_OF(cohorts); i++)
        sbk_cohort_update(cohorts[i], old, node->tick.gauges);
}

void sbk_loads_reach(sbk_loads *loads, uint64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < loads->held_count; i++) {
        const held_tick *held = &loads->held[i];
        if (held->tick.time_ns <= time_ns)
            take_node_tick(loads, held->node, &held->tick);
        else
            loads->held[kept++] = *held;
    }
    loads->held_count = kept;
}

/* A node may be ahead of the others, and its later requests belong to later windows. */
static void hold_node_tick(sbk_loads *loads, uint32_t node, const sbk_tick_frame *tick)
{
    if (loads->held_count >= MAX_HELD_TICKS + HELD_TICKS_PER_NODE * loads->running)
        sbk_loads_reach(loads, UINT64_MAX);
    loads->held =
        sbk_grow(loads->held, &loads->held_capacity, loads->held_count + 1, sizeof(held_tick));
    loads->held[loads->held_count++] = (held_tick){node, *tick};
}

/* That of all nodes, and from 1 on the others. */
static sbk_cohort *cohort_at(sbk_loads *loads, size_t i)
{
    return i == 0 ? &loads->all : loads->cohorts[i - 1];
}

static void take_stream_tick(sbk_loads *loads, const sbk_tick_frame *tick)
{
    const uint64_t origin_ns = loads->books->origin_ns;
    /* Ticks are never exactly on time: the one nearest to a moment is taken for it. */
    sbk_loads_reach(loads, tick->time_ns + SBK_TICK_NS / 2);
    if (origin_ns > 0 && tick->time_ns < origin_ns + SBK_TICK_NS / 2) {
        for (size_t i = 0; i <= loads->cohort_keys.count; i++)
            sbk_cohort_mark_origin(cohort_at(loads, i));
        for (sbk_lap lap = 0; lap < SBK_LAPS; lap++)
            loads->cpu_at_start_ns[lap] = loads->cpu_ns;
    }
    loads->connections = tick->connections;
    loads->max_connections = SBK_MAX(loads->max_connections, tick->max_connections);
    if (tick->time_ns >= origin_ns)
        for (size_t i = 0; i <= loads->cohort_keys.count; i++)
            sbk_cohort_note_peaks(cohort_at(loads, i));
}

static void take_phase(sbk_loads *loads, sbk_node_state *node, const sbk_phase_frame *phase)
{
    const uint64_t origin_ns = loads->books->origin_ns;
    if (phase->phase == SBK_PHASE_FULL_LOAD) {
        loads->ramping -= node->ramping;
        node->ramping = false;
        node->reached_full_load = true;
        node->full_load = *phase;
    } else if (phase->phase == SBK_PHASE_DRAIN && !node->drained) {
        node->drained = true;
        loads->draining += node->started;
        node->drain = *phase;
        if (phase->time_ns > origin_ns + loads->drain_ns)
            loads->drain_ns = phase->time_ns - origin_ns;
    }
}

static void take_end(sbk_loads *loads, sbk_node_state *node, const sbk_end_frame *end)
{
    node->ended = true;
    node->flushed_ns = end->flushed_ns;
    loads->running -= node->started;
    loads->draining -= node->started && node->drained;
}

void sbk_loads_take(sbk_loads *loads, const sbk_books *books, const sbk_message *message)
{
    loads->books = books;
    loads->nodes =
        sbk_grow(loads->nodes, &loads->capacity, message->node + 1, sizeof *loads->nodes);
    sbk_node_state *node = &loads->nodes[message->node];
    if (message->type == SBK_FRAME_RUN)
        take_run(loads, message->node);
    else if (message->type == SBK_FRAME_PHASE)
        take_phase(loads, node, &message->phase);
    else if (message->type == SBK_FRAME_TICK && message->node == SBK_WHOLE_STREAM)
        take_stream_tick(loads, &message->tick);
    else if (message->type == SBK_FRAME_TICK && node->started)
        hold_node_tick(loads, message->node, &message->tick);
    else if (message->type == SBK_FRAME_END)
        take_end(loads, node, &message->end);
}

static bool have_left(const sbk_gauges *gauges)
{
    return gauges[0].max_workers + gauges[1].max_workers > 0 &&
           gauges[0].workers + gauges[1].workers + gauges[0].pending + gauges[1].pending == 0;
}

bool sbk_loads_winding_up(const sbk_loads *loads)
{
    return loads->running > 0 && loads->draining == loads->running && have_left(loads->all.now);
}

bool sbk_node_state_is_over(const sbk_node_state *node)
{
    return node->drained && (node->ended || have_left(node->tick.gauges));
}

bool sbk_loads_settling(const sbk_loads *loads, const sbk_period *period)
{
    return loads->ramping > 0 ||
           (loads->books && loads->latest_warmup_ns >= loads->books->origin_ns + period->start_ns);
}

void sbk_loads_end_lap(sbk_loads *loads, sbk_period *period, sbk_lap lap)
{
    for (size_t i = 0; i <= loads->cohort_keys.count; i++)
        sbk_cohort_end_lap(cohort_at(loads, i), lap);
    period->connections = loads->connections;
    period->max_connections = loads->max_connections;
    period->cpu_ns = loads->cpu_ns - SBK_MIN(loads->cpu_ns, loads->cpu_at_start_ns[lap]);
    loads->cpu_at_start_ns[lap] = loads->cpu_ns;
}

void sbk_loads_keep_sample(sbk_loads *loads, size_t place)
{
    for (size_t i = 0; i <= loads->cohort_keys.count; i++)
        sbk_cohort_keep_sample(cohort_at(loads, i), place);
}

void sbk_loads_add_to_span(sbk_loads *loads, size_t place)
{
    for (size_t i = 0; i <= loads->cohort_keys.count; i++)
        sbk_cohort_add_to_span(cohort_at(loads, i), place);
}

void sbk_loads_show_span(sbk_loads *loads)
{
    for (size_t i = 0; i <= loads->cohort_keys.count; i++)
        cohort_at(loads, i)->shown = cohort_at(loads, i)->of_span;
}

void sbk_loads_free(sbk_loads *loads)
{
    for (size_t i = 0; i <= loads->cohort_keys.count; i++)
        sbk_cohort_free(cohort_at(loads, i));
    for (size_t i = 0; i < loads->cohort_keys.count; i++)
        free(loads->cohorts[i]);
    free(loads->cohorts);
    sbk_names_free(&loads->cohort_keys);
    free(loads->nodes);
    free(loads->held);
    *loads = (sbk_loads){0};
}
