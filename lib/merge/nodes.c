#include "merge/nodes.h"

#include "base/clock.h"
#include "base/memory.h"
#include "merge/shift.h"

static sbk_merged_node *find_node(sbk_input *input, uint32_t number, sbk_error *error)
{
    sbk_input_stream *stream = &input->stream;
    if (number >= stream->node_capacity)
        stream->nodes =
            sbk_grow(stream->nodes, &stream->node_capacity, number + 1, sizeof *stream->nodes);
    sbk_merged_node *node = &stream->nodes[number];
    if (node->ended) {
        sbk_fail(error, "the stream goes on with a node that has ended");
        return NULL;
    }
    if (node->number == 0 && input->merger->stream.nodes == SBK_MAX_NODES) {
        sbk_fail(error, "the merged stream would have more than %d nodes", SBK_MAX_NODES);
        return NULL;
    }
    if (node->number == 0)
        node->number = ++input->merger->stream.nodes;
    return node;
}

void sbk_input_count_end(sbk_input *input, const sbk_end_frame *end)
{
    sbk_end_frame *whole = &input->merger->stream.end;
    whole->reason = SBK_MAX(whole->reason, end->reason);
    whole->time_ns = SBK_MAX(whole->time_ns, end->time_ns);
    whole->flushed_ns = SBK_MAX(whole->flushed_ns, end->flushed_ns);
    input->merger->misused |= sbk_pairs_get(&end->failures, SBK_CAUSE_USAGE) != NULL;
    if (!end->complete) {
        whole->complete = 0;
        input->stream.failed = input->merger->failed = true;
    }
}

static void end_node(sbk_input *input, sbk_merged_node *node, const sbk_end_frame *end)
{
    if (node->reducer)
        sbk_reducer_finish(node->reducer);
    sbk_reducer_free(node->reducer);
    node->reducer = NULL;
    node->ended = true;
    sbk_input_count_end(input, end);
    sbk_put_message(&input->merger->output, SBK_FRAME_END, node->number, end);
}

static bool is_open(const sbk_merged_node *node)
{
    return node->number != 0 && !node->ended;
}

bool sbk_nodes_any_open(const sbk_input *input)
{
    for (size_t i = 0; i < input->stream.node_capacity; i++)
        if (is_open(&input->stream.nodes[i]))
            return true;
    return false;
}

bool sbk_nodes_cut_off(sbk_input *input, const char *text)
{
    sbk_end_frame end = {.reason = SBK_REASON_TRUNCATED, .time_ns = input->stream.time_ns};
    sbk_pairs_add(&end.failures, "lost-input", text);
    bool any = false;
    for (size_t i = 0; i < input->stream.node_capacity; i++) {
        if (!is_open(&input->stream.nodes[i]))
            continue;
        end_node(input, &input->stream.nodes[i], &end);
        sbk_pairs_free(&end.failures);
        any = true;
    }
    sbk_input_count_end(input, &end);
    sbk_pairs_free(&end.failures);
    return any;
}

static void start_node(sbk_merger *merger, sbk_merged_node *node, const sbk_run_frame *run)
{
    node->started = true;
    if (merger->stream.time_ns == 0)
        merger->stream.warmup_ns = SBK_MIN(merger->stream.warmup_ns, run->warmup_ns);
    sbk_skew_add_node(&merger->stream.skew, run);
    merger->stream.keeps_ticks |= sbk_run_frame_is_paced(run);
    if (merger->config.reduce)
        node->reducer =
            sbk_reducer_new(&merger->output, node->number, run, &merger->stream.warmup_ns);
}

static void note_lateness(sbk_input *input)
{
    sbk_merger *merger = input->merger;
    /* What it did in its warm-up counts in no window. */
    const uint64_t counted_ns =
        SBK_MAX(input->stream.time_ns, input->stream.shift_ns + merger->stream.warmup_ns);
    if (input->stream.was_late || counted_ns + SBK_SECOND >= merger->stream.tick.time_ns)
        return;
    input->stream.was_late = true;
    sbk_skew_put(&merger->output,
                 "%s fell behind the other inputs, so some of its operations count in later "
                 "windows than they completed in; the totals are not affected",
                 input->name);
}

