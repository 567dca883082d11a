#include "stats/stats.h"

#include "base/memory.h"
#include "stats/job-list.h"
#include "stats/notes.h"
#include "stats/shortfalls.h"
#include "stats/verdicts.h"
#include "stats/windows.h"

/* How many operations go by between two looks at the memory of -exact. */
#define EXACT_CHECK_EVERY 1000000

typedef struct engine {
    sbk_visitor visitor;
    sbk_windows windows;
    sbk_job_list jobs;
    sbk_notes notes;
    sbk_shortfalls shortfalls;
    uint64_t flushed_ns, unchecked;
    bool goal_missed;
} engine;

static int stop(engine *state, enum sbk_exit status)
{
    state->visitor.fatal = status;
    return -1;
}

static uint64_t since_origin(const engine *state, uint64_t time_ns)
{
    return time_ns - SBK_MIN(time_ns, state->visitor.books.origin_ns);
}

static int begin(sbk_visitor *self, sbk_error *error)
{
    engine *state = (engine *)self;
    sbk_job_list_begin(&state->jobs, &state->windows.results);
    bool breakdown = false;
    for (const sbk_output *output = state->windows.outputs; output; output = output->next)
        breakdown |= output->wants_breakdown;
    sbk_table_start(&state->windows.table, state->windows.results.settings, breakdown,
                    state->windows.stretch.sample_ns > 0);
    return SBK_TELL(&state->windows, begin, error) == 0 ? 0 : stop(state, SBK_EXIT_FAILED);
}

static int take_run(engine *state, const sbk_message *message, sbk_error *error)
{
    sbk_windows *windows = &state->windows;
    sbk_job_list_take(&state->jobs, &windows->results, &windows->loads, message);
    const int taken = sbk_stretch_take_run(&windows->stretch, &windows->results,
                                           &state->visitor.books, &message->run, error);
    return taken == 0 ? 0 : stop(state, SBK_EXIT_USAGE);
}

static sbk_sender sender_of(const engine *state, const sbk_node *node)
{
    const uint32_t number = (uint32_t)(node - state->visitor.books.nodes);
    const sbk_node_state *loads = &state->windows.loads.nodes[number];
    return (sbk_sender){number, node->name, loads->job_cohort, loads->client_cohort};
}

static int take_series(engine *state, const sbk_node *node, sbk_error *error)
{
    sbk_series *series = &node->series[node->series_count - 1];
    const sbk_sender sender = sender_of(state, node);
    series->data = sbk_table_cell(&state->windows.table, series, &sender, error);
    return series->data ? 0 : stop(state, SBK_EXIT_FAILED);
}

static sbk_cell *sized_cell(engine *state, const sbk_node *node, const sbk_record *record,
                            sbk_error *error)
{
    const sbk_sender sender = sender_of(state, node);
    return sbk_table_sized_cell(&state->windows.table, &node->series[record->series], &sender,
                                record, error);
}

static int seek(engine *state, sbk_cell *cell, uint64_t time_ns, sbk_error *error)
{
    time_ns = since_origin(state, time_ns);
    if (time_ns >= cell->from_ns && time_ns < cell->until_ns)
        return 0;
    return sbk_windows_seek(&state->windows, cell, time_ns, error) == 0
               ? 0
               : stop(state, SBK_EXIT_FAILED);
}

static void note_completion(engine *state, sbk_node *node, const sbk_series *series,
                            uint64_t time_ns)
{
    uint64_t *last_ns = &node->last_ns[sbk_direction_of(series->role)];
    *last_ns = SBK_MAX(*last_ns, time_ns);
    state->windows.last_ns = SBK_MAX(state->windows.last_ns, since_origin(state, time_ns));
}

/* These two are out of line so that take_records, without their arrays, can itself be inlined. */
static __attribute__((noinline)) void skip_alike(sbk_block *block, uint64_t limit_ns)
{
    uint64_t unused[SBK_TALLY_BATCH];
    sbk_block_alike(block, limit_ns, unused, SBK_COUNT_OF(unused));
}

