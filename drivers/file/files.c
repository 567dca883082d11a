/* Finds, opens and removes the files of a run. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/platform.h"

static data_file *add_file(file_store *store, char *name)
{
    data_file *file = &store->files[store->file_count++];
    file->name = name;
    file->fd = -1;
    return file;
}

/* A file that has lost its name cannot be opened again, so each worker's descriptor comes first. */
static int open_then_unlink(data_file *file, uint32_t workers)
{
    char name[] = ".sbk-XXXXXX";
    file->spares = sbk_alloc(workers, sizeof *file->spares);
    file->fd = mkstemp(name);
    if (file->fd < 0)
        return -1;
    int spare = 0;
    while (file->spare_count < workers && (spare = open(name, O_RDWR | O_CLOEXEC)) >= 0)
        file->spares[file->spare_count++] = spare;
    return unlink(name) != 0 || spare < 0 ? -1 : 0;
}

static int open_temporary(file_store *store, sbk_error *error)
{
    data_file *file = add_file(store, sbk_strdup("the temporary file"));
    file->mode = S_IFREG;
    file->fd = platform_open_nameless(&file->path);
    if (file->fd < 0 && open_then_unlink(file, store->job->writers + store->job->readers) != 0)
        return sbk_fail_errno(error, errno, "cannot make a temporary file in this directory");
    return 0;
}

/* A new file is not durable until its directory is. Not every file system can do this. */
static void sync_parent(const char *path)
{
    char *copy = sbk_strdup(path);
    const int fd = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(copy);
}

