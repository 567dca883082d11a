#include "pipeline/orders.h"

#include "base/io.h"
#include "stream/messages.h"

static void send_frames(int fd, sbk_buffer *frames)
{
    sbk_write_all(fd, frames->data, frames->size);
    sbk_buffer_free(frames);
}

int sbk_orders_check(const sbk_pairs *options, sbk_error *error)
{
    const size_t framing = 16; /* more than the lengths and terminators of a pair take */
    size_t size = framing;
    for (size_t i = 0; i < options->count; i++)
        size += strlen(options->items[i].name) + strlen(options->items[i].value) + framing;
    return size <= SBK_FRAME_MAX ? 0 : sbk_fail(error, "the options take more than 1 MiB");
}

void sbk_order_begin(int fd, const sbk_pairs *options)
{
    sbk_buffer frames = {0};
    sbk_put_preamble(&frames);
    if (options->count > 0)
        sbk_put_message(&frames, SBK_FRAME_OPTIONS, SBK_WHOLE_STREAM,
                        &(sbk_options_frame){*options});
    send_frames(fd, &frames);
}

void sbk_order_go(int fd)
{
    sbk_buffer frames = {0};
    sbk_put_message(&frames, SBK_FRAME_GO, SBK_WHOLE_STREAM, &(sbk_go_frame){0});
    send_frames(fd, &frames);
}

void sbk_order_stop(int fd)
{
    sbk_buffer frames = {0};
    sbk_put_message(&frames, SBK_FRAME_STOP, SBK_WHOLE_STREAM, &(sbk_stop_frame){SBK_REASON_STOP});
    send_frames(fd, &frames);
}
