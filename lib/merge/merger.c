/* The merged stream as a whole: its time, its connections and its End. */
#include "merge/state.h"

#include "base/clock.h"
#include "base/memory.h"

#define OUTPUT_LIMIT (1U << 20)
#define MAX_FAILURES 100
/* So that they all fit into the End frame. */
#define MAX_FAILURE_TEXT 4096
/* A live input is held only well past the point at which windows stop waiting for the others. */
#define LEAD_MARGIN_NS (2 * SBK_SECOND)

static void begin_stream(sbk_merger *merger)
{
    sbk_pairs_free(&merger->stream.end.failures);
    sbk_departures_free(&merger->stream.departures);
    sbk_names_free(&merger->stream.identities);
    merger->stream = (sbk_merged_stream){.end.complete = 1};
    sbk_put_preamble(&merger->output);
}

sbk_merger *sbk_merger_new(const sbk_merger_config *config)
{
    sbk_merger *merger = sbk_alloc(1, sizeof *merger);
    merger->config = *config;
    begin_stream(merger);
    return merger;
}

sbk_input *sbk_merger_add(sbk_merger *merger, const char *name, sbk_input_kind kind)
{
    sbk_input *input = sbk_alloc(1, sizeof *input);
    *input = (sbk_input){.merger = merger, .name = sbk_strdup(name), .kind = kind, .starved = true};
    merger->inputs =
        sbk_grow(merger->inputs, &merger->capacity, merger->count + 1, sizeof(sbk_input *));
    merger->inputs[merger->count++] = input;
    return input;
}

void sbk_input_free(sbk_input *input)
{
    sbk_merger *merger = input->merger;
    size_t at = merger->count - 1;
    while (merger->inputs[at] != input)
        at--;
    merger->inputs[at] = merger->inputs[--merger->count];
    sbk_input_forget_stream(input);
    sbk_deframer_free(&input->deframer);
    sbk_buffer_free(&input->orders);
    free(input->name);
    free(input->close_cause);
    free(input->fault);
    free(input);
}

void sbk_merger_free(sbk_merger *merger)
{
    while (merger->count > 0)
        sbk_input_free(merger->inputs[merger->count - 1]);
    free(merger->inputs);
    sbk_pairs_free(&merger->stream.end.failures);
    sbk_departures_free(&merger->stream.departures);
    sbk_names_free(&merger->stream.identities);
    sbk_buffer_free(&merger->output);
    sbk_buffer_free(&merger->scratch);
    free(merger);
}

void sbk_merger_seal(sbk_merger *merger)
{
    merger->sealed = true;
}

void sbk_merger_fail_for(sbk_merger *merger, sbk_reason reason, const char *cause, const char *text)
{
    sbk_end_frame *end = &merger->stream.end;
    merger->failed = true;
    end->complete = 0;
    end->reason = SBK_MAX(end->reason, reason);
    if (end->failures.count == MAX_FAILURES)
        return;
    char *kept_cause = sbk_strndup(cause, MAX_FAILURE_TEXT);
    char *kept_text = sbk_strndup(text, MAX_FAILURE_TEXT);
    sbk_pairs_add(&end->failures, kept_cause, kept_text);
    free(kept_cause);
    free(kept_text);
}

void sbk_merger_fail(sbk_merger *merger, const char *cause, const char *text)
{
    sbk_merger_fail_for(merger, SBK_REASON_ERROR, cause, text);
}

void sbk_merger_notice(const sbk_merger *merger, const char *format, ...)
{
    if (!merger->config.notice)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    merger->config.notice(text);
    free(text);
}

/* Inputs move in steps of a tick, so that many of them cost one pass a step, not one each. */
static uint64_t step_of(uint64_t time_ns)
{
    return time_ns / SBK_TICK_NS;
}

bool sbk_merger_holds(const sbk_merger *merger, const sbk_input *input)
{
    const uint64_t lead_ns =
        input->kind == SBK_INPUT_FILE ? 0 : merger->config.lag_ns + LEAD_MARGIN_NS;
    /* Where windows begin must be known before any records, whichever file is read first. */
    const bool early =
        input->kind == SBK_INPUT_FILE && input->stream.started && !merger->stream.opened;
    return input->paused || early ||
           step_of(input->stream.time_ns) > step_of(merger->stream.time_ns + lead_ns);
}

bool sbk_merger_is_blocked(const sbk_merger *merger)
{
    return merger->output.size >= OUTPUT_LIMIT;
}

static bool is_running(const sbk_input *input)
{
    return !input->stream.ended && (input->kind != SBK_INPUT_JOINER || input->stream.placed);
}

static uint64_t whole_seconds_up(uint64_t ns)
{
    return (ns + SBK_SECOND - 1) / SBK_SECOND * SBK_SECOND;
}

/* Where a joiner would start, for its warm-up to end at that time. */
static uint64_t less_warmup(const sbk_merged_stream *stream, uint64_t time_ns)
{
    return time_ns - SBK_MIN(time_ns, stream->warmup_ns);
}