static int open_descriptor(data_file *file, bool writes, bool is_block_device)
{
    if (!writes)
        return platform_open(file->path, O_RDONLY);
    if (is_block_device)
        return platform_open(file->path, O_RDWR | O_EXCL);
    const int fd = platform_open(file->path, O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return errno == EEXIST ? platform_open(file->path, O_RDWR) : -1;
    file->created = true;
    sync_parent(file->path);
    return fd;
}

static int open_named(file_store *store, char *name, sbk_error *error)
{
    data_file *file = add_file(store, name);
    file->path = sbk_strdup(name);
    struct stat status;
    file->mode = stat(name, &status) == 0 ? status.st_mode : S_IFREG;
    if (!S_ISREG(file->mode) && !S_ISBLK(file->mode) && !S_ISCHR(file->mode))
        return sbk_fail(error, "%s is neither a file nor a device", name);

    file->fd = open_descriptor(file, store->job->writes, S_ISBLK(file->mode));
    if (file->fd < 0 && errno == EBUSY)
        return sbk_fail(error, "%s is in use: it is mounted, or another program holds it", name);
    const off_t size = file->fd < 0 ? -1 : lseek(file->fd, 0, SEEK_END);
    if (size < 0)
        return sbk_fail_errno(error, errno, "cannot open %s", name);
    file->size = (uint64_t)size;
    /* Set-up looks at a few scattered blocks, and should not warm the cache around them. */
    posix_fadvise(file->fd, 0, 0, POSIX_FADV_RANDOM);
    return 0;
}

static char *name_in_directory(const file_store *store, uint32_t number)
{
    const sbk_job *job = store->job;
    const char *slash = store->path[strlen(store->path) - 1] == '/' ? "" : "/";
    return sbk_format("%s%ssbk-%s%s%" PRIu64 ".dat", store->path, slash,
                      job->dataset ? job->dataset : "", job->dataset ? "-" : "",
                      (uint64_t)number * job->partition_count + job->partition_index);
}

static bool is_in_directory(const file_store *store, uint32_t number)
{
    char *name = name_in_directory(store, number);
    const bool found = access(name, F_OK) == 0;
    free(name);
    return found;
}

/* Writers get a file each. Readers alone take the files that earlier writers left. */
static int open_directory(file_store *store, uint32_t wanted, sbk_error *error)
{
    for (uint32_t number = 0; number < wanted; number++) {
        if (!store->job->writes && number > 0 && !is_in_directory(store, number))
            return 0;
        if (open_named(store, name_in_directory(store, number), error) != 0)
            return -1;
    }
    if (!store->job->writes && is_in_directory(store, wanted))
        store->job->host->finding("catalog-truncated",
                                  "each reader takes one file of %s, so some were left out; "
                                  "give as many readers as there are files",
                                  store->path);
    return 0;
}

int files_open(file_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const uint32_t most = SBK_MAX(job->writers > 0 ? job->writers : job->readers, 1);
    store->files = sbk_alloc(most, sizeof *store->files);
    if (!store->path)
        return open_temporary(store, error);

    if (job->writes && store->path[strlen(store->path) - 1] == '/') {
        store->made_directory = mkdir(store->path, 0777) == 0;
        if (!store->made_directory && errno != EEXIST)
            return sbk_fail_errno(error, errno, "cannot make the directory %s", store->path);
    }
    struct stat status;
    store->file_each = stat(store->path, &status) == 0 && S_ISDIR(status.st_mode);
    return store->file_each ? open_directory(store, most, error)
                            : open_named(store, sbk_strdup(store->path), error);
}

int file_reopen(data_file *file, bool writes)
{
    if (!file->path)
        return file->spares[--file->spare_count];
    return platform_open(file->path, writes ? O_RDWR : O_RDONLY);
}

static int remove_if_ours(const data_file *file, sbk_error *error)
{
    if (file->ours && S_ISREG(file->mode) && unlink(file->name) != 0 && errno != ENOENT)
        return sbk_fail_errno(error, errno, "cannot remove %s", file->name);
    return 0;
}

static int remove_unused(const file_store *store, uint32_t number, sbk_error *error)
{
    data_file file = {.name = name_in_directory(store, number)};
    struct stat status;
    int result = 0;
    if (stat(file.name, &status) == 0 && S_ISREG(status.st_mode)) {
        file.mode = status.st_mode;
        file.size = (uint64_t)status.st_size;
        file.fd = platform_open(file.name, O_RDONLY);
        if (file.fd < 0) {
            result = sbk_fail_errno(error, errno, "cannot open %s", file.name);
        } else {
            result = guard_examine(store->job, &file, error);
            close(file.fd);
        }
    }
    if (result == 0)
        result = remove_if_ours(&file, error);
    free(file.name);
    return result;
}

int files_remove(file_store *store, sbk_error *error)
{
    if (!store->path || (!store->job->writes && !store->job->dataset))
        return 0;
    for (uint32_t i = 0; i < store->file_count; i++)
        if (remove_if_ours(&store->files[i], error) != 0)
            return -1;
    /* A data set may have been written by more workers than this run has. */
    const bool whole_set = store->file_each && store->job->dataset;
    for (uint32_t i = store->file_count; whole_set && is_in_directory(store, i); i++)
        if (remove_unused(store, i, error) != 0)
            return -1;
    return 0;
}

/* Leaves a file ending where its data ends, unless other nodes may be writing to it. */
static int tidy(const file_store *store, data_file *file)
{
    if (!S_ISREG(file->mode) || (store->job->partition_count > 1 && !store->file_each))
        return 0;
    if (file->created && file->written_end == 0 && file->size == 0)
        return unlink(file->path) != 0 && errno != ENOENT ? -1 : 0;
    if (!file->ragged)
        return 0;
    return ftruncate(file->fd, (off_t)SBK_MAX(file->settled, file->written_end));
}

int files_close(file_store *store, sbk_error *error)
{
    /* Only one node gets to clean up, and it cannot reach the files that are this one's alone. */
    const bool alone =
        store->file_each || (store->file_count > 0 && platform_is_on_disk(store->files->fd));
    int result = store->job->cleanup && store->opened && alone ? files_remove(store, error) : 0;
    if (store->opened && contents_close_gaps(store, store->files, error) != 0)
        result = -1;
    for (uint32_t i = 0; i < store->file_count; i++) {
        data_file *file = &store->files[i];
        if (file->fd >= 0 && tidy(store, file) != 0)
            result = sbk_fail_errno(error, errno, "cannot tidy %s", file->name);
        if (file->fd >= 0 && close(file->fd) != 0)
            result = sbk_fail_errno(error, errno, "cannot close %s", file->name);
        while (file->spare_count > 0)
            close(file->spares[--file->spare_count]);
        free(file->spares);
        free(file->path);
        free(file->name);
    }
    if (store->made_directory)
        rmdir(store->path); /* it stays if anything is in it */
    free(store->files);
    return result;
}
