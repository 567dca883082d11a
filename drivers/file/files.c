/* Finds, opens and claims the files of a run. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "common/file-place.h"
#include "file/file.h"
#include "file/platform.h"

static data_file *add_file(file_store *store, char *name)
{
    data_file *file = &store->files[store->file_count++];
    file->name = name;
    file->claim.fd = file->exclusive_fd = -1;
    file->written =
        sbk_alloc(store->file_each ? 1 : store->job->writers + 1, sizeof *file->written);
    return file;
}

/* A file that has lost its name cannot be opened again, so each worker's descriptor comes first. */
static int open_then_unlink(data_file *file, uint32_t workers)
{
    char name[] = ".sbk-XXXXXX";
    file->spares = sbk_alloc(workers, sizeof *file->spares);
    file->claim.fd = mkstemp(name);
    if (file->claim.fd < 0)
        return -1;
    int spare = 0;
    while (file->spare_count < workers && (spare = open(name, O_RDWR | O_CLOEXEC)) >= 0)
        file->spares[file->spare_count++] = spare;
    return unlink(name) != 0 || spare < 0 ? -1 : 0;
}

static int open_temporary(file_store *store, sbk_error *error)
{
    if (sbk_place_check(".", error) != 0)
        return -1;
    data_file *file = add_file(store, sbk_strdup("the temporary file"));
    file->mode = S_IFREG;
    file->claim =
        (sbk_claim){store->job, file->name, platform_open_nameless(&file->path), .lockless = true};
    file->changes = true;
    if (file->claim.fd < 0 &&
        open_then_unlink(file, store->job->writers + store->job->readers) != 0)
        return sbk_fail_errno(error, errno, "cannot make a temporary file in this directory");
    struct stat status;
    file->file_system = fstat(file->claim.fd, &status) == 0 ? status.st_dev : 0;
    return 0;
}

/* The first partition or job on a host holds the device for those that join it. */
static int hold_device(data_file *file, sbk_error *error)
{
    file->exclusive_fd = sbk_place_open(file->path, O_RDWR | O_EXCL);
    if (file->exclusive_fd >= 0 || (errno == EBUSY && sbk_claim_has_other_writers(&file->claim)))
        return 0;
    if (errno == EBUSY)
        return sbk_fail(error, "%s is in use: it is mounted, or another program holds it",
                        file->name);
    return sbk_fail_errno(error, errno, "cannot open %s", file->name);
}

/*
 * Readers lay out a named file that is missing. When several nodes start together, one of them may
 * have only just made it, and whichever passes the gate first fills it.
 */
static bool readers_may_lay_out(const file_store *store, const struct stat *found)
{
    return !store->file_each && (!found || (S_ISREG(found->st_mode) && found->st_size == 0 &&
                                            store->job->partition_count > 1));
}

static int open_named(file_store *store, char *name, uint32_t target, sbk_error *error)
{
    const sbk_job *job = store->job;
    data_file *file = add_file(store, name);
    file->path = sbk_strdup(name);
    file->target = target;
    struct stat status;
    const bool exists = stat(name, &status) == 0;
    file->mode = exists ? status.st_mode : S_IFREG;
    if (!S_ISREG(file->mode) && !S_ISBLK(file->mode) && !S_ISCHR(file->mode))
        return sbk_fail(error, "%s is neither a file nor a device", name);

    const bool writable = job->writes || readers_may_lay_out(store, exists ? &status : NULL);
    if (sbk_claim_open(&file->claim, job, name, writable ? O_RDWR | O_CREAT : O_RDONLY, error) !=
            0 ||
        sharing_lay_out(store, file, error) != 0)
        return -1;
    file->claim.among_jobs = job->name != NULL;
    const off_t size = lseek(file->claim.fd, 0, SEEK_END);
    if (size < 0 || fstat(file->claim.fd, &status) != 0)
        return sbk_fail_errno(error, errno, "cannot open %s", name);
    file->size = file->found_size = (uint64_t)size;
    file->allocated = SBK_MIN((uint64_t)status.st_blocks * 512, file->size);
    file->file_system = status.st_dev;
    file->changes = job->writes || (writable && size == 0);
    /* Set-up looks at a few scattered blocks, and should not warm the cache around them. */
    posix_fadvise(file->claim.fd, 0, 0, POSIX_FADV_RANDOM);

    /* Partitions and jobs claim their ranges once those are planned. */
    const sbk_extent *share = job->name ? &(sbk_extent){0} : NULL;
    if (!job->writes)
        sbk_claim_for_reading(&file->claim);
    else if (!is_partitioned(store) && sbk_claim_for_writing(&file->claim, share, error) != 0)
        return -1;
    return job->writes && S_ISBLK(file->mode) ? hold_device(file, error) : 0;
}

char *files_name(const file_store *store, const char *directory, uint64_t number)
{
    const char *set = store->has_own_names ? store->job->name : store->job->dataset;
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return sbk_format("%s%ssbk%c%s%s%" PRIu64 ".dat", directory, slash,
                      store->has_own_names ? '+' : '-', set ? set : "", set ? "-" : "", number);
}