uint64_t sbk_merger_place(sbk_merger *merger, sbk_input *input, uint64_t earliest_ns,
                          uint64_t slack_ns)
{
    sbk_merged_stream *stream = &merger->stream;
    bool alone = true;
    for (size_t i = 0; i < merger->count; i++)
        alone &= !is_running(merger->inputs[i]);
    /* A timed run ends just past a whole second, which must not cost it another. */
    const uint64_t overrun_ns = SBK_MIN(stream->reached_ns / 100, SBK_TICK_NS);
    /* Time stands still while nobody is measured, so that waiting does not dilute rates. */
    if (alone)
        stream->origin_ns =
            earliest_ns - whole_seconds_up(less_warmup(stream, stream->reached_ns - overrun_ns));
    const int64_t elapsed_ns = (int64_t)(earliest_ns - slack_ns - stream->origin_ns);
    const uint64_t shift_ns =
        SBK_MIN(whole_seconds_up((uint64_t)SBK_MAX(elapsed_ns, 0)), SBK_TIME_MAX);
    input->stream.shift_ns =
        SBK_MAX(shift_ns, less_warmup(stream, stream->time_ns) / SBK_SECOND * SBK_SECOND);
    input->stream.time_ns = input->stream.shift_ns;
    input->stream.placed = true;
    return stream->origin_ns + shift_ns;
}

/* Leaves behind an input that holds the others back and has not moved for too long. */
static uint64_t watch(sbk_merger *merger, sbk_input *input)
{
    sbk_input_stream *stream = &input->stream;
    if (input->kind == SBK_INPUT_FILE || stream->left_behind || !sbk_input_wants(input) ||
        step_of(stream->time_ns) >= step_of(merger->stream.reached_ns)) {
        stream->awaited_since_ns = 0;
        return SBK_NEVER;
    }
    if (stream->awaited_since_ns == 0)
        stream->awaited_since_ns = merger->now_ns;
    const uint64_t deadline_ns = stream->awaited_since_ns + merger->config.lag_ns;
    if (merger->now_ns < deadline_ns)
        return deadline_ns;
    stream->left_behind = true;
    if (!stream->was_late)
        sbk_merger_notice(merger, "%s has stalled; windows go on without it", input->name);
    return SBK_NEVER;
}

typedef struct survey {
    uint64_t slowest_ns, slowest_file_ns, deadline_ns, connections;
    size_t open, unstarted_files;
} survey;

static survey survey_inputs(sbk_merger *merger)
{
    survey all = {SBK_NEVER, SBK_NEVER, SBK_NEVER};
    for (size_t i = 0; i < merger->count; i++) {
        sbk_input *input = merger->inputs[i];
        all.open += !input->stream.ended;
        if (!is_running(input))
            continue;
        const uint64_t deadline_ns = watch(merger, input);
        all.deadline_ns = SBK_MIN(all.deadline_ns, deadline_ns);
        if (!merger->config.one_node)
            all.connections += SBK_MAX(input->stream.connections, 1);
        if (!input->stream.left_behind)
            all.slowest_ns = SBK_MIN(all.slowest_ns, input->stream.time_ns);
        all.unstarted_files += input->kind == SBK_INPUT_FILE && !input->stream.started;
        if (input->kind == SBK_INPUT_FILE)
            all.slowest_file_ns = SBK_MIN(all.slowest_file_ns, input->stream.time_ns);
    }
    return all;
}

/*
 * The stream's time is that of its slowest input, but trails real time by no more than the lag
 * while another input is ahead. Saved streams that are read faster than that are merged exactly.
 */
static void move_time(sbk_merger *merger, const survey *all, uint64_t waited_ns)
{
    sbk_merged_stream *stream = &merger->stream;
    uint64_t time_ns = all->slowest_ns == SBK_NEVER ? stream->reached_ns : all->slowest_ns;
    stream->due_ns = SBK_MAX(time_ns, SBK_MIN(stream->due_ns + waited_ns, stream->reached_ns));
    if (stream->due_ns - time_ns > merger->config.lag_ns)
        time_ns = SBK_MIN(stream->due_ns - merger->config.lag_ns, all->slowest_file_ns);
    stream->time_ns = SBK_MAX(stream->time_ns, time_ns);
}

static void put_tick(sbk_merger *merger, uint64_t connections)
{
    sbk_merged_stream *stream = &merger->stream;
    const uint64_t time_ns = merger->config.reduce && !stream->keeps_ticks
                                 ? sbk_reducer_cut_before(stream->warmup_ns, stream->time_ns)
                                 : stream->time_ns;
    if (step_of(time_ns) <= step_of(stream->tick.time_ns))
        return;
    stream->tick.time_ns = time_ns;
    stream->tick.connections = connections;
    stream->tick.max_connections = stream->max_connections;
    sbk_put_message(&merger->output, SBK_FRAME_TICK, SBK_WHOLE_STREAM, &stream->tick);
}

