/* The POSIX AIO engine, for many operations in flight where there is no io_uring. */
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "file/worker.h"

/* glibc runs one operation at a time for each descriptor, so the slots are spread over several. */
#define MOST_LANES 64

typedef struct aio_slot {
    struct aiocb block;
    sbk_request *request; /* NULL while the slot is free */
} aio_slot;

typedef struct aio_queue {
    aio_slot *slots;
    const struct aiocb **pending; /* by slot; NULL for a request that was over when submitted */
    uint32_t depth, already_over;
    int lanes[MOST_LANES];
    uint32_t lane_count;
} aio_queue;

static int aio_open(file_worker *worker, const sbk_worker_info *info, sbk_error *error)
{
    (void)info;
    aio_queue *queue = worker->queue = sbk_alloc(1, sizeof *queue);
    queue->depth = worker->store->depth;
    queue->slots = sbk_alloc(worker->store->depth, sizeof *queue->slots);
    queue->pending = sbk_alloc(worker->store->depth, sizeof(const struct aiocb *));
    const uint32_t lanes = SBK_MIN(worker->store->depth, MOST_LANES);
#ifdef __GLIBC__
    const sbk_job *job = worker->store->job;
    const int threads = (int)(lanes * (job->writers + job->readers));
    aio_init(&(struct aioinit){.aio_threads = threads, .aio_num = threads, .aio_idle_time = 1});
#endif
    while (worker->handle_count == 1 && queue->lane_count < lanes) {
        const int lane = fcntl(worker->handles[0].fd, F_DUPFD_CLOEXEC, 0);
        if (lane < 0)
            return sbk_fail_errno(error, errno, "cannot open %s", worker->handles[0].file->name);
        queue->lanes[queue->lane_count++] = lane;
    }
    return 0;
}

static void aio_submit(file_worker *worker, sbk_request *request)
{
    aio_queue *queue = worker->queue;
    aio_slot *slot = &queue->slots[request->slot];
    slot->request = request;
    slot->block = (struct aiocb){.aio_fildes = queue->lane_count > 0
                                                   ? queue->lanes[request->slot % queue->lane_count]
                                                   : worker_handle(worker, request)->fd,
                                 .aio_offset = (off_t)request->offset,
                                 .aio_buf = request->buffer,
                                 .aio_nbytes = (size_t)SBK_MIN(request->size, SBK_GIB),
                                 .aio_sigevent.sigev_notify = SIGEV_NONE};
    if (request->op == FILE_TRIM) {
        worker_transfer(worker, request, 0);
    } else if ((request->op == FILE_READ ? aio_read(&slot->block) : aio_write(&slot->block)) != 0) {
        worker_fail(worker, request, errno);
    } else {
        queue->pending[request->slot] = &slot->block;
        return;
    }
    request->completed_ns = worker->store->job->host->now();
    queue->already_over++;
}

static uint32_t aio_reap(file_worker *worker, sbk_request **done, uint64_t timeout_ns)
{
    aio_queue *queue = worker->queue;
    const struct timespec timeout = sbk_timespec(timeout_ns);
    if (queue->already_over == 0 && timeout_ns > 0)
        aio_suspend(queue->pending, (int)queue->depth, &timeout);
    queue->already_over = 0;

    uint32_t count = 0;
    for (uint32_t i = 0; i < queue->depth; i++) {
        aio_slot *slot = &queue->slots[i];
        if (queue->pending[i]) {
            const int code = aio_error(&slot->block);
            if (code == EINPROGRESS)
                continue;
            const ssize_t moved = aio_return(&slot->block);
            worker_complete(worker, slot->request, code != 0 ? -code : moved);
            queue->pending[i] = NULL;
        }
        if (slot->request)
            done[count++] = slot->request;
        slot->request = NULL;
    }
    return count;
}

static void aio_close(file_worker *worker)
{
    aio_queue *queue = worker->queue;
    if (!queue)
        return;
    for (uint32_t i = 0; i < queue->depth; i++)
        while (queue->pending[i] && aio_error(queue->pending[i]) == EINPROGRESS)
            aio_suspend(&queue->pending[i], 1, NULL);
    while (queue->lane_count > 0)
        close(queue->lanes[--queue->lane_count]);
    free(queue->pending);
    free(queue->slots);
    free(queue);
}

const file_engine aio_engine = {.name = "aio",
                                .can_be_direct = true,
                                .open = aio_open,
                                .submit = aio_submit,
                                .reap = aio_reap,
                                .close = aio_close};
