/* The csv driver: writers append rows to a file, and readers take the next one in turn. */
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include <sbk/driver.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "csv/sheet.h"

#define LONGEST_WAIT (10 * SBK_MILLISECOND)

enum {
    APPEND,
    NEXT
};

typedef struct csv_store {
    const char *path;
    uint64_t filesize;
    const sbk_job *job;
    /* The kernel reports a failed write-back once, though it may have lost any writer's rows. */
    _Atomic uint64_t failed_syncs;
    atomic_int sync_errno;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t appended, drained;
    csv_sheet sheet;
    uint64_t length, rows; /* of the whole rows written since the file was last empty */
} csv_store;

typedef struct csv_worker {
    csv_store *store;
    uint32_t number;
    uint64_t appended;
    sbk_buffer row, payload;
    uint64_t row_number;   /* of the last one read, from 1 */
    uint64_t failed_syncs; /* how many of the store's this worker has reported */
} csv_worker;

static void fail_errno(const csv_store *store, sbk_request *request, const char *verb, int code)
{
    store->job->host->fail(request, strerror(code), "cannot %s %s: %s", verb, store->path,
                           strerror(code));
}

/* Empties a file that has no room for `size` more bytes, once this run's readers have had it all.
 */
static bool make_room(csv_store *store, size_t size, sbk_request *request)
{
    const sbk_host *host = store->job->host;
    while (store->length > 0 && store->length + size > store->sheet.limit) {
        if (store->job->mixed && store->sheet.reader.count < store->rows) {
            if (host->stopping() || host->cancelled()) {
                request->status = SBK_TIMEOUT;
                return false;
            }
            sbk_cond_wait_ns(&store->drained, &store->lock, LONGEST_WAIT);
        } else if (ftruncate(store->sheet.claim.fd, 0) == 0) {
            store->length = store->rows = 0;
            rows_rewind(&store->sheet.reader);
            host->count("file-emptied", 1);
        } else {
            fail_errno(store, request, "empty", errno);
            return false;
        }
    }
    return true;
}

static void write_row(csv_store *store, const sbk_buffer *row, sbk_request *request)
{
    const int fd = store->sheet.claim.fd;
    if (sbk_write_all(fd, row->data, row->size) == 0) {
        store->length += row->size;
        store->rows++;
    } else {
        const int code = errno;
        const bool whole = ftruncate(fd, (off_t)store->length) == 0;
        fail_errno(store, request, whole ? "write" : "finish the last row of", code);
    }
}

static void append(csv_worker *worker, sbk_request *request)
{
    csv_store *store = worker->store;
    rows_encode(&worker->row, worker->appended++ * store->job->writers + worker->number,
                request->buffer, (size_t)request->size);
    pthread_mutex_lock(&store->lock);
    if (make_room(store, worker->row.size, request))
        write_row(store, &worker->row, request);
    pthread_mutex_unlock(&store->lock);
    if (store->job->mixed)
        pthread_cond_signal(&store->appended);
}

/* Whether rows are to come: from this run's writers, or from another's that emptied the file. */
static bool expects_rows(const csv_store *store)
{
    return store->job->mixed || (store->sheet.reader.watchful && store->sheet.reader.count == 0);
}

static int take_row(csv_store *store, sbk_buffer *row, sbk_error *error)
{
    const sbk_job *job = store->job;
    const int result = rows_next(&store->sheet.reader, row, error);
    if (result != 0)
        return result;
    if (expects_rows(store)) {
        pthread_cond_broadcast(&store->drained);
        sbk_cond_wait_ns(&store->appended, &store->lock, LONGEST_WAIT);
    } else if (!job->once && job->records == 0) {
        job->host->finding("reread", "the readers came to the end of %s and began again",
                           store->path);
        rows_rewind(&store->sheet.reader);
    }
    return rows_next(&store->sheet.reader, row, error);
}

static void next(csv_worker *worker, sbk_request *request)
{
    csv_store *store = worker->store;
    const sbk_host *host = store->job->host;
    sbk_error error;
    pthread_mutex_lock(&store->lock);
    const int result = take_row(store, &worker->row, &error);
    const bool expected = result == 0 && expects_rows(store);
    worker->row_number = store->sheet.reader.count + (result < 0);
    pthread_mutex_unlock(&store->lock);
    if (result < 0) {
        host->fail(request, "unreadable", "cannot read %s: %s", store->path, error.text);
    } else if (result == 0) {
        request->status = expected ? SBK_EMPTY : SBK_END;
    } else {
        const sbk_buffer *record = rows_record(host, &worker->row, &worker->payload);
        request->bytes = record->size;
        if (store->job->wants_data)
            host->receive(request, record->data, record->size, true);
    }
}

