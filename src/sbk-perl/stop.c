#include <errno.h>

#include "base/io.h"
#include "formats.h"

static int send_stop(sbk_output *self, const sbk_results *results, sbk_error *error)
{
    (void)self;
    sbk_buffer frame = {0};
    sbk_put_message(&frame, SBK_FRAME_STOP, SBK_WHOLE_STREAM, &(sbk_stop_frame){SBK_REASON_STEADY});
    const int fd = (int)results->settings->options.stop_fd;
    const int code = sbk_write_all(fd, frame.data, frame.size) == 0 ? 0 : errno;
    sbk_buffer_free(&frame);
    const bool ended_anyway = code == EPIPE || code == ECONNRESET;
    return code && !ended_anyway ? sbk_fail_errno(error, code, "-stop-fd %d", fd) : 0;
}

sbk_output *stop_output(void)
{
    static sbk_output output = {.steady = send_stop};
    return &output;
}
