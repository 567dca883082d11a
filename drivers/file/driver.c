/* The file driver: regular files, directories of them, and devices. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/platform.h"
#include "file/worker.h"

#define ASYNCFILE_DEPTH 32
#define AT(field) offsetof(file_store, field)

static const sbk_option options[] = {
    {"file", SBK_TEXT, AT(path), "PATH", NULL,
     "A file, a device, or a directory to hold a file for each worker. Without it, a temporary "
     "file in the current directory.",
     .flags = SBK_OPT_TARGET},
    {"engine", SBK_CHOICE, AT(engine_choice), "auto|psync|io_uring|aio|mmap|stdio", "auto",
     "The calls that move data. auto is psync, or for many in flight io_uring, else POSIX aio."},
    {"direct", SBK_TRISTATE, AT(direct_choice), NULL, "auto",
     "Bypass the page cache. auto does so wherever the target, engine and sizes allow."},
    {"offset", SBK_SIZE, AT(offset), "BYTES", "0", "Where in the file the range in use starts.",
     .max = 0x1p62},
    {"filesize", SBK_SIZE, AT(filesize), "BYTES", NULL,
     "The length of that range, at whose end workers go round again.", .min = 1, .max = 0x1p62},
    {"append", SBK_BOOL, AT(append), NULL, NULL, "Writers start at the end of the file."},
    {"buffer", SBK_BOOL, AT(buffer), NULL, NULL, "Give the stdio engine a buffer of 1 MiB."},
    {"asyncthreads", SBK_IGNORED, 0, "N", NULL,
     "Sizes a thread pool in Java SBK; accepted, with no effect."},
    {0}};

static const sbk_operation operations[] = {
    [FILE_WRITE] = {"write", SBK_OP_WRITE | SBK_OP_SENDS},
    [FILE_READ] = {"read", SBK_OP_RECEIVES | SBK_OP_EXISTING},
    [FILE_TRIM] = {"trim", SBK_OP_WRITE | SBK_OP_EXISTING},
    {0}};

static bool is_class(const sbk_job *job, const char *name)
{
    return strcmp(job->class_name, name) == 0;
}

static const file_engine *default_engine(const file_store *store)
{
    if (is_class(store->job, "filestream") || store->buffer)
        return &stdio_engine;
    if (!store->job->async)
        return &psync_engine;
    return uring_probe(&(sbk_error){""}) == 0 ? &uring_engine : &aio_engine;
}

static int choose_engine(file_store *store, sbk_job *job, sbk_error *error)
{
    static const file_engine *const named[] = {NULL,        &psync_engine, &uring_engine,
                                               &aio_engine, &mmap_engine,  &stdio_engine};
    store->engine = named[store->engine_choice];
    if (!store->engine && is_class(job, "asyncfile") && !job->async) {
        job->async = true;
        job->depth = ASYNCFILE_DEPTH;
    }
    if (store->engine == &uring_engine && uring_probe(error) != 0)
        return -1;
    if (!store->engine)
        store->engine = default_engine(store);
    job->async = store->engine->submit != NULL;
    if (!job->async && job->depth > 1)
        return sbk_fail(error,
                        "the %s engine does one operation at a time: -async-depth needs -engine "
                        "io_uring or aio",
                        store->engine->name);
    return 0;
}

/* Returns why the options contradict each other, or NULL. */
static const char *conflict(const file_store *store, const sbk_job *job)
{
    if (store->path && !*store->path)
        return "-file is empty";
    if (store->filesize > 0 && store->filesize < job->max_size)
        return "-filesize is less than one record";
    if (store->append && store->offset > 0)
        return "-append and -offset both say where to start";
    if (job->writes && store->offset > 0 && store->offset < SBK_MARK_BYTES)
        return "-offset lies within SBK's mark: writers need 0, or at least 32";
    if (store->buffer && store->engine != &stdio_engine)
        return "-buffer belongs to -engine stdio";
    if (store->buffer && job->reads && job->writes)
        return "-buffer would hide completed writes from reads in the same run";
    if (store->direct_choice == SBK_YES && !store->engine->can_be_direct)
        return "-direct true needs -engine psync, io_uring or aio";
    if (job->uses[FILE_TRIM] && job->mixed)
        return "trim removes the data that the readers of a mixed run expect: use -mix";
    if (store->path && job->recreate && job->writes && needs_data(job) && job->partition_count > 1)
        return "-recreate on one node would empty what another has filled: write the data first";
    return NULL;
}

static int configure(void *opaque, sbk_job *job, sbk_error *error)
{
    file_store *store = opaque;
    store->job = job;
    if (choose_engine(store, job, error) != 0)
        return -1;
    const char *reason = conflict(store, job);
    return reason ? sbk_fail(error, "%s", reason) : 0;
}

static bool is_partitioned(const file_store *store)
{
    return store->path && !store->file_each && store->job->partition_count > 1;
}

