#include "merge/hostsum.h"

#include "base/memory.h"

/* Whether the frame has the same readings in the same order, as all of a node's usually have. */
static bool continues(const sbk_host_sum *sum, const sbk_host_frame *frame)
{
    if (frame->machine != sum->frame.machine ||
        frame->time_ns - frame->span_ns != sum->frame.time_ns)
        return false;
    sbk_cursor cursor = frame->readings;
    size_t at = 0;
    for (sbk_reading reading; sbk_get_reading(&cursor, &reading); at++)
        if (at == sum->count || reading.scope != sum->readings[at].scope ||
            strcmp(reading.name, sum->readings[at].name) != 0)
            return false;
    return at == sum->count;
}

bool sbk_host_sum_add(sbk_host_sum *sum, const sbk_host_frame *frame)
{
    if (sum->count > 0 && !continues(sum, frame))
        return false;
    const uint64_t earlier_ns = sum->count > 0 ? sum->frame.span_ns : 0;
    sum->frame = *frame;
    sum->frame.span_ns += earlier_ns;
    sum->frame.readings = (sbk_cursor){0};
    sbk_cursor cursor = frame->readings;
    size_t at = 0;
    for (sbk_reading reading; sbk_get_reading(&cursor, &reading); at++) {
        sum->readings = sbk_grow(sum->readings, &sum->capacity, at + 1, sizeof reading);
        if (at < sum->count)
            sbk_amounts_add(&sum->readings[at].amounts, &reading.amounts);
        else
            sum->readings[sum->count++] = reading;
    }
    return true;
}

void sbk_host_sum_put(sbk_host_sum *sum, sbk_buffer *out, uint32_t node)
{
    if (sum->count == 0)
        return;
    sbk_buffer readings = {0};
    for (size_t i = 0; i < sum->count; i++)
        sbk_put_reading(&readings, &sum->readings[i]);
    sbk_host_frame frame = sum->frame;
    frame.readings = (sbk_cursor){readings.data, readings.data + readings.size};
    sbk_put_message(out, SBK_FRAME_HOST, node, &frame);
    sbk_buffer_free(&readings);
    sum->count = 0;
}

void sbk_host_sum_free(sbk_host_sum *sum)
{
    free(sum->readings);
    *sum = (sbk_host_sum){0};
}
