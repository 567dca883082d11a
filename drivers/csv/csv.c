/* The csv driver: writers append rows to a file, and readers take the next one in turn. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sbk/driver.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "csv/rows.h"

#define LONGEST_WAIT (10 * SBK_MILLISECOND)

enum {
    APPEND,
    NEXT
};

typedef struct csv_store {
    const char *path;
    const sbk_job *job;
    bool removable;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t appended;
    int fd;
    uint64_t length; /* of the whole rows written */
    row_reader reader;
} csv_store;

typedef struct csv_worker {
    csv_store *store;
    uint32_t number;
    sbk_buffer row, payload;
    uint64_t row_number; /* of the last one read, from 1 */
} csv_worker;

static void fail_errno(const csv_store *store, sbk_request *request, const char *verb, int code)
{
    store->job->host->fail(request, strerror(code), "cannot %s %s: %s", verb, store->path,
                           strerror(code));
}

static void append(csv_worker *worker, sbk_request *request)
{
    csv_store *store = worker->store;
    rows_encode(&worker->row, request->sequence * store->job->writers + worker->number,
                request->buffer, (size_t)request->size);
    pthread_mutex_lock(&store->lock);
    if (sbk_write_all(store->fd, worker->row.data, worker->row.size) == 0) {
        store->length += worker->row.size;
    } else {
        const int code = errno;
        const bool whole = ftruncate(store->fd, (off_t)store->length) == 0;
        fail_errno(store, request, whole ? "write" : "finish the last row of", code);
    }
    pthread_mutex_unlock(&store->lock);
    if (store->job->mixed)
        pthread_cond_signal(&store->appended);
}

static int take_row(csv_store *store, sbk_buffer *row, sbk_error *error)
{
    const sbk_job *job = store->job;
    const int result = rows_next(&store->reader, row, error);
    if (result != 0)
        return result;
    if (job->mixed) {
        sbk_cond_wait_ns(&store->appended, &store->lock, LONGEST_WAIT);
    } else if (!job->once && job->records == 0) {
        job->host->finding("reread", "the readers came to the end of %s and began again",
                           store->path);
        rows_rewind(&store->reader);
    }
    return rows_next(&store->reader, row, error);
}

/* The record in a row: SBK's payload, or else the whole text. */
static const sbk_buffer *record_of(const sbk_host *host, sbk_buffer *row, sbk_buffer *payload)
{
    return rows_decode(row, payload) && host->is_ours(payload->data, payload->size) ? payload : row;
}

static void next(csv_worker *worker, sbk_request *request)
{
    csv_store *store = worker->store;
    const sbk_host *host = store->job->host;
    sbk_error error;
    pthread_mutex_lock(&store->lock);
    const int result = take_row(store, &worker->row, &error);
    worker->row_number = store->reader.count + (result < 0);
    pthread_mutex_unlock(&store->lock);
    if (result < 0) {
        host->fail(request, "unreadable", "cannot read %s: %s", store->path, error.text);
    } else if (result == 0) {
        request->status = store->job->mixed ? SBK_EMPTY : SBK_END;
    } else {
        const sbk_buffer *record = record_of(host, &worker->row, &worker->payload);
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

static void describe(void *worker, const sbk_request *request, sbk_description *description)
{
    if (request->op == NEXT)
        snprintf(description->key, sizeof description->key, "row %" PRIu64,
                 ((csv_worker *)worker)->row_number);
}

static void sync_file(void *opaque, sbk_request *request)
{
    const csv_store *store = ((csv_worker *)opaque)->store;
    if (fdatasync(store->fd) != 0)
        fail_errno(store, request, "sync", errno);
}

static int configure(void *opaque, sbk_job *job, sbk_error *error)
{
    csv_store *store = opaque;
    store->job = job;
    store->fd = -1;
    job->local = true;
    pthread_mutex_init(&store->lock, NULL);
    sbk_cond_init(&store->appended);
    if (job->writes && job->reads && !job->mixed)
        return sbk_fail(error, "the csv driver has no -mix: give -writers and -readers instead");
    if (job->writes && (job->min_size == 0 || job->max_size > CSV_LARGEST_RECORD))
        return sbk_fail(error, "a CSV record holds at least a byte and at most 16 MiB");
    return 0;
}

/*
 * Returns as rows_next does for the first row. One tiny record proves little: "1,A7" reads as one.
 * So rows are examined until they have held as much as a whole mark.
 */
static int examine_first_rows(csv_store *store, bool *ours, sbk_error *error)
{
    sbk_buffer row = {0}, payload = {0};
    const int result = rows_next(&store->reader, &row, error);
    int more = result;
    for (size_t seen = 0; more > 0; more = rows_next(&store->reader, &row, error)) {
        *ours = record_of(store->job->host, &row, &payload) == &payload;
        seen += payload.size;
        if (!*ours || seen >= SBK_MARK_BYTES)
            break;
    }
    *ours &= more >= 0;
    rows_rewind(&store->reader);
    sbk_buffer_free(&row);
    sbk_buffer_free(&payload);
    return result;
}

static int open_file(void *opaque, sbk_target *target, sbk_error *error)
{
    csv_store *store = opaque;
    const sbk_job *job = store->job;
    target->addressing = SBK_MESSAGES;
    if (job->host->check_target(target, error) != 0)
        return -1;
    struct stat status = {0};
    if (stat(store->path, &status) == 0 && !S_ISREG(status.st_mode))
        return sbk_fail(error, "%s is not a regular file", store->path);
    const int mode = job->writes ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY;
    store->fd = store->reader.fd = open(store->path, mode | O_CLOEXEC, 0666);
    if (store->fd < 0)
        return sbk_fail_errno(error, errno, "cannot open %s", store->path);

    bool ours = false;
    const int found = examine_first_rows(store, &ours, error);
    if (!job->writes && found <= 0)
        return sbk_fail(error, "cannot read %s: %s", store->path,
                        found < 0 ? error->text : "it has no rows");
    if (job->writes && !ours && status.st_size > 0 && !job->overwrite && !job->recreate)
        return sbk_fail(
            error, "%s holds data that SBK did not write; -overwrite true allows destroying it",
            store->path);
    if (job->writes && ftruncate(store->fd, 0) != 0)
        return sbk_fail_errno(error, errno, "cannot empty %s", store->path);

    store->removable = job->writes;
    store->reader.growing = job->mixed;
    target->buffered = job->writes;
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

static int cleanup(void *opaque, sbk_error *error)
{
    const csv_store *store = opaque;
    if (store->removable && unlink(store->path) != 0)
        return sbk_fail_errno(error, errno, "cannot remove %s", store->path);
    return 0;
}

static int close_file(void *opaque, sbk_error *error)
{
    csv_store *store = opaque;
    sbk_buffer_free(&store->reader.text);
    if (store->fd >= 0 && close(store->fd) != 0)
        return sbk_fail_errno(error, errno, "cannot close %s", store->path);
    return 0;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {
        [APPEND] = {"write", SBK_OP_WRITE | SBK_OP_SENDS}, [NEXT] = {"read", SBK_OP_RECEIVES}, {0}};
    static const sbk_option options[] = {{"file", SBK_TEXT, offsetof(csv_store, path), "PATH",
                                          "./test.csv", "The CSV file.", .flags = SBK_OPT_TARGET},
                                         {0}};
    static const sbk_driver driver = {.abi = SBK_DRIVER_ABI,
                                      .size = sizeof driver,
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
