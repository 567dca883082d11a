#include "merge/shift.h"

#include "base/memory.h"

static void move(uint64_t *time_ns, uint64_t shift_ns)
{
    *time_ns = SBK_MIN(*time_ns + shift_ns, SBK_TIME_MAX);
}

bool sbk_shift_message(sbk_message *message, uint64_t shift_ns)
{
    switch (message->type) {
    case SBK_FRAME_RUN:
        message->run.wall_start_ns -= SBK_MIN(message->run.wall_start_ns, shift_ns);
        move(&message->run.start_ns, shift_ns);
        move(&message->run.warmup_ns, shift_ns);
        return true;
    case SBK_FRAME_SUMMARY:
        move(&message->summary.start_ns, shift_ns);
        move(&message->summary.last_ns, shift_ns);
        return true;
    case SBK_FRAME_TICK:
        move(&message->tick.time_ns, shift_ns);
        return true;
    case SBK_FRAME_HOST:
        move(&message->host.time_ns, shift_ns);
        return true;
    case SBK_FRAME_PHASE:
        move(&message->phase.time_ns, shift_ns);
        return true;
    case SBK_FRAME_EXEMPLAR:
        move(&message->exemplar.end_ns, shift_ns);
        return true;
    case SBK_FRAME_END:
        move(&message->end.time_ns, shift_ns);
        move(&message->end.stopped_ns, shift_ns);
        if (message->end.flushed_ns)
            move(&message->end.flushed_ns, shift_ns);
        return true;
    default:
        return false;
    }
}

/* Records hold steps, so only the time in the block's header changes. */
void sbk_shift_operations(sbk_frame *frame, uint64_t shift_ns, sbk_buffer *scratch)
{
    sbk_cursor cursor = sbk_frame_cursor(frame);
    const uint64_t worker = sbk_get_varint(&cursor);
    const uint64_t count = sbk_get_varint(&cursor);
    const uint64_t before_ns = sbk_get_varint(&cursor);
    scratch->size = 0;
    sbk_put_varint(scratch, worker);
    sbk_put_varint(scratch, count);
    sbk_put_varint(scratch, before_ns + shift_ns);
    sbk_buffer_append(scratch, cursor.at, (size_t)(cursor.end - cursor.at));
    frame->payload = scratch->data;
    frame->size = scratch->size;
}