static __attribute__((noinline)) void add_bounded(sbk_share *share, const sbk_settings *settings,
                                                  sbk_block *block, bool paced, uint64_t limit_ns)
{
    uint64_t latencies[SBK_TALLY_BATCH];
    latencies[0] = block->last.latency_ns;
    const size_t count = 1 + sbk_block_alike(block, limit_ns, latencies + 1, SBK_TALLY_BATCH - 1);
    const uint64_t records = block->last.records;
    size_t kept = 0;
    sbk_tally_add_alike(&share->tally, &block->last, paced, latencies, count);
    for (size_t i = 0; i < count; i++) {
        if (latencies[i] < settings->min_latency_ns)
            share->lower += records;
        else if (latencies[i] > settings->max_latency_ns)
            share->higher += records;
        else
            latencies[kept++] = latencies[i];
    }
    sbk_histogram_add_each(&share->in_range, latencies, kept, records);
}

/* Counts block->last, and any run of records like it. */
static int take_records(engine *state, sbk_node *node, sbk_block *block, sbk_error *error)
{
    const sbk_settings *settings = state->windows.results.settings;
    const sbk_series *series = sbk_node_series(node, block->last.series, error);
    if (!series)
        return -1;
    if (block->last.end_ns < node->run.warmup_ns) {
        skip_alike(block, node->run.warmup_ns);
        return 0;
    }
    sbk_cell *cell =
        settings->by_size ? sized_cell(state, node, &block->last, error) : series->data;
    if (!cell)
        return stop(state, SBK_EXIT_FAILED);
    if (seek(state, cell, block->last.end_ns, error) != 0)
        return -1;
    const uint64_t limit_ns = cell->until_ns + state->visitor.books.origin_ns;
    if (settings->bounded)
        add_bounded(cell->share, settings, block, series->paced, limit_ns);
    else if (!series->paced && block->last.records == 1 && block->last.ttfb_ns == 0 &&
             !sbk_block_may_repeat(block))
        sbk_share_add_later(cell->share, &block->last);
    else
        sbk_tally_add_run(&cell->share->tally, block, series->paced, limit_ns);
    note_completion(state, node, series, block->last.end_ns);
    return 0;
}

static int check_exact_limit(engine *state, uint64_t operations, sbk_error *error)
{
    state->unchecked += operations;
    if (!state->windows.results.settings->options.exact || state->unchecked < EXACT_CHECK_EVERY)
        return 0;
    state->unchecked = 0;
    if (sbk_windows_distinct(&state->windows) <= SBK_MAX_EXACT_VALUES)
        return 0;
    sbk_fail(error, "-exact holds at most %d distinct values; report this stream without it",
             SBK_MAX_EXACT_VALUES);
    return stop(state, SBK_EXIT_FAILED);
}

static int take_block(engine *state, sbk_node *node, const sbk_frame *frame, sbk_error *error)
{
    sbk_block block;
    sbk_block_open(&block, frame);
    const uint64_t operations = block.left;
    for (uint64_t left = block.left; sbk_block_next(&block); left = block.left) {
        if (take_records(state, node, &block, error) != 0)
            return -1;
        const uint64_t count = left - block.left;
        sbk_totals_add(&node->totals,
                       &(sbk_totals){count, count * block.last.records, count * block.last.bytes});
    }
    return sbk_block_finish(&block, error) != 0 ? -1 : check_exact_limit(state, operations, error);
}

static int take_summary(engine *state, sbk_node *node, const sbk_summary_frame *summary,
                        sbk_error *error)
{
    const char *obstacle = sbk_settings_need_records(state->windows.results.settings);
    if (obstacle) {
        sbk_fail(error,
                 "%s needs single records, and this stream is reduced to a summary a second; make "
                 "it with -reduce false",
                 obstacle);
        return stop(state, SBK_EXIT_USAGE);
    }
    if (sbk_span_needs_records(&state->windows.results.span)) {
        sbk_fail(error, "this stream is reduced to a summary a second, which is too coarse for the "
                        "-steady-seconds of its run; give -span : for the whole of it");
        return stop(state, SBK_EXIT_USAGE);
    }
    if (summary->start_ns < node->run.warmup_ns)
        return 0;
    const sbk_series *series = &node->series[summary->series];
    sbk_cell *cell = series->data;
    if (seek(state, cell, summary->start_ns, error) != 0)
        return -1;
    note_completion(state, node, series, SBK_MAX(summary->start_ns, summary->last_ns));
    return sbk_tally_merge_summary(&cell->share->tally, summary, error);
}