static void end_stream(sbk_merger *merger)
{
    sbk_merged_stream *stream = &merger->stream;
    if (stream->nodes == 0 && stream->end.complete)
        stream->end.reason = SBK_REASON_STOP;
    /* A run shorter than a tick has connections to report too. */
    if (stream->started && stream->tick.max_connections != stream->max_connections) {
        stream->tick.connections = stream->tick.max_connections = stream->max_connections;
        sbk_put_message(&merger->output, SBK_FRAME_TICK, SBK_WHOLE_STREAM, &stream->tick);
    }
    sbk_skew_put_starts(&stream->skew, stream->end.time_ns, &merger->output);
    if (!merger->config.inner && (merger->count != 1 || sbk_input_is_remote(merger->inputs[0])))
        sbk_skew_put_end_to_end(&stream->skew, &merger->output);
    sbk_put_message(&merger->output, SBK_FRAME_END, SBK_WHOLE_STREAM, &stream->end);
    stream->ended = true;
}

/* After an End, the inputs that hold another stream are merged anew. Returns whether any do. */
static bool begin_next_stream(sbk_merger *merger)
{
    bool more = false;
    for (size_t i = 0; i < merger->count; i++) {
        if (sbk_input_has_more(merger->inputs[i]))
            more = true;
        else if (!sbk_input_done(merger->inputs[i]))
            return false;
    }
    if (more && merger->config.inner) {
        sbk_merger_notice(merger, "only the first of the streams in an input can be sent");
        merger->failed = true;
        more = false;
    }
    merger->done = !more;
    for (size_t i = 0; more && i < merger->count; i++)
        if (sbk_input_has_more(merger->inputs[i]))
            sbk_input_forget_stream(merger->inputs[i]);
    if (more)
        begin_stream(merger);
    return more;
}

static bool drain_inputs(sbk_merger *merger)
{
    bool changed = false;
    for (size_t i = 0; i < merger->count && !sbk_merger_is_blocked(merger); i++)
        changed |= sbk_input_drain(merger->inputs[i], merger->now_ns);
    return changed;
}

static void name_departures(sbk_merger *merger, bool run_is_over)
{
    for (char *text; (text = sbk_departures_next(&merger->stream.departures, run_is_over));) {
        sbk_merger_notice(merger, "%s", text);
        sbk_merger_fail_for(merger, SBK_REASON_STOP, "node-left", text);
        free(text);
    }
}

/* One pass over the inputs. Returns when the next is due. */
static uint64_t take_step(sbk_merger *merger, uint64_t waited_ns)
{
    sbk_merged_stream *stream = &merger->stream;
    if (stream->ended)
        return begin_next_stream(merger) ? merger->now_ns : SBK_NEVER;
    const survey all = survey_inputs(merger);
    const bool is_over = all.open == 0 && merger->sealed;
    stream->opened |= stream->started && all.unstarted_files == 0;
    name_departures(merger, is_over);
    if (!merger->config.one_node)
        stream->max_connections = SBK_MAX(stream->max_connections, stream->first_connections);
    if (is_over) {
        end_stream(merger);
        return merger->now_ns;
    }
    stream->max_connections = SBK_MAX(stream->max_connections, all.connections);
    move_time(merger, &all, waited_ns);
    put_tick(merger, all.connections);
    if (drain_inputs(merger))
        return merger->now_ns;
    const bool lagging = stream->reached_ns > stream->time_ns + merger->config.lag_ns;
    return lagging ? SBK_MIN(all.deadline_ns, merger->now_ns + SBK_TICK_NS) : all.deadline_ns;
}

uint64_t sbk_merger_advance(sbk_merger *merger, uint64_t now_ns)
{
    /* Time spent waiting for the consumer is not held against any input. */
    uint64_t waited_ns = merger->now_ns == 0 || merger->was_blocked ? 0 : now_ns - merger->now_ns;
    merger->now_ns = now_ns;
    uint64_t next_ns = now_ns;
    for (; next_ns <= now_ns && !merger->done; waited_ns = 0)
        next_ns = take_step(merger, waited_ns);
    merger->was_blocked = sbk_merger_is_blocked(merger);
    /* Frames that are at hand can be merged as soon as the output has been written. */
    return merger->was_blocked ? SBK_MIN(next_ns, now_ns + 10 * SBK_MILLISECOND) : next_ns;
}

sbk_buffer *sbk_merger_output(sbk_merger *merger)
{
    return &merger->output;
}

bool sbk_merger_done(const sbk_merger *merger)
{
    return merger->done;
}

bool sbk_merger_complete(const sbk_merger *merger)
{
    return !merger->failed;
}

bool sbk_merger_misused(const sbk_merger *merger)
{
    return merger->misused;
}

void sbk_merger_answer(sbk_merger *merger, sbk_frame_type type, const void *body)
{
    if (!merger->stream.ended)
        sbk_put_message(&merger->output, type, SBK_WHOLE_STREAM, body);
}