bool files_is_of_job(const char *entry, uint64_t *number)
{
    const char *dash = strrchr(entry, '-');
    if (strncmp(entry, "sbk+", 4) != 0 || !dash)
        return false;
    const size_t digits = strspn(dash + 1, "0123456789");
    *number = strtoull(dash + 1, NULL, 10);
    return digits > 0 && strcmp(dash + 1 + digits, ".dat") == 0;
}

static void report_files_of_jobs(const file_store *store, const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    const struct dirent *entry = readdir(directory);
    while (entry && !files_is_of_job(entry->d_name, &(uint64_t){0}))
        entry = readdir(directory);
    if (entry)
        store->job->host->finding("catalog-truncated",
                                  "the files that further jobs wrote in %s, such as %s, were left "
                                  "out; name them with -file to read them",
                                  path, entry->d_name);
    closedir(directory);
}

static uint32_t target_of(const file_store *store, uint32_t worker)
{
    return (uint32_t)(worker % SBK_MAX(store->targets.count, 1));
}

static char *name_for_worker(const file_store *store, uint32_t number)
{
    const sbk_job *job = store->job;
    return files_name(store, store->targets.items[target_of(store, number)],
                      (uint64_t)number * job->partition_count + job->partition_index);
}

static bool is_in_directory(const file_store *store, uint32_t number)
{
    char *name = name_for_worker(store, number);
    const bool found = access(name, F_OK) == 0;
    free(name);
    return found;
}

/* Writers get a file each. Readers alone take the files that earlier writers left. */
static int open_directory(file_store *store, uint32_t wanted, sbk_error *error)
{
    char *usual = name_for_worker(store, 0);
    store->has_own_names =
        store->job->writes && !store->job->dataset && sharing_is_written_by_job(store->job, usual);
    free(usual);
    for (size_t i = 0; i < store->targets.count && !store->job->writes && !store->job->dataset; i++)
        report_files_of_jobs(store, store->targets.items[i]);
    for (uint32_t number = 0; number < wanted; number++) {
        if (!store->job->writes && number >= store->targets.count &&
            !is_in_directory(store, number))
            return 0;
        if (open_named(store, name_for_worker(store, number), target_of(store, number), error) != 0)
            return -1;
        /* Two names may lead to one file, whose gate this run would then wait for in vain. */
        sbk_claim_admit_others(&store->files[number].claim);
    }
    if (!store->job->writes && is_in_directory(store, wanted))
        store->job->host->finding("catalog-truncated",
                                  "each reader takes one file of %s, so some were left out; "
                                  "give as many readers as there are files",
                                  store->path);
    return 0;
}

static int make_directory(const file_store *store, uint32_t target, sbk_error *error)
{
    const char *path = store->targets.items[target];
    if (!store->job->writes || access(path, F_OK) == 0)
        return 0;
    if (sbk_place_check(path, error) != 0)
        return -1;
    store->made_directories[target] = mkdir(path, 0777) == 0;
    if (!store->made_directories[target] && errno != EEXIST)
        return sbk_fail_errno(error, errno, "cannot make the directory %s", path);
    return 0;
}

/* The targets are sorted, so runs that want several of the same wait for their gates in one order.
 */
int files_open(file_store *store, sbk_error *error)
{
    const sbk_paths *targets = &store->targets;
    const uint32_t workers = SBK_MAX(dealt_workers(store->job), 1);
    store->files = sbk_alloc(SBK_MAX(workers, targets->count), sizeof *store->files);
    if (!store->path)
        return open_temporary(store, error);
    store->made_directories = sbk_alloc(targets->count, sizeof(bool));
    for (uint32_t i = 0; i < targets->count; i++)
        if (store->file_each ? make_directory(store, i, error) != 0
                             : open_named(store, sbk_strdup(targets->items[i]), i, error) != 0)
            return -1;
    return store->file_each ? open_directory(store, workers, error) : 0;
}

int file_reopen(data_file *file, bool writes)
{
    if (!file->path)
        return file->spares[--file->spare_count];
    return sbk_place_open(file->path, writes ? O_RDWR : O_RDONLY);
}

int files_close(file_store *store, sbk_error *error)
{
    int result = 0;
    for (uint32_t i = 0; i < store->file_count; i++) {
        data_file *file = &store->files[i];
        if (file->exclusive_fd >= 0)
            close(file->exclusive_fd);
        if (file->claim.fd >= 0 && close(file->claim.fd) != 0)
            result = sbk_fail_errno(error, errno, "cannot close %s", file->name);
        while (file->spare_count > 0)
            close(file->spares[--file->spare_count]);
        free(file->spares);
        free(file->written);
        free(file->path);
        free(file->name);
    }
    for (size_t i = 0; i < store->targets.count && store->made_directories; i++)
        if (store->made_directories[i])
            rmdir(store->targets.items[i]); /* it stays if anything is in it */
    free(store->made_directories);
    sbk_paths_free(&store->targets);
    free(store->files);
    return result;
}
