#include "merge-rig.h"

#include "stream/block.h"

void rig_open(test_rig *rig, sbk_merger_config config)
{
    config.lag_ns = LAG_NS;
    *rig = (test_rig){sbk_merger_new(&config), 1000 * SBK_SECOND};
}

void rig_close(test_rig *rig)
{
    sbk_merger_free(rig->merger);
    sbk_deframer_free(&rig->output);
    sbk_buffer_free(&rig->texts);
}

static void read_end(test_rig *rig, const sbk_message *message)
{
    rig->node_ends += message->node != SBK_WHOLE_STREAM;
    rig->streams += message->node == SBK_WHOLE_STREAM;
    rig->complete = message->end.complete;
    rig->last_reason = message->end.reason;
    for (size_t i = 0; i < message->end.failures.count; i++)
        sbk_buffer_printf(&rig->texts, "%s\n", message->end.failures.items[i].value);
}

static void read_frame(test_rig *rig, const sbk_frame *frame, const sbk_message *message)
{
    sbk_block block;
    if (frame->type == SBK_FRAME_RUN) {
        ck_assert_uint_eq(frame->node, ++rig->runs);
        rig->last_warmup_ns = message->run.warmup_ns;
    } else if (frame->type == SBK_FRAME_PREAMBLE) {
        rig->runs = rig->time_ns = 0;
    } else if (frame->type == SBK_FRAME_OPERATIONS) {
        for (sbk_block_open(&block, frame); sbk_block_next(&block); rig->operations++)
            rig->last_end_ns = block.last.end_ns;
    } else if (frame->type == SBK_FRAME_SUMMARY) {
        rig->operations += message->summary.operations;
        rig->last_end_ns = message->summary.last_ns;
    } else if (frame->type == SBK_FRAME_TICK && frame->node == SBK_WHOLE_STREAM) {
        ck_assert_uint_ge(message->tick.time_ns, rig->time_ns);
        rig->time_ns = message->tick.time_ns;
        rig->connections = message->tick.connections;
        rig->max_connections = message->tick.max_connections;
    } else if (frame->type == SBK_FRAME_FINDING) {
        sbk_buffer_printf(&rig->texts, "%s: %s\n", message->finding.code, message->finding.text);
    } else if (frame->type == SBK_FRAME_END) {
        read_end(rig, message);
    } else if (frame->type == SBK_FRAME_READY) {
        rig->readies[message->ready.step]++;
    }
    rig->pongs += frame->type == SBK_FRAME_PONG;
}

void rig_pass(test_rig *rig, uint64_t ns)
{
    sbk_merger_advance(rig->merger, rig->now_ns += ns);
    sbk_buffer *output = sbk_merger_output(rig->merger);
    sbk_deframer_feed(&rig->output, output->data, output->size);
    output->size = 0;
    sbk_frame frame;
    sbk_error error;
    int found;
    while ((found = sbk_deframer_next(&rig->output, &frame, &error)) > 0) {
        sbk_message message;
        ck_assert_int_eq(sbk_message_decode(&message, &frame, &error), 0);
        read_frame(rig, &frame, &message);
        sbk_message_free(&message);
    }
    ck_assert_int_eq(found, 0);
}

bool rig_says(test_rig *rig, const char *text)
{
    return strstr(sbk_buffer_text(&rig->texts), text) != NULL;
}

static void feed_buffer(test_rig *rig, sbk_input *input, sbk_buffer *bytes)
{
    sbk_input_feed(input, bytes->data, bytes->size, rig->now_ns);
    sbk_buffer_free(bytes);
}

void feed_preamble(test_rig *rig, sbk_input *input)
{
    sbk_buffer bytes = {0};
    sbk_put_preamble(&bytes);
    feed_buffer(rig, input, &bytes);
}

void feed(test_rig *rig, sbk_input *input, sbk_frame_type type, uint32_t node, const void *body)
{
    sbk_buffer bytes = {0};
    sbk_put_message(&bytes, type, node, body);
    feed_buffer(rig, input, &bytes);
}

void feed_start(test_rig *rig, sbk_input *input, sbk_run_frame run, sbk_role role)
{
    feed(rig, input, SBK_FRAME_RUN, 1, &run);
    feed(rig, input, SBK_FRAME_SERIES, 1, &(sbk_series_frame){.role = role, .op = "op"});
}

void feed_step(test_rig *rig, sbk_input *input, uint64_t time_ns)
{
    const sbk_record before = {0}, record = {time_ns - 1, 1000, 0, 4096, 1};
    sbk_record last = before;
    uint8_t stored[SBK_RECORD_MAX];
    const size_t size = (size_t)(sbk_record_store(stored, &last, &record) - stored);
    sbk_buffer bytes = {0};
    sbk_put_block(&bytes, 1, 0, &before, 1, stored, size);
    feed_buffer(rig, input, &bytes);
    feed(rig, input, SBK_FRAME_TICK, SBK_WHOLE_STREAM, &(sbk_tick_frame){time_ns});
}

void feed_end(test_rig *rig, sbk_input *input, uint64_t time_ns, bool complete)
{
    const sbk_end_frame end = {complete ? SBK_REASON_SECONDS : SBK_REASON_ERROR, complete, time_ns};
    feed(rig, input, SBK_FRAME_END, 1, &end);
    feed(rig, input, SBK_FRAME_END, SBK_WHOLE_STREAM, &end);
}
