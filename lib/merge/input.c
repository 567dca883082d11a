/* One input: its bytes, the frames of its stream as a whole, and its loss. */
#include "merge/state.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "loader/loader.h"
#include "merge/nodes.h"
#include "merge/shift.h"

static void reach(sbk_input *input, uint64_t time_ns)
{
    sbk_input_stream *stream = &input->stream;
    if (time_ns <= stream->time_ns)
        return;
    stream->time_ns = time_ns;
    stream->left_behind = false;
    stream->awaited_since_ns = 0;
    input->merger->stream.reached_ns = SBK_MAX(input->merger->stream.reached_ns, time_ns);
}

void sbk_input_lose(sbk_input *input, const char *cause)
{
    if (input->stream.ended)
        return;
    input->fault = sbk_strdup(cause);
    input->stream.ended = input->stream.failed = true;
    sbk_deframer_free(&input->deframer);
    if (input->kind == SBK_INPUT_JOINER && !input->stream.started) {
        sbk_merger_notice(input->merger, "%s did not join: %s", input->name, cause);
        return;
    }
    char *text = sbk_format("lost %s: %s", input->name, cause);
    if (input->stream.started || input->merger->config.notice_failures)
        sbk_merger_notice(input->merger, "%s", text);
    if (!sbk_nodes_cut_off(input, text))
        sbk_merger_fail_for(input->merger, SBK_REASON_TRUNCATED, "lost-input", text);
    free(text);
}

static const char *action_of(const sbk_run_frame *run)
{
    const sbk_load_frame *loads = run->loads;
    const bool writes = loads[SBK_ROLE_WRITE].workers > 0, reads = loads[SBK_ROLE_READ].workers > 0;
    if (loads[0].kind == SBK_LOAD_MIX || loads[1].kind == SBK_LOAD_MIX || (writes && reads))
        return run->read_only ? "Write_OnlyReading" : "Write_Reading";
    return reads ? "Reading" : "Writing";
}

static int check_run(const sbk_input *input, const sbk_run_frame *run, sbk_error *error)
{
    const sbk_merger *merger = input->merger;
    const char *wanted = merger->config.class_name;
    if (wanted && !sbk_classes_match(wanted, run->class_name))
        return sbk_fail(error, "its driver is %s, and only %s is taken", run->class_name, wanted);
    const char *action = merger->config.action;
    if (action && strcmp(action, action_of(run)) != 0)
        return sbk_fail(error, "its action is %s, and only %s is taken", action_of(run), action);
    /* A joiner is placed so that the stream's own warm-up would end in an open window. */
    if (input->kind == SBK_INPUT_JOINER && merger->stream.time_ns > 0 && !input->stream.started &&
        run->warmup_ns < merger->stream.warmup_ns)
        return sbk_fail(error,
                        "its -warmup is %g s and that of the run which it joins is %g s, so they "
                        "cannot share windows",
                        sbk_seconds(run->warmup_ns), sbk_seconds(merger->stream.warmup_ns));
    return 0;
}

/* A Run without a date, as sbk-dump makes them, may equal that of other records. */
static int check_unseen(sbk_merged_stream *merged, const sbk_run_frame *run, sbk_error *error)
{
    char identity[24];
    snprintf(identity, sizeof identity, "%" PRIx64, sbk_run_frame_identity(run));
    const size_t known = merged->identities.count;
    if (run->wall_start_ns == 0 || sbk_names_number(&merged->identities, identity) == known)
        return 0;
    return sbk_fail(error,
                    "its records of %s are in another input too, and would be counted twice; give "
                    "each stream once",
                    run->node_name);
}

/* At an input's first Run, which may be the first of all. */
static void start_input(sbk_input *input, const sbk_run_frame *run, uint64_t now_ns)
{
    sbk_merged_stream *merged = &input->merger->stream;
    if (!merged->started)
        merged->warmup_ns = run->warmup_ns;
    /* It is already running, so the nearest second is the best that can be done. */
    if (input->kind == SBK_INPUT_JOINER && !input->stream.placed)
        sbk_merger_place(input->merger, input, now_ns, SBK_SECOND / 2);
    if (input->kind != SBK_INPUT_JOINER && !input->conducted)
        sbk_skew_add_free_start(&merged->skew, run->wall_start_ns);
    merged->started = input->stream.started = true;
    merged->first_connections += input->kind != SBK_INPUT_JOINER || merged->first_connections == 0;
}

static void take_whole_tick(sbk_input *input, const sbk_tick_frame *tick)
{
    sbk_input_stream *stream = &input->stream;
    sbk_merged_stream *merged = &input->merger->stream;
    stream->connections = tick->connections;
    if (!stream->ticked && input->kind != SBK_INPUT_JOINER && tick->max_connections > 1)
        merged->first_connections += tick->max_connections - 1;
    stream->ticked = true;
    merged->max_connections = SBK_MAX(merged->max_connections, tick->max_connections);
    reach(input, tick->time_ns);
    for (size_t i = 0; input->merger->config.reduce && i < stream->node_capacity; i++)
        if (stream->nodes[i].reducer)
            sbk_reducer_flush(stream->nodes[i].reducer, tick->time_ns);
}

static int take_whole_end(sbk_input *input, const sbk_end_frame *end, sbk_error *error)
{
    if (sbk_nodes_any_open(input))
        return sbk_fail(error, "the stream ends before one of its nodes does");
    for (size_t i = 0; !end->complete && i < end->failures.count; i++)
        sbk_merger_fail_for(input->merger, (sbk_reason)end->reason, end->failures.items[i].name,
                            end->failures.items[i].value);
    sbk_input_count_end(input, end);
    reach(input, end->time_ns);
    input->stream.ended = true;
    return 0;
}