static void execute(void *worker, sbk_request *request)
{
    if (request->op == APPEND)
        append(worker, request);
    else
        next(worker, request);
}

static void describe(void *worker, const sbk_request *request, sbk_label *label)
{
    if (request->op == NEXT)
        snprintf(label->key, sizeof label->key, "row %" PRIu64, ((csv_worker *)worker)->row_number);
}

static void sync_file(void *opaque, sbk_request *request)
{
    csv_worker *worker = opaque;
    csv_store *store = worker->store;
    if (fdatasync(store->sheet.claim.fd) != 0) {
        store->sync_errno = errno;
        store->failed_syncs++;
    }
    const uint64_t failed = store->failed_syncs;
    if (failed != worker->failed_syncs)
        fail_errno(store, request, "sync", store->sync_errno);
    worker->failed_syncs = failed;
}

static int configure(void *opaque, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    csv_store *store = opaque;
    store->job = job;
    store->sheet = (csv_sheet){job, store->path, .claim.fd = -1};
    can->local = true;
    /* A run that may outlive a failed sync must not count the writes which that sync lost. */
    can->transactional = job->sync_every > 0 && job->host->given("max-errors");
    pthread_mutex_init(&store->lock, NULL);
    sbk_cond_init(&store->appended);
    sbk_cond_init(&store->drained);
    if (job->stall_ns > 0 && job->host->given("stall-seconds"))
        return sbk_fail(error, "-stall-seconds has no effect: the csv driver has no server");
    if (job->dataset)
        return sbk_fail(error, "the csv driver has no -dataset: give each its own -file");
    if (job->cleanup && !job->writes && !job->cleanup_only)
        return sbk_fail(error, "readers make nothing to clean up: -cleanup only removes the file");
    if (job->writes && store->filesize > 0 && store->filesize / 2 <= job->max_size)
        return sbk_fail(error, "-filesize is less than one row");
    if (job->writes && job->reads && !job->mixed)
        return sbk_fail(error, "the csv driver has no -mix: give -writers and -readers instead");
    if (job->writes && (job->min_size == 0 || job->max_size > CSV_LARGEST_RECORD))
        return sbk_fail(error, "a CSV record holds at least a byte and at most 16 MiB");
    return 0;
}

static int open_file(void *opaque, sbk_target *target, sbk_error *error)
{
    csv_store *store = opaque;
    const sbk_job *job = store->job;
    if (sheet_open(&store->sheet, store->filesize, error) != 0)
        return -1;
    target->buffered = job->writes;
    job->host->fact("acknowledged", "the page cache");
    if (job->reads || job->sync_every != 1)
        job->host->finding("page-cache", "rows pass through the page cache, so latency is mostly "
                                         "that of memory instead of storage");
    return 0;
}

static int open_worker(void *store, sbk_worker_info *info, void **opened, sbk_error *error)
{
    (void)error;
    csv_worker *worker = *opened = sbk_alloc(1, sizeof *worker);
    *worker = (csv_worker){store, info->number};
    return 0;
}

static int close_worker(void *opaque, sbk_error *error)
{
    (void)error;
    csv_worker *worker = opaque;
    sbk_buffer_free(&worker->row);
    sbk_buffer_free(&worker->payload);
    free(worker);
    return 0;
}

static int cleanup(void *store, sbk_error *error)
{
    return sheet_remove(&((csv_store *)store)->sheet, error);
}

static int close_file(void *store, sbk_error *error)
{
    return sheet_close(&((csv_store *)store)->sheet, error);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {
        [APPEND] = {"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
        [NEXT] = {"read", SBK_READS, SBK_OP_RECEIVES},
        {0}};
    static const sbk_option options[] = {
        {"file", SBK_TEXT, offsetof(csv_store, path), "PATH", "./test.csv", "The CSV file.",
         .flags = SBK_OPT_TARGET},
        {"filesize", SBK_SIZE, offsetof(csv_store, filesize), "BYTES", NULL,
         "The length at which writers empty the file and begin again.", .min = 1, .max = 0x1p62},
        {0}};
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
                                      .title = "CSV",
                                      .summary = "Rows of a CSV file",
                                      .operations = operations,
                                      .options = options,
                                      .store_size = sizeof(csv_store),
                                      .configure = configure,
                                      .open = open_file,
                                      .open_worker = open_worker,
                                      .execute = execute,
                                      .sync = sync_file,
                                      .describe = describe,
                                      .close_worker = close_worker,
                                      .cleanup = cleanup,
                                      .close = close_file};
    return &driver;
}
