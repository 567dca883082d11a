/* The stdio engine: fread and fwrite, seeking only where the access pattern jumps. */
#include <errno.h>

#include "base/memory.h"
#include "base/units.h"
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

static void stdio_execute(file_worker *worker, sbk_request *request)
{
    open_file *handle = worker_handle(worker, request);
    errno = 0;
    if (request->op == FILE_TRIM) {
        worker_transfer(worker, request, 0);
    } else if (transfer(handle, request)) {
        handle_note_write(handle, request);
    } else {
        worker_fail(worker, request, errno);
        clearerr(handle->stream);
        handle->position = UNKNOWN_POSITION;
    }
}

static int stdio_flush(open_file *handle)
{
    return fflush(handle->stream) == 0 ? 0 : -1;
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