static void take_answer(sbk_input *input, const sbk_frame *frame, const sbk_message *message,
                        uint64_t now_ns)
{
    if (input->answer)
        input->answer(input->member, message, now_ns);
    else if (input->merger->config.pass_answers)
        sbk_put_frame(&input->merger->output, frame, frame->node);
}

static int take_message(sbk_input *input, const sbk_frame *frame, sbk_message *message,
                        uint64_t now_ns, sbk_error *error)
{
    if (frame->type == SBK_FRAME_READY || frame->type == SBK_FRAME_PONG) {
        take_answer(input, frame, message, now_ns);
        return 0;
    }
    if (frame->type == SBK_FRAME_END && input->kind == SBK_INPUT_JOINER && !input->stream.started)
        return sbk_fail(error, "%s",
                        message->end.failures.count ? message->end.failures.items[0].value
                                                    : "it was stopped");
    if (frame->type == SBK_FRAME_RUN) {
        if (check_run(input, &message->run, error) != 0 ||
            check_unseen(&input->merger->stream, &message->run, error) != 0)
            return -1;
        if (!input->stream.started)
            start_input(input, &message->run, now_ns);
    }
    const bool moved = input->stream.shift_ns && sbk_shift_message(message, input->stream.shift_ns);
    if (frame->node != SBK_WHOLE_STREAM)
        return sbk_nodes_take_frame(input, frame, message, moved, error);
    if (frame->type == SBK_FRAME_END)
        return take_whole_end(input, &message->end, error);
    if (frame->type == SBK_FRAME_TICK)
        take_whole_tick(input, &message->tick);
    else if (frame->type <= SBK_FRAME_SUMMARY || frame->type == SBK_FRAME_EXEMPLAR ||
             frame->type == SBK_FRAME_HOST)
        return sbk_fail(error, "the stream has a frame that belongs to no node");
    else
        sbk_put_frame(&input->merger->output, frame, SBK_WHOLE_STREAM);
    return 0;
}

static int take_frame(sbk_input *input, const sbk_frame *frame, uint64_t now_ns, sbk_error *error)
{
    if (input->stream.begun == (frame->type == SBK_FRAME_PREAMBLE))
        return sbk_fail(error, input->stream.begun ? "another stream begins before this one's End"
                                                   : "the stream goes on after its End");
    input->stream.begun = true;
    if (frame->type == SBK_FRAME_PREAMBLE)
        return 0;
    sbk_message message;
    if (sbk_message_decode(&message, frame, error) != 0)
        return -1;
    const int result = take_message(input, frame, &message, now_ns, error);
    sbk_message_free(&message);
    return result;
}

static void lose_at_close(sbk_input *input)
{
    sbk_error error;
    if (input->close_cause)
        sbk_input_lose(input, input->close_cause);
    else if (sbk_deframer_finish(&input->deframer, &error) != 0)
        sbk_input_lose(input, error.text);
    else
        sbk_input_lose(input, input->stream.begun ? "the stream is truncated: it has no End"
                                                  : "the stream is empty");
}

bool sbk_input_drain(sbk_input *input, uint64_t now_ns)
{
    bool changed = false;
    /* One tick at a time, so that the gauges of later ticks stay out of the window it closes. */
    const uint64_t time_ns = input->stream.time_ns;
    while (!input->stream.ended && !input->starved && input->stream.time_ns == time_ns &&
           !sbk_merger_holds(input->merger, input)) {
        sbk_frame frame;
        sbk_error error;
        const int found = sbk_deframer_next(&input->deframer, &frame, &error);
        input->starved = found == 0;
        changed |= found != 0;
        if (found < 0 || (found > 0 && take_frame(input, &frame, now_ns, &error) != 0))
            sbk_input_lose(input, error.text);
    }
    if (input->stream.ended || !input->starved || !input->closed)
        return changed;
    lose_at_close(input);
    return true;
}

bool sbk_input_wants(const sbk_input *input)
{
    if (input->closed || input->paused || sbk_input_done(input) ||
        sbk_merger_is_blocked(input->merger))
        return false;
    return input->stream.ended ? !sbk_input_has_more(input) : input->starved;
}

void sbk_input_feed(sbk_input *input, const void *data, size_t size, uint64_t now_ns)
{
    if (size == 0 || input->closed || sbk_input_done(input))
        return;
    input->heard_ns = now_ns;
    input->starved = false;
    sbk_deframer_feed(&input->deframer, data, size);
    sbk_input_drain(input, now_ns);
}

void sbk_input_close(sbk_input *input, const char *cause)
{
    if (input->closed)
        return;
    input->closed = true;
    input->paused = false;
    input->close_cause = cause ? sbk_strdup(cause) : NULL;
    sbk_input_drain(input, input->merger->now_ns);
}

bool sbk_input_done(const sbk_input *input)
{
    return input->stream.ended && (input->fault || sbk_input_is_remote(input) ||
                                   (input->closed && !sbk_input_has_more(input)));
}

void sbk_input_enlist(sbk_input *input)
{
    input->kind = SBK_INPUT_LINK;
}

const char *sbk_input_fault(const sbk_input *input)
{
    return input->fault;
}

sbk_buffer *sbk_input_orders(sbk_input *input)
{
    return &input->orders;
}

void sbk_input_forget_stream(sbk_input *input)
{
    for (size_t i = 0; i < input->stream.node_capacity; i++) {
        sbk_reducer_free(input->stream.nodes[i].reducer);
        free(input->stream.nodes[i].attendance.name);
    }
    free(input->stream.nodes);
    input->stream = (sbk_input_stream){0};
}
