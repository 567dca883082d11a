/* The io_uring engine: one ring per worker, and one system call per batch. */
#include "file/worker.h"

#ifdef HAVE_URING
#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define DISCARD_COMMAND _IO(0x12, 0)

typedef struct uring_queue {
    struct io_uring ring;
    bool fixed_files, fixed_buffers;
    uint32_t in_flight;
} uring_queue;

static int start_ring(struct io_uring *ring, uint32_t depth)
{
#ifdef IORING_SETUP_DEFER_TASKRUN
    /* Completions then wait until they are asked for, instead of interrupting the worker. */
    if (io_uring_queue_init(depth, ring,
                            IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                                IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL) == 0)
        return 0;
#endif
    return io_uring_queue_init(depth, ring, 0);
}

int uring_probe(sbk_error *error)
{
    struct io_uring ring;
    const int result = start_ring(&ring, 1);
    if (result < 0)
        return sbk_fail_errno(error, -result, "io_uring is not available");
    const bool has_timeouts = ring.features & IORING_FEAT_EXT_ARG;
    io_uring_queue_exit(&ring);
    return has_timeouts ? 0 : sbk_fail(error, "the io_uring engine needs Linux 5.11 or later");
}

static int uring_open(file_worker *worker, const sbk_worker_info *info, sbk_error *error)
{
    uring_queue *queue = sbk_alloc(1, sizeof *queue);
    const int result = start_ring(&queue->ring, worker->store->depth);
    if (result < 0) {
        free(queue);
        return sbk_fail_errno(error, -result, "cannot set up an io_uring");
    }
    /* Registering saves work in every operation. Limits may forbid it, and it is not essential. */
    const struct iovec buffers = {info->buffers, info->buffers_size};
    queue->fixed_buffers = worker->store->direct && info->buffers &&
                           io_uring_register_buffers(&queue->ring, &buffers, 1) == 0;
    queue->fixed_files = worker->handle_count == 1 &&
                         io_uring_register_files(&queue->ring, &worker->handles[0].fd, 1) == 0;
    worker->queue = queue;
    return 0;
}

static void prepare_trim(struct io_uring_sqe *entry, int fd, mode_t mode,
                         const sbk_request *request)
{
    if (S_ISREG(mode)) {
        io_uring_prep_fallocate(entry, fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                (off_t)request->offset, (off_t)request->size);
        return;
    }
#ifdef IORING_SETUP_SQE128
    io_uring_prep_rw(IORING_OP_URING_CMD, entry, fd, NULL, 0, 0);
    entry->cmd_op = DISCARD_COMMAND;
    entry->addr = request->offset;
    entry->addr3 = request->size;
#else
    /* An operation that no kernel knows, so that the completion falls back to the ioctl. */
    io_uring_prep_rw(UINT8_MAX, entry, fd, NULL, 0, 0);
#endif
}

static void uring_submit(file_worker *worker, sbk_request *request)
{
    uring_queue *queue = worker->queue;
    const open_file *handle = worker_handle(worker, request);
    const int fd = queue->fixed_files ? 0 : handle->fd;
    /* The ring has an entry for every slot, so this cannot fail. */
    struct io_uring_sqe *entry = io_uring_get_sqe(&queue->ring);
    if (request->op == FILE_TRIM) {
        prepare_trim(entry, fd, handle->file->mode, request);
    } else {
        static const int codes[2][2] = {{IORING_OP_WRITE, IORING_OP_READ},
                                        {IORING_OP_WRITE_FIXED, IORING_OP_READ_FIXED}};
        io_uring_prep_rw(codes[queue->fixed_buffers][request->op], entry, fd, request->buffer,
                         (unsigned)SBK_MIN(request->size, SBK_GIB), request->offset);
    }
    io_uring_sqe_set_flags(entry, queue->fixed_files ? IOSQE_FIXED_FILE : 0);
    io_uring_sqe_set_data(entry, request);
    queue->in_flight++;
}

/* An interrupted or refused call leaves the entries queued, and the next one sends them. */
static void send_and_wait(struct io_uring *ring, uint64_t timeout_ns)
{
    struct __kernel_timespec timeout = {.tv_sec = (int64_t)(timeout_ns / SBK_SECOND),
                                        .tv_nsec = (long long)(timeout_ns % SBK_SECOND)};
    struct io_uring_cqe *first = NULL;
#ifdef IORING_SETUP_DEFER_TASKRUN
    if (timeout_ns == 0)
        io_uring_submit(ring);
    else
        io_uring_submit_and_wait_timeout(ring, &first, 1, &timeout, NULL);
#else
    io_uring_submit(ring);
    if (timeout_ns > 0)
        io_uring_wait_cqe_timeout(ring, &first, &timeout);
#endif
}

static uint32_t uring_reap(file_worker *worker, sbk_request **done, uint64_t timeout_ns)
{
    uring_queue *queue = worker->queue;
    send_and_wait(&queue->ring, timeout_ns);

    uint32_t count = 0;
    unsigned head = 0;
    struct io_uring_cqe *completion = NULL;
    io_uring_for_each_cqe(&queue->ring, head, completion)
    {
        sbk_request *request = io_uring_cqe_get_data(completion);
        /* Before Linux 6.12 a ring cannot discard on a device. */
        if (request->op == FILE_TRIM &&
            (completion->res == -EOPNOTSUPP || completion->res == -EINVAL))
            worker_transfer(worker, request, 0);
        else if (completion->res == -ECANCELED)
            worker->store->job->host->fail(request, "ECANCELED",
                                           "io_uring cancelled it, as when it can start no thread");
        else
            worker_complete(worker, request, completion->res);
        done[count++] = request;
    }
    io_uring_cq_advance(&queue->ring, count);
    queue->in_flight -= count;
    return count;
}

/* A transfer that has reached the device cannot be called back, and its buffer is still in use. */
static void uring_close(file_worker *worker)
{
    uring_queue *queue = worker->queue;
    if (!queue)
        return;
    queue->in_flight -= io_uring_sq_ready(&queue->ring);
    while (queue->in_flight > 0) {
        struct io_uring_cqe *completion = NULL;
        const int result = io_uring_wait_cqe(&queue->ring, &completion);
        if (result == 0) {
            io_uring_cqe_seen(&queue->ring, completion);
            queue->in_flight--;
        } else if (result != -EINTR) {
            break;
        }
    }
    /* A ring is torn down in the background, and would keep the file system busy after the run. */
    if (queue->fixed_files)
        io_uring_unregister_files(&queue->ring);
    io_uring_queue_exit(&queue->ring);
    free(queue);
}

const file_engine uring_engine = {.name = "io_uring",
                                  .can_be_direct = true,
                                  .open = uring_open,
                                  .submit = uring_submit,
                                  .reap = uring_reap,
                                  .close = uring_close};

#else

int uring_probe(sbk_error *error)
{
    return sbk_fail(error,
                    "built without the io_uring engine, which needs the package liburing-dev");
}

const file_engine uring_engine = {.name = "io_uring"};

#endif
