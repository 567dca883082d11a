/*
 * The stdio engine: fread and fwrite, seeking only where the access pattern jumps.
 *
 * With -buffer a write completes before the kernel has seen it. So that a full disk cannot lose it
 * afterwards, its space is taken first, a buffer's worth at a time. A record for which that fails
 * is written through, and succeeds or fails by itself.
 */
#include <errno.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/units.h"
#include "file/platform.h"
#include "file/worker.h"

#define UNKNOWN_POSITION UINT64_MAX

static int stdio_open(file_worker *worker, const sbk_worker_info *info, sbk_error *error)
{
    (void)info;
    for (uint32_t i = 0; i < worker->handle_count; i++) {
        open_file *handle = &worker->handles[i];
        handle->stream = fdopen(handle->fd, worker->writes ? "r+" : "r");
        if (!handle->stream)
            return sbk_fail_errno(error, errno, "cannot open %s", handle->file->name);
        if (worker->store->buffer) {
            handle->stream_buffer = sbk_alloc(1, SBK_MIB);
            setvbuf(handle->stream, handle->stream_buffer, _IOFBF, SBK_MIB);
        } else {
            setvbuf(handle->stream, NULL, _IONBF, 0);
        }
    }
    return 0;
}

static bool transfer(open_file *handle, const sbk_request *request)
{
    /* C demands a seek between reading and writing, too. */
    if ((handle->position != request->offset || handle->last_op != request->op) &&
        fseeko(handle->stream, (off_t)request->offset, SEEK_SET) != 0)
        return false;
    handle->position = request->offset + request->size;
    handle->last_op = request->op;
    const size_t size = (size_t)request->size;
    return (request->op == FILE_READ ? fread(request->buffer, 1, size, handle->stream)
                                     : fwrite(request->buffer, 1, size, handle->stream)) == size;
}

static bool make_room(open_file *handle, const sbk_request *request)
{
    data_file *file = handle->file;
    const uint64_t start = request->offset, end = start + request->size;
    if (end <= file->solid_end || (start >= handle->room_start && end <= handle->room_end) ||
        !S_ISREG(file->mode))
        return true;
    const uint64_t ahead =
        SBK_MAX(end, SBK_MIN(start + SBK_MIB, file->extent.offset + file->extent.length));
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && ahead > limit.rlim_cur)
        return false;
    file->ragged = true;
    if (platform_reserve(handle->fd, start, ahead - start) != 0 && errno != ENOTSUP)
        return false;
    handle->room_start = start;
    handle->room_end = ahead;
    return true;
}

static void empty_buffer(open_file *handle)
{
    if (fflush(handle->stream) == 0)
        return;
    handle->loss = errno;
    handle->position = UNKNOWN_POSITION;
    handle->file->refused_a_write = true;
}

static void stdio_execute(file_worker *worker, sbk_request *request)
{
    open_file *handle = worker_handle(worker, request);
    const bool buffers = handle->stream_buffer && request->op != FILE_READ;
    const bool through = buffers && (request->op == FILE_TRIM || !make_room(handle, request));
    if (through)
        empty_buffer(handle);
    errno = 0;
    if (request->op == FILE_TRIM) {
        worker_transfer(worker, request, 0);
    } else if (transfer(handle, request) && (!through || fflush(handle->stream) == 0)) {
        handle_note_write(handle, request);
    } else {
        if (buffers && !through)
            handle->loss = errno != 0 ? errno : EIO;
        worker_fail(worker, request, errno);
        clearerr(handle->stream);
        handle->position = UNKNOWN_POSITION;
    }
}

static int stdio_flush(open_file *handle)
{
    empty_buffer(handle);
    errno = handle->loss;
    handle->loss = 0;
    return errno == 0 ? 0 : -1;
}

/* The closing sync has already flushed the streams, and reported any failure. */
static void stdio_close(file_worker *worker)
{
    for (uint32_t i = 0; i < worker->handle_count; i++) {
        open_file *handle = &worker->handles[i];
        if (!handle->stream)
            continue;
        fclose(handle->stream);
        free(handle->stream_buffer);
        handle->fd = -1;
    }
}

const file_engine stdio_engine = {.name = "stdio",
                                  .open = stdio_open,
                                  .execute = stdio_execute,
                                  .flush = stdio_flush,
                                  .close = stdio_close};