/*
 * Every node gives the file its full length, so that later readers cut it at the same places,
 * whether the nodes see one file or one each.
 */
static int prepare_for_writing(const file_store *store, data_file *file, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (guard_claim(job, file, error) != 0)
        return -1;
    if (!S_ISREG(file->mode))
        return 0;
    if (is_partitioned(store) && lseek(file->fd, 0, SEEK_END) < (off_t)file->end &&
        ftruncate(file->fd, (off_t)file->end) != 0)
        return sbk_fail_errno(error, errno, "cannot extend %s", file->name);
    if (needs_data(job) && contents_fill(store, file, error) != 0)
        return -1;
    file->settled = (uint64_t)lseek(file->fd, 0, SEEK_END);
    return job->writes && store->engine->reserve ? store->engine->reserve(file, error) : 0;
}

/* A node's writers may have stopped before the end of its share. */
static void shorten_to_data(const sbk_job *job, data_file *file)
{
    const uint64_t end = file->extent.offset + file->extent.length;
    const uint64_t hole = platform_next_hole(file->fd, file->extent.offset, end);
    if (hole - file->extent.offset >= job->max_size &&
        platform_next_data(file->fd, hole, end) == end)
        file->extent.length = hole - file->extent.offset;
}

static int prepare_file(const file_store *store, data_file *file, sbk_error *error)
{
    const sbk_job *job = store->job;
    const bool ours_to_fill = job->writes || !store->path;
    if (ours_to_fill && prepare_for_writing(store, file, error) != 0)
        return -1;
    if (!job->writes && is_partitioned(store) && file->ours && S_ISREG(file->mode))
        shorten_to_data(job, file);
    const bool filled = ours_to_fill && S_ISREG(file->mode);
    if (job->reads && !job->mixed && !filled && contents_check(job, file, error) != 0)
        return -1;
    if (store->direct) {
        /* Otherwise the first direct operations would pay for writing back and evicting. */
        fdatasync(file->fd);
        posix_fadvise(file->fd, (off_t)file->extent.offset, (off_t)file->extent.length,
                      POSIX_FADV_DONTNEED);
    }
    layout_spare_mark(job, file);
    return 0;
}

/* Random draws may repeat by nature, but a counted pass over the data must find all its records. */
static int check_record_count(const file_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (!store->path || job->writes || job->once || job->access == SBK_RANDOM ||
        job->access == SBK_ZIPF)
        return 0;
    uint64_t present = 0;
    for (uint32_t i = 0; i < store->file_count; i++)
        present += store->files[i].extent.length / job->min_size;
    if (job->records <= present)
        return 0;
    return sbk_fail(error,
                    "-records asks for %" PRIu64 " records, but %s has only %" PRIu64
                    " of that size for these readers",
                    job->records, store->path, present);
}

/* Whatever can be refused is refused before anything is changed. */
static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    file_store *store = opaque;
    const sbk_job *job = store->job;
    target->addressing = SBK_BYTES;
    if (job->host->check_target(target, error) != 0 || files_open(store, error) != 0)
        return -1;
    for (uint32_t i = 0; i < store->file_count; i++)
        if (guard_check(job, &store->files[i], error) != 0 || layout_plan(store, i, error) != 0)
            return -1;
    job->host->fact("engine", "%s", store->engine->name);
    if (direct_decide(store, error) != 0)
        return -1;
    for (uint32_t i = 0; i < store->file_count; i++) {
        target->extent = store->files[i].extent; /* make_payload counts records from its start */
        if (prepare_file(store, &store->files[i], error) != 0)
            return -1;
    }
    if (job->uses[FILE_TRIM] && job->reads)
        job->host->finding("unwritten-data",
                           "reads may meet ranges that this run trimmed, and those need no I/O");

    target->title = is_class(job, "filestream")  ? "FileStream"
                    : is_class(job, "asyncfile") ? "AsyncFile"
                                                 : NULL;
    target->extent = store->files[0].extent;
    target->buffered = job->uses[FILE_WRITE] && !store->direct;
    job->host->fact("filesize", "%" PRIu64, target->extent.length);
    store->opened = check_record_count(store, error) == 0;
    return store->opened ? 0 : -1;
}

static int cleanup(void *store, sbk_error *error)
{
    return files_remove(store, error);
}

static int close_target(void *store, sbk_error *error)
{
    return files_close(store, error);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {.abi = SBK_DRIVER_ABI,
                                      .size = sizeof driver,
                                      .title = "File",
                                      .summary = "Files and block devices",
                                      .operations = operations,
                                      .options = options,
                                      .store_size = sizeof(file_store),
                                      .configure = configure,
                                      .open = open_target,
                                      .open_worker = worker_open,
                                      .execute = worker_execute,
                                      .submit = worker_submit,
                                      .reap = worker_reap,
                                      .sync = worker_sync,
                                      .describe = worker_describe,
                                      .close_worker = worker_close,
                                      .cleanup = cleanup,
                                      .close = close_target};
    return &driver;
}
