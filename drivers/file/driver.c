/* The file driver: regular files, directories of them, and devices. */
#include <inttypes.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/worker.h"

#define ASYNCFILE_DEPTH 32
#define AT(field) offsetof(file_store, field)

static const sbk_option options[] = {
    {"file", SBK_TEXT, AT(path), "PATH", NULL,
     "A file, a device, or a directory to hold a file for each worker. Without it, a temporary "
     "file in the current directory. A range, as in /dev/nvme[0-7]n1, names several.",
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
    [FILE_WRITE] = {"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
    [FILE_READ] = {"read", SBK_READS, SBK_OP_RECEIVES},
    [FILE_TRIM] = {"trim", SBK_REMOVES, SBK_OP_WRITE},
    {0}};

static bool is_class(const sbk_job *job, const char *name)
{
    return strcmp(job->class_name, name) == 0;
}

static const file_engine *default_engine(const file_store *store, bool async)
{
    if (is_class(store->job, "filestream") || store->buffer)
        return &stdio_engine;
    if (!async)
        return &psync_engine;
    return uring_probe(&(sbk_error){""}) == 0 ? &uring_engine : &aio_engine;
}

static int choose_engine(file_store *store, sbk_capabilities *can, sbk_error *error)
{
    const sbk_job *job = store->job;
    static const file_engine *const named[] = {NULL,        &psync_engine, &uring_engine,
                                               &aio_engine, &mmap_engine,  &stdio_engine};
    store->engine = named[store->engine_choice];
    if (!store->engine && is_class(job, "asyncfile") && !job->async) {
        can->async = true;
        can->depth = job->host->given("async-depth") ? job->depth : ASYNCFILE_DEPTH;
    }
    if (store->engine == &uring_engine && uring_probe(error) != 0)
        return -1;
    if (!store->engine)
        store->engine = default_engine(store, can->async);
    const bool wants_async = can->depth > 1 || (job->async && job->host->given("async"));
    can->async = store->engine->submit != NULL;
    store->depth = can->depth;
    if (!can->async && wants_async)
        return sbk_fail(
            error,
            "the %s engine does one operation at a time: -async and -async-depth need -engine "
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
    return NULL;
}

/* Returns why an option can have no effect on this kind of target or in this run, or NULL. */
static const char *idle_option(const file_store *store, const sbk_job *job)
{
    if (job->cleanup && (store->has_block_device || store->has_character_device))
        return "-cleanup removes files, and -file is a device: -write-operation trim discards its "
               "data";
    if (job->stall_ns > 0 && job->host->given("stall-seconds"))
        return "-stall-seconds cannot end a call to the kernel: -idletimeoutseconds ends the run";
    if (job->cleanup_only)
        return store->path ? NULL : "-cleanup only needs -file: a temporary file goes with its run";
    if (job->dataset && !store->file_each && !(store->path && job->cleanup))
        return "-dataset names files in a directory: give -file DIRECTORY/";
    if (store->append && (!job->uses[FILE_WRITE] || !store->path || job->recreate))
        return "-append needs writers, and a -file that -recreate does not empty";
    if (store->buffer && !job->uses[FILE_WRITE] && !job->reads)
        return "-buffer holds writes and reads, and this run only trims";
    if (job->sync_every > 0 && store->has_character_device)
        return "-sync does nothing on a character device";
    return NULL;
}

static int configure(void *opaque, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    file_store *store = opaque;
    store->job = job;
    can->addressing = SBK_BYTES;
    can->title = is_class(job, "filestream")  ? "FileStream"
                 : is_class(job, "asyncfile") ? "AsyncFile"
                                              : NULL;
    /* A run that may outlive a failed sync must not count the writes which that sync lost. */
    can->transactional = job->sync_every > 0 && job->host->given("max-errors");
    if (choose_engine(store, can, error) != 0)
        return -1;
    const char *reason = conflict(store, job);
    if (reason)
        return sbk_fail(error, "%s", reason);
    int result = targets_find(store, error);
    reason = result == 0 ? idle_option(store, job) : NULL;
    if (result == 0)
        result = reason ? sbk_fail(error, "%s", reason) : targets_check_workers(store, error);
    can->default_workers = (uint32_t)store->targets.count;
    if (result != 0)
        sbk_paths_free(&store->targets);
    return result;
}

static int open_target(void *opaque, sbk_target *target, sbk_error *error)
{
    file_store *store = opaque;
    const sbk_job *job = store->job;
    job->host->fact("engine", "%s", store->engine->name);
    if (files_open(store, error) != 0 || setup_check(store, error) != 0)
        return -1;
    store->accepted = true;
    for (uint32_t i = 0; i < store->file_count; i++) {
        data_file *file = &store->files[i];
        /* make_payload counts records from the start of this range. */
        target->extent = job->writes ? file->extent : (sbk_extent){store->offset};
        if (setup_prepare(store, file, error) != 0)
            return -1;
    }
    if (job->uses[FILE_TRIM] && job->reads)
        job->host->finding("unwritten-data",
                           "reads may meet ranges that this run trimmed, and those need no I/O");

    target->extent = store->files[0].extent;
    if (store->targets.count > 1) {
        target->endpoints = (const char *const *)store->targets.items;
        target->endpoint_count = (uint32_t)store->targets.count;
    }
    target->buffered = job->uses[FILE_WRITE] && !store->direct;
    job->host->fact("filesize", "%" PRIu64, target->extent.length);
    store->opened = !job->host->stopping();
    return 0;
}

static int cleanup(void *store, sbk_error *error)
{
    return cleanup_files(store, error);
}

static int close_target(void *opaque, sbk_error *error)
{
    file_store *store = opaque;
    int result = 0;
    for (uint32_t i = 0; i < store->file_count; i++)
        if (!store->files[i].ours || !cleanup_removes(store, &store->files[i]))
            result |= gaps_tidy(store, &store->files[i], error);
    result |= cleanup_at_close(store, error);
    return result | files_close(store, error);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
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
