/* What every engine's workers do alike. The blocking transfer here is also the psync engine. */
#include "file/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "file/platform.h"

#define CACHE_LINE 64

void worker_fail(file_worker *worker, sbk_request *request, int code)
{
    static const char *const verbs[] = {"write", "read", "trim"};
    const sbk_host *host = worker->store->job->host;
    data_file *file = worker_handle(worker, request)->file;
    if (request->op == FILE_WRITE)
        file->ragged = file->refused_a_write = true;
    if (code != 0)
        host->fail(request, platform_errno_name(code), "cannot %s %s: %s", verbs[request->op],
                   file->name, strerror(code));
    else if (request->op == FILE_WRITE)
        host->fail(request, "short write", "%s took only part of a record", file->name);
    else
        host->fail(request, "short read", "%s ends before the record does", file->name);
}

void worker_transfer(file_worker *worker, sbk_request *request, uint64_t done)
{
    open_file *handle = worker_handle(worker, request);
    if (request->op == FILE_TRIM) {
        if (platform_trim(handle->fd, handle->file->mode, request->offset, request->size) != 0)
            worker_fail(worker, request, errno);
        return;
    }
    /* After a short write, it is the next one that tells the cause. */
    while (done < request->size) {
        char *const at = (char *)request->buffer + done;
        const size_t size = (size_t)SBK_MIN(request->size - done, SBK_GIB);
        const off_t offset = (off_t)(request->offset + done);
        const ssize_t moved = request->op == FILE_READ ? pread(handle->fd, at, size, offset)
                                                       : pwrite(handle->fd, at, size, offset);
        if (moved > 0) {
            done += (uint64_t)moved;
        } else if (moved == 0 || errno != EINTR) {
            worker_fail(worker, request, moved == 0 ? 0 : errno);
            return;
        }
    }
    handle_note_write(handle, request);
}

void worker_complete(file_worker *worker, sbk_request *request, int64_t result)
{
    if (result < 0)
        worker_fail(worker, request, (int)-result);
    else if (request->op != FILE_TRIM)
        worker_transfer(worker, request, (uint64_t)result);
}

static void psync_execute(file_worker *worker, sbk_request *request)
{
    worker_transfer(worker, request, 0);
}

const file_engine psync_engine = {.name = "psync", .can_be_direct = true, .execute = psync_execute};

/* Workers that shared a descriptor would contend for it, and muddle each other's read-ahead. */
static int open_handle(const file_worker *worker, open_file *handle, sbk_error *error)
{
    const file_store *store = worker->store;
    handle->written_start = UINT64_MAX;
    handle->fd = file_reopen(handle->file, worker->writes);
    if (handle->fd < 0 || (store->direct && platform_set_direct(handle->fd, true) != 0))
        return sbk_fail_errno(error, errno, "cannot open %s", handle->file->name);
    posix_fadvise(handle->fd, 0, 0,
                  store->job->access == SBK_SEQUENTIAL ? POSIX_FADV_SEQUENTIAL : POSIX_FADV_RANDOM);
    return 0;
}

int worker_open(void *opaque, sbk_worker_info *info, void **opened, sbk_error *error)
{
    file_store *store = opaque;
    store->open_workers++;
    const bool follows_all = store->job->mixed && !info->writes;
    const uint32_t count = follows_all ? store->file_count : 1;
    file_worker *worker = sbk_alloc_aligned(
        CACHE_LINE, sizeof *worker + count * sizeof worker->handles[0] + CACHE_LINE);
    worker->store = store;
    worker->engine = store->engine;
    worker->writes = info->writes;
    if (deals_files(store))
        info->extent = layout_for_worker(store, info);

    int result = 0;
    while (result == 0 && worker->handle_count < count) {
        const uint32_t number = follows_all ? worker->handle_count : info->number;
        open_file *handle = &worker->handles[worker->handle_count++];
        handle->file = &store->files[number % store->file_count];
        result = open_handle(worker, handle, error);
    }
    if (result == 0 && worker->engine->open)
        result = worker->engine->open(worker, info, error);
    if (result == 0)
        *opened = worker;
    else
        worker_close(worker, &(sbk_error){""});
    return result;
}

void worker_execute(void *opaque, sbk_request *request)
{
    file_worker *worker = opaque;
    request->endpoint = worker_handle(worker, request)->file->target;
    worker->engine->execute(worker, request);
}

void worker_submit(void *opaque, sbk_request *request)
{
    file_worker *worker = opaque;
    request->endpoint = worker_handle(worker, request)->file->target;
    worker->engine->submit(worker, request);
}

uint32_t worker_reap(void *opaque, sbk_request **done, uint64_t timeout_ns)
{
    file_worker *worker = opaque;
    return worker->engine->reap(worker, done, timeout_ns);
}

void worker_sync(void *opaque, sbk_request *request)
{
    file_worker *worker = opaque;
    open_file *handle = worker->handles;
    request->endpoint = handle->file->target;
    if ((worker->engine->flush && worker->engine->flush(handle) != 0) ||
        (!S_ISCHR(handle->file->mode) && fdatasync(handle->fd) != 0))
        worker->store->job->host->fail(request, platform_errno_name(errno), "cannot sync %s: %s",
                                       handle->file->name, strerror(errno));
}

/* The engine names the endpoint and the offset; in a directory, those do not say which file. */
void worker_describe(void *opaque, const sbk_request *request, sbk_label *label)
{
    file_worker *worker = opaque;
    const file_store *store = worker->store;
    const char *name = worker_handle(worker, request)->file->name;
    if (store->file_each)
        snprintf(label->key, sizeof label->key, "%s offset %" PRIu64,
                 store->targets.count > 1 ? strrchr(name, '/') + 1 : name, request->offset);
}

int worker_close(void *opaque, sbk_error *error)
{
    file_worker *worker = opaque;
    if (worker->engine->close)
        worker->engine->close(worker);
    int result = 0;
    for (uint32_t i = 0; i < worker->handle_count; i++) {
        const open_file *handle = &worker->handles[i];
        if (handle->written_end > 0)
            handle->file->written[handle->file->written_count++] =
                (sbk_extent){handle->written_start, handle->written_end - handle->written_start};
        if (handle->fd >= 0 && close(handle->fd) != 0)
            result = sbk_fail_errno(error, errno, "cannot close %s", handle->file->name);
    }
    if (--worker->store->open_workers == 0)
        sharing_end_load(worker->store);
    free(worker);
    return result;
}
