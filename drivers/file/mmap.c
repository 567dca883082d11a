/* The mmap engine: an operation is a copy to or from a shared mapping. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/units.h"
#include "file/worker.h"

#define STRIPE (64 * SBK_KIB)
#define STRIPE_LOCKS 1021 /* a prime, so that no stride of the writers falls on a few of them */

/* The kernel orders two writes to one place, but nothing orders two copies, so these locks do. */
static struct {
    _Alignas(64) pthread_mutex_t mutex;
} stripe_locks[STRIPE_LOCKS];

static void start_stripe_locks(void)
{
    for (size_t i = 0; i < STRIPE_LOCKS; i++)
        pthread_mutex_init(&stripe_locks[i].mutex, NULL);
}

/* With one size, random and shuffled writers keep to records of their own, if there are enough. */
static uint64_t choose_stripe(const file_store *store, const data_file *file)
{
    const sbk_job *job = store->job;
    if (job->writers < 2 || deals_files(store))
        return 0;
    if (job->min_size != job->max_size)
        return STRIPE;
    const bool apart = (job->access == SBK_RANDOM || job->access == SBK_SHUFFLE) &&
                       file->extent.length / job->max_size >= job->writers;
    return apart ? 0 : job->max_size;
}

/* Where a mapping reports a failed device or a file cut short by SIGBUS, a copy jumps to here. */
static _Thread_local sigjmp_buf *volatile copy_escape;

static void on_bus_error(int number)
{
    if (copy_escape)
        siglongjmp(*copy_escape, 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_bus_errors(void)
{
    copy_escape = NULL; /* allocates this thread's copy, which the handler could not do */
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error, .sa_flags = SA_NODEFER},
              NULL);
    sigset_t bus;
    sigemptyset(&bus);
    sigaddset(&bus, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &bus, NULL);
}

/* A mapping can neither grow a file nor name a full disk, so the space is taken first. */
static int mmap_reserve(data_file *file, sbk_error *error)
{
    if (!S_ISREG(file->mode))
        return 0;
    file->ragged = true;
    const int code =
        posix_fallocate(file->claim.fd, (off_t)file->extent.offset, (off_t)file->extent.length);
    return code == 0 ? 0 : sbk_fail_errno(error, code, "cannot make room in %s", file->name);
}

static int map_file(const file_worker *worker, open_file *handle, sbk_error *error)
{
    const sbk_extent extent = handle->file->extent;
    const uint64_t slack = extent.offset % (uint64_t)sysconf(_SC_PAGESIZE);
    if (extent.length > SIZE_MAX - slack)
        return sbk_fail(error, "%s is too large to map: set -filesize", handle->file->name);
    handle->map_offset = extent.offset - slack;
    handle->map_size = (size_t)(extent.length + slack);
    void *map = mmap(NULL, handle->map_size, worker->writes ? PROT_READ | PROT_WRITE : PROT_READ,
                     MAP_SHARED, handle->fd, (off_t)handle->map_offset);
    if (map == MAP_FAILED)
        return sbk_fail_errno(error, errno, "cannot map %s", handle->file->name);
    handle->map = map;
    handle->stripe = choose_stripe(worker->store, handle->file);
    const bool sequential = worker->store->job->access == SBK_SEQUENTIAL;
    posix_madvise(map, handle->map_size, sequential ? POSIX_MADV_SEQUENTIAL : POSIX_MADV_RANDOM);
    return 0;
}

static int mmap_open(file_worker *worker, const sbk_worker_info *info, sbk_error *error)
{
    (void)info;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_stripe_locks);
    catch_bus_errors();
    for (uint32_t i = 0; i < worker->handle_count; i++)
        if (map_file(worker, &worker->handles[i], error) != 0)
            return -1;
    return 0;
}

static bool copy(void *to, const void *from, size_t size)
{
    sigjmp_buf escape;
    if (sigsetjmp(escape, 0) != 0) {
        copy_escape = NULL;
        return false;
    }
    copy_escape = &escape;
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, from, size);
    atomic_signal_fence(memory_order_seq_cst);
    copy_escape = NULL;
    return true;
}

static bool copy_in(const open_file *handle, uint8_t *to, const sbk_request *request)
{
    const uint64_t stripe = handle->stripe, start = request->offset - handle->file->extent.offset;
    if (stripe == 0)
        return copy(to, request->buffer, (size_t)request->size);
    bool copied = true;
    for (size_t done = 0, size; copied && done < request->size; done += size) {
        pthread_mutex_t *lock = &stripe_locks[(start + done) / stripe % STRIPE_LOCKS].mutex;
        size = (size_t)SBK_MIN(request->size - done, stripe - (start + done) % stripe);
        pthread_mutex_lock(lock);
        copied = copy(to + done, (const uint8_t *)request->buffer + done, size);
        pthread_mutex_unlock(lock);
    }
    return copied;
}

static void mmap_execute(file_worker *worker, sbk_request *request)
{
    open_file *handle = worker_handle(worker, request);
    uint8_t *const at = handle->map + (request->offset - handle->map_offset);
    const size_t size = (size_t)request->size;
    if (request->op == FILE_TRIM)
        worker_transfer(worker, request, 0);
    else if (request->op == FILE_READ ? copy(request->buffer, at, size)
                                      : copy_in(handle, at, request))
        handle_note_write(handle, request);
    else
        worker_fail(worker, request, EIO);
}

static int mmap_flush(open_file *handle)
{
    return msync(handle->map, handle->map_size, MS_SYNC);
}

static void mmap_close(file_worker *worker)
{
    for (uint32_t i = 0; i < worker->handle_count; i++)
        if (worker->handles[i].map)
            munmap(worker->handles[i].map, worker->handles[i].map_size);
}

const file_engine mmap_engine = {.name = "mmap",
                                 .reserve = mmap_reserve,
                                 .open = mmap_open,
                                 .execute = mmap_execute,
                                 .flush = mmap_flush,
                                 .close = mmap_close};
