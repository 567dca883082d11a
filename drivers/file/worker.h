/* One worker's view of the files, and the engines that move its data. */
#ifndef SBK_FILE_WORKER_H
#define SBK_FILE_WORKER_H

#include "base/memory.h"
#include "file/file.h"

typedef struct open_file {
    data_file *file;
    int fd;
    uint64_t written_start, written_end;
    /* The stdio engine's. */
    FILE *stream;
    char *stream_buffer;
    uint64_t position;
    uint32_t last_op;
    uint64_t room_start, room_end; /* the range whose space is known to be there */
    int loss; /* the errno of a flush that lost completed writes, until a sync has reported it */
    /* The mmap engine's: `map` holds the file from byte `map_offset` on. */
    uint8_t *map;
    uint64_t map_offset;
    size_t map_size;
    uint64_t stripe; /* how many bytes one lock guards, or 0 if writers cannot meet */
} open_file;

typedef struct file_worker {
    file_store *store;
    const struct file_engine *engine;
    void *queue; /* an asynchronous engine's */
    bool writes;
    uint32_t handle_count; /* 1, except for a reader that follows writers to several files */
    open_file handles[];
} file_worker;

/* An engine has either execute, or submit and reap. close follows even a failed open. */
typedef struct file_engine {
    const char *name;
    bool can_be_direct;
    /* Once for each file that will be written. */
    int (*reserve)(data_file *file, sbk_error *error);
    int (*open)(file_worker *worker, const sbk_worker_info *info, sbk_error *error);
    void (*execute)(file_worker *worker, sbk_request *request);
    void (*submit)(file_worker *worker, sbk_request *request);
    uint32_t (*reap)(file_worker *worker, sbk_request **done, uint64_t timeout_ns);
    /* Hands the kernel what the engine holds back. Returns -1 with errno on failure. */
    int (*flush)(open_file *handle);
    void (*close)(file_worker *worker);
} file_engine;

extern const file_engine psync_engine, uring_engine, aio_engine, mmap_engine, stdio_engine;

/* Returns 0, or -1 with the reason why this build or this kernel has no io_uring. */
int uring_probe(sbk_error *error);

static inline open_file *worker_handle(file_worker *worker, const sbk_request *request)
{
    if (worker->handle_count == 1)
        return worker->handles;
    return &worker->handles[request->writer % worker->handle_count];
}

static inline void handle_note_write(open_file *handle, const sbk_request *request)
{
    if (request->op != FILE_WRITE)
        return;
    handle->written_start = SBK_MIN(handle->written_start, request->offset);
    handle->written_end = SBK_MAX(handle->written_end, request->offset + request->size);
}

/* Does what is left of a request after its first `done` bytes, with blocking calls. */
void worker_transfer(file_worker *worker, sbk_request *request, uint64_t done);
/* Completes a request from what the kernel answered: a count of bytes, or a negative errno. */
void worker_complete(file_worker *worker, sbk_request *request, int64_t result);
/* `code` is an errno value, or 0 if the transfer stopped short without one. */
void worker_fail(file_worker *worker, sbk_request *request, int code);

/* The driver's hooks. */
int worker_open(void *store, sbk_worker_info *info, void **opened, sbk_error *error);
void worker_execute(void *worker, sbk_request *request);
void worker_submit(void *worker, sbk_request *request);
uint32_t worker_reap(void *worker, sbk_request **done, uint64_t timeout_ns);
void worker_sync(void *worker, sbk_request *request);
void worker_describe(void *worker, const sbk_request *request, sbk_label *label);
int worker_close(void *worker, sbk_error *error);

#endif