/* A node that never sent a Run has no name of its own for the report to show. */
static void name_failures(const sbk_input *input, const sbk_merged_node *node, sbk_end_frame *end)
{
    if (!sbk_input_is_remote(input) || end->failures.count == 0)
        return;
    sbk_pair *first = &end->failures.items[0];
    char *text = sbk_format("%s: %s", input->name, first->value);
    if (input->merger->config.notice_failures)
        sbk_merger_notice(input->merger, "%s", text);
    free(node->started ? text : first->value);
    if (!node->started)
        first->value = text;
}

static int check_order(const sbk_merged_node *node, const sbk_message *message, sbk_error *error)
{
    bool good = true;
    if (message->type == SBK_FRAME_RUN)
        good = !node->started;
    else if (message->type == SBK_FRAME_OPERATIONS || message->type == SBK_FRAME_HOST)
        good = node->started;
    else if (message->type == SBK_FRAME_SERIES)
        good = node->started && message->series.id == node->series;
    else if (message->type == SBK_FRAME_SUMMARY)
        good = message->summary.series < node->series;
    else if (message->type == SBK_FRAME_EXEMPLAR)
        good = message->exemplar.series < node->series;
    return good ? 0 : sbk_fail(error, "the stream has a frame out of order");
}

static int take_operations(sbk_input *input, const sbk_merged_node *node, sbk_frame frame,
                           sbk_error *error)
{
    note_lateness(input);
    if (input->stream.shift_ns)
        sbk_shift_operations(&frame, input->stream.shift_ns, &input->merger->scratch);
    if (node->reducer)
        return sbk_reducer_add_operations(node->reducer, &frame, error);
    if (frame.size > SBK_FRAME_MAX)
        return sbk_fail(error, "an Operations frame is too long to be moved in time");
    sbk_put_frame(&input->merger->output, &frame, node->number);
    return 0;
}

int sbk_nodes_take_frame(sbk_input *input, const sbk_frame *frame, sbk_message *message,
                         bool changed, sbk_error *error)
{
    sbk_merger *merger = input->merger;
    sbk_merged_node *node = find_node(input, frame->node, error);
    if (!node || check_order(node, message, error) != 0)
        return -1;
    sbk_departures_take(&merger->stream.departures, &node->attendance, input->kind, message);
    switch (frame->type) {
    case SBK_FRAME_OPERATIONS:
        return take_operations(input, node, *frame, error);
    case SBK_FRAME_RUN:
        start_node(merger, node, &message->run);
        if (merger->config.steady) {
            message->run.steady = merger->config.steady;
            message->run.steady_ns = merger->config.steady_ns;
            changed = true;
        }
        break;
    case SBK_FRAME_SERIES:
        node->series++;
        merger->stream.skew.end_to_end |= message->series.role == SBK_ROLE_END_TO_END;
        if (node->reducer)
            sbk_reducer_add_series(node->reducer, &message->series);
        break;
    case SBK_FRAME_SUMMARY:
        note_lateness(input);
        break;
    case SBK_FRAME_TICK:
        if (!node->reducer)
            break;
        sbk_reducer_add_tick(node->reducer, &message->tick);
        return 0;
    case SBK_FRAME_HOST:
        if (!node->reducer)
            break;
        sbk_reducer_add_host(node->reducer, &message->host);
        return 0;
    case SBK_FRAME_END:
        name_failures(input, node, &message->end);
        end_node(input, node, &message->end);
        return 0;
    default:
        break;
    }
    if (changed)
        sbk_put_message(&merger->output, frame->type, node->number, &message->run);
    else
        sbk_put_frame(&merger->output, frame, node->number);
    return 0;
}