static int take_tick(engine *state, const sbk_message *message, sbk_error *error)
{
    if (message->node != SBK_WHOLE_STREAM || !state->visitor.books.begun)
        return 0;
    const uint64_t time_ns = since_origin(state, message->tick.time_ns);
    return sbk_windows_advance(&state->windows, time_ns, error) == 0 ? 0
                                                                     : stop(state, SBK_EXIT_FAILED);
}

static int take(sbk_visitor *self, const sbk_frame *frame, const sbk_message *message,
                sbk_error *error)
{
    engine *state = (engine *)self;
    sbk_node *node = &self->books.nodes[message->node];
    sbk_loads_take(&state->windows.loads, &self->books, message);
    sbk_notes_take(&state->notes, &state->windows.results, &self->books, message);
    sbk_shortfalls_take(&state->shortfalls, &self->books, message);
    switch (message->type) {
    case SBK_FRAME_RUN:
        return take_run(state, message, error);
    case SBK_FRAME_SERIES:
        return take_series(state, node, error);
    case SBK_FRAME_OPERATIONS:
        return take_block(state, node, frame, error);
    case SBK_FRAME_SUMMARY:
        return take_summary(state, node, &message->summary, error);
    case SBK_FRAME_TICK:
        return take_tick(state, message, error);
    case SBK_FRAME_HOST:
        sbk_hosts_take(&state->windows.hosts, &self->books, node, &message->host);
        return 0;
    case SBK_FRAME_END:
        state->flushed_ns = SBK_MAX(state->flushed_ns, message->end.flushed_ns);
        state->windows.results.has_format_1_0 |= node->name && message->end.complete &&
                                                 message->end.shortfall == SBK_SHORTFALL_UNDECLARED;
        return 0;
    default:
        return 0;
    }
}

static void reset(engine *state)
{
    sbk_results *results = &state->windows.results;
    sbk_job_list_free(&state->jobs, results);
    sbk_verdicts_free(&results->ending);
    sbk_notes_free(&state->notes, &results->ending);
    sbk_shortfalls_free(&state->shortfalls, &results->ending);
    sbk_windows_free(&state->windows);
    state->windows =
        (sbk_windows){.results.settings = results->settings, .outputs = state->windows.outputs};
    state->flushed_ns = 0;
}

static int finish(sbk_visitor *self, sbk_error *error)
{
    engine *state = (engine *)self;
    sbk_results *results = &state->windows.results;
    /* One output's failure must not keep the totals from the others. */
    int result = sbk_windows_finish(&state->windows, since_origin(state, state->flushed_ns), error);
    results->ending.complete = !self->books.incomplete;
    results->ending.reason = self->books.reason;
    results->ending.failures = self->books.failures;
    sbk_notes_finish(&state->notes, results, &self->books);
    sbk_shortfalls_finish(&state->shortfalls, results, &self->books);
    state->goal_missed |= !sbk_verdicts_reach(results);
    result |= SBK_TELL(&state->windows, end, error);
    reset(state);
    return result;
}

int sbk_stats_read(const sbk_settings *settings, sbk_output *outputs, const char *const *paths,
                   size_t path_count)
{
    engine state = {.visitor = {.take = take,
                                .begin = begin,
                                .finish = finish,
                                .quiet = settings->options.quiet},
                    .windows = {.results.settings = settings, .outputs = outputs}};
    const int status = sbk_walk(&state.visitor, paths, path_count);
    reset(&state);
    return status == SBK_EXIT_OK && state.goal_missed ? SBK_EXIT_VERDICT : status;
}
