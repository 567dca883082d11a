#include "merge/reducer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "histogram/tally.h"
#include "merge/hostsum.h"

/* Per series. More are open only if ticks are missing; a second may then be sent in parts. */
#define MAX_OPEN_SECONDS 8

typedef struct open_second {
    uint64_t start_ns, end_ns;
    sbk_tally tally;
} open_second;

typedef struct series_state {
    bool paced;
    size_t count;
    open_second *seconds[MAX_OPEN_SECONDS]; /* in the order that they were opened */
} series_state;

struct sbk_reducer {
    sbk_buffer *out;
    uint32_t node;
    const uint64_t *origin_ns;
    uint64_t warmup_ns;
    uint64_t flushed_ns; /* the time of the last flush that passed a cut */
    series_state *series;
    size_t count, capacity;
    sbk_host_sum host;
    sbk_tick_frame held_tick; /* the latest, if it has not been passed on */
    bool holds_tick, keeps_ticks, has_operations;
};

uint64_t sbk_reducer_cut_before(uint64_t warmup_ns, uint64_t time_ns)
{
    return time_ns - (time_ns < warmup_ns ? time_ns : time_ns - warmup_ns) % SBK_SECOND;
}

/* Cuts fall on the whole seconds of the stream's windows, and where the node's warm-up ends. */
static uint64_t cut_before(const sbk_reducer *reducer, uint64_t time_ns)
{
    const uint64_t cut_ns = sbk_reducer_cut_before(*reducer->origin_ns, time_ns);
    return time_ns < reducer->warmup_ns ? cut_ns : SBK_MAX(cut_ns, reducer->warmup_ns);
}

static uint64_t cut_after(const sbk_reducer *reducer, uint64_t time_ns)
{
    uint64_t cut_ns = sbk_reducer_cut_before(*reducer->origin_ns, time_ns) + SBK_SECOND;
    if (time_ns < *reducer->origin_ns)
        cut_ns = SBK_MIN(cut_ns, *reducer->origin_ns);
    return time_ns < reducer->warmup_ns ? SBK_MIN(cut_ns, reducer->warmup_ns) : cut_ns;
}

static bool passes_cut(const sbk_reducer *reducer, uint64_t time_ns)
{
    return time_ns >= cut_after(reducer, reducer->flushed_ns);
}

sbk_reducer *sbk_reducer_new(sbk_buffer *out, uint32_t node, const sbk_run_frame *run,
                             const uint64_t *origin_ns)
{
    sbk_reducer *reducer = sbk_alloc(1, sizeof *reducer);
    *reducer = (sbk_reducer){
        .out = out, .node = node, .origin_ns = origin_ns, .warmup_ns = run->warmup_ns};
    /* The peak of a backlog may lie in any tick. */
    reducer->keeps_ticks = sbk_run_frame_is_paced(run);
    return reducer;
}

static void free_second(open_second *second)
{
    sbk_tally_free(&second->tally);
    free(second);
}

void sbk_reducer_free(sbk_reducer *reducer)
{
    if (!reducer)
        return;
    for (size_t i = 0; i < reducer->count; i++)
        for (size_t k = 0; k < reducer->series[i].count; k++)
            free_second(reducer->series[i].seconds[k]);
    sbk_host_sum_free(&reducer->host);
    free(reducer->series);
    free(reducer);
}

void sbk_reducer_add_series(sbk_reducer *reducer, const sbk_series_frame *series)
{
    reducer->series =
        sbk_grow(reducer->series, &reducer->capacity, reducer->count + 1, sizeof *reducer->series);
    reducer->series[reducer->count++].paced = series->paced;
}

static void flush_series(sbk_reducer *reducer, uint64_t id, uint64_t time_ns)
{
    series_state *series = &reducer->series[id];
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        open_second *second = series->seconds[i];
        if (second->end_ns > time_ns) {
            series->seconds[kept++] = second;
            continue;
        }
        sbk_put_summary(reducer->out, reducer->node, id, second->start_ns, &second->tally);
        free_second(second);
    }
    series->count = kept;
}

static open_second *second_of(sbk_reducer *reducer, const sbk_record *record)
{
    series_state *series = &reducer->series[record->series];
    for (size_t i = series->count; i-- > 0;)
        if (record->end_ns >= series->seconds[i]->start_ns &&
            record->end_ns < series->seconds[i]->end_ns)
            return series->seconds[i];
    if (series->count == MAX_OPEN_SECONDS)
        flush_series(reducer, record->series, UINT64_MAX);
    open_second *second = sbk_alloc(1, sizeof *second);
    second->start_ns = cut_before(reducer, record->end_ns);
    second->end_ns = cut_after(reducer, record->end_ns);
    series->seconds[series->count++] = second;
    return second;
}

int sbk_reducer_add_operations(sbk_reducer *reducer, const sbk_frame *frame, sbk_error *error)
{
    sbk_block block;
    sbk_block_open(&block, frame);
    while (sbk_block_next(&block)) {
        if (block.last.series >= reducer->count)
            return sbk_fail(error, "the stream has operations of a series that it never named");
        open_second *second = second_of(reducer, &block.last);
        sbk_tally_add_run(&second->tally, &block, reducer->series[block.last.series].paced,
                          second->end_ns);
    }
    /* A reader must learn that the stream is reduced before ticks close any shorter window. */
    if (reducer->keeps_ticks && !reducer->has_operations)
        sbk_reducer_finish(reducer);
    reducer->has_operations = true;
    return sbk_block_finish(&block, error);
}

static void write_through(sbk_reducer *reducer, uint64_t time_ns)
{
    for (size_t id = 0; id < reducer->count; id++)
        flush_series(reducer, id, time_ns);
    sbk_host_sum_put(&reducer->host, reducer->out, reducer->node);
    if (reducer->holds_tick)
        sbk_put_message(reducer->out, SBK_FRAME_TICK, reducer->node, &reducer->held_tick);
    reducer->holds_tick = false;
}

void sbk_reducer_flush(sbk_reducer *reducer, uint64_t time_ns)
{
    if (!passes_cut(reducer, time_ns))
        return;
    write_through(reducer, time_ns);
    reducer->flushed_ns = time_ns;
}

void sbk_reducer_finish(sbk_reducer *reducer)
{
    write_through(reducer, UINT64_MAX);
}

void sbk_reducer_add_host(sbk_reducer *reducer, const sbk_host_frame *host)
{
    if (host->time_ns <= cut_after(reducer, reducer->flushed_ns) &&
        sbk_host_sum_add(&reducer->host, host))
        return;
    sbk_host_sum_put(&reducer->host, reducer->out, reducer->node);
    sbk_host_sum_add(&reducer->host, host);
}

/* The ticks on both sides of a cut are kept, since one seldom falls on it. */
void sbk_reducer_add_tick(sbk_reducer *reducer, const sbk_tick_frame *tick)
{
    const bool passes = reducer->keeps_ticks || passes_cut(reducer, tick->time_ns);
    sbk_reducer_flush(reducer, tick->time_ns);
    reducer->held_tick = *tick;
    reducer->holds_tick = !passes;
    if (passes)
        sbk_put_message(reducer->out, SBK_FRAME_TICK, reducer->node, tick);
}
