#include "stream/control.h"

#include <errno.h>
#include <poll.h>

#include "base/io.h"

#define READ_SIZE 65536

sbk_control_event sbk_control_next(sbk_control *control, int timeout_ms, sbk_message *message,
                                   sbk_error *error)
{
    sbk_frame frame;
    int found;
    while ((found = sbk_deframer_next(&control->deframer, &frame, error)) == 0) {
        const int ready =
            poll(&(struct pollfd){.fd = control->fd, .events = POLLIN}, 1, timeout_ms);
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready == 0)
            return SBK_CONTROL_QUIET;
        uint8_t *room = sbk_deframer_room(&control->deframer, READ_SIZE);
        const ssize_t got = sbk_read_some(control->fd, room, READ_SIZE);
        if (got == 0 || (got < 0 && errno == ECONNRESET))
            return SBK_CONTROL_CLOSED;
        if (got < 0) {
            sbk_fail_errno(error, errno, "control channel");
            return SBK_CONTROL_BROKEN;
        }
        control->deframer.bytes.size += (size_t)got;
    }
    if (found > 0 && sbk_message_decode(message, &frame, error) == 0)
        return SBK_CONTROL_MESSAGE;
    sbk_fail(error, "control channel: %s", error->text);
    return SBK_CONTROL_BROKEN;
}

void sbk_control_take_options(sbk_pairs *options, const sbk_options_frame *frame)
{
    for (size_t i = 0; i < frame->options.count; i++)
        if (sbk_pairs_get(options, frame->options.items[i].name))
            sbk_pairs_set(options, frame->options.items[i].name, NULL);
    sbk_pairs_add_all(options, &frame->options);
}

void sbk_control_free(sbk_control *control)
{
    sbk_deframer_free(&control->deframer);
}
