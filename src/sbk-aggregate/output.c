#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"

void agg_output_unblock(agg_output *output)
{
    output->stdout_flags = fcntl(STDOUT_FILENO, F_GETFL);
    output->unblocked = output->to_stdout && sbk_set_nonblocking(STDOUT_FILENO) == 0;
}

static int write_stdout(agg_output *output, agg_shared *shared, sbk_error *error)
{
    const sbk_buffer *stream = sbk_merger_output(shared->merger);
    if (output->written == stream->size)
        return 0;
    const ssize_t written =
        write(STDOUT_FILENO, stream->data + output->written, stream->size - output->written);
    if (written < 0 && errno != EAGAIN && errno != EINTR)
        return sbk_fail_errno(error, errno, "standard output");
    output->written += (size_t)SBK_MAX(written, 0);
    agg_wait_for(&shared->waits, STDOUT_FILENO, output->written < stream->size ? POLLOUT : 0);
    return 0;
}

int agg_output_flush(agg_output *output, agg_shared *shared, sbk_error *error)
{
    sbk_buffer *stream = sbk_merger_output(shared->merger);
    if (!output->to_stdout)
        output->written = stream->size;
    if (write_stdout(output, shared, error) != 0)
        return -1;
    const size_t unsent = stream->size - output->sent;
    output->sent += output->uplink
                        ? agg_uplink_send(output->uplink, stream->data + output->sent, unsent)
                        : unsent;
    const size_t delivered = SBK_MIN(output->written, output->sent);
    sbk_buffer_drop(stream, delivered);
    output->written -= delivered;
    output->sent -= delivered;
    /* The merger may have stopped for want of this room. */
    if (delivered > 0)
        agg_wait_until(&shared->waits, 0);
    return 0;
}

/* The flag belongs to the pipe's end, which the next command may write to as well. */
void agg_output_close(const agg_output *output)
{
    if (output->unblocked)
        fcntl(STDOUT_FILENO, F_SETFL, output->stdout_flags);
}
