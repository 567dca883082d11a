/* Removes SBK's files under -cleanup, and new files that a run did not come to use. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/platform.h"

typedef struct tally {
    uint64_t removed, spared, failed;
    sbk_error failure; /* the last one */
} tally;

static void remove_if_ours(data_file *file, tally *files)
{
    const int result = file->ours ? sbk_claim_remove(&file->claim, &files->failure) : 0;
    files->removed += result > 0;
    files->failed += result < 0;
    files->spared += !file->ours;
}

static void remove_unopened(const file_store *store, const char *name, tally *files)
{
    struct stat status;
    if (stat(name, &status) != 0) {
        if (errno != ENOENT)
            files->failed += sbk_fail_errno(&files->failure, errno, "cannot open %s", name) != 0;
        return;
    }
    data_file file = {.name = sbk_strdup(name), .claim.fd = -1, .mode = status.st_mode};
    file.size = (uint64_t)status.st_size;
    /* Nothing shows that an empty file is SBK's. */
    if (!S_ISREG(file.mode) || file.size == 0)
        files->spared++;
    else if (sbk_claim_open(&file.claim, store->job, name, O_RDONLY, &files->failure) != 0 ||
             guard_examine(store->job, &file, &files->failure) != 0)
        files->failed += access(name, F_OK) == 0; /* another node may have been quicker */
    else
        remove_if_ours(&file, files);
    if (file.claim.fd >= 0)
        close(file.claim.fd);
    free(file.name);
}

/* Returns the path of a directory entry if it is a file of the data set, or else NULL. */
static char *path_in_set(const file_store *store, const char *directory, const char *entry,
                         uint64_t *number)
{
    if (!store->job->dataset && files_is_of_job(entry, number))
        return sbk_format("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
                          entry);
    const char *dash = strrchr(entry, '-');
    *number = dash ? strtoull(dash + 1, NULL, 10) : 0;
    char *path = files_name(store, directory, *number);
    if (strcmp(strrchr(path, '/') + 1, entry) == 0)
        return path;
    free(path);
    return NULL;
}

/*
 * A data set may have been written by more workers than this run has. Each node takes its share,
 * and only counts it if the set has no name and this run has a load.
 */
static void remove_rest_of_set(const file_store *store, size_t target, tally *files)
{
    const char *name = store->targets.items[target];
    const sbk_job *job = store->job;
    DIR *directory = opendir(name);
    if (!directory) {
        if (errno != ENOENT)
            files->failed += sbk_fail_errno(&files->failure, errno, "cannot list %s", name) != 0;
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        uint64_t number = 0;
        char *path = path_in_set(store, name, entry->d_name, &number);
        const uint64_t worker = number / job->partition_count;
        const bool is_open = !files_is_of_job(entry->d_name, &(uint64_t){0}) &&
                             worker < store->file_count && store->files[worker].target == target;
        if (path && number % job->partition_count == job->partition_index && !is_open) {
            if (job->dataset || job->cleanup_only)
                remove_unopened(store, path, files);
            else
                files->spared += access(path, F_OK) == 0;
        }
        job->host->progress(NULL, 0, 0);
        free(path);
    }
    closedir(directory);
}

bool cleanup_removes(const file_store *store, const data_file *file)
{
    return store->job->cleanup && store->path && (file->changes || store->job->dataset);
}

static void remove_unopened_at(file_store *store, size_t target, tally *files)
{
    const sbk_job *job = store->job;
    if (store->file_each && (job->dataset || job->cleanup_only || !job->name))
        remove_rest_of_set(store, target, files);
    else if (job->cleanup_only)
        remove_unopened(store, store->targets.items[target], files);
}

int cleanup_files(file_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    tally files = {.removed = !store->path};
    store->cleaned = true;
    for (uint32_t i = 0; i < store->file_count; i++) {
        if (cleanup_removes(store, &store->files[i]))
            remove_if_ours(&store->files[i], &files);
        else if (store->path && !job->name) /* what a job reads is for the writing job to count */
            files.spared++;
        job->host->progress(NULL, 0, 0);
    }
    if (files.spared > 0 && !job->writes && !cleanup_removes(store, store->files))
        job->host->finding("data-kept",
                           "%s: nothing was removed, since a run that only reads removes only a "
                           "-dataset that it names; -cleanup only removes SBK's files",
                           store->path);
    for (size_t i = 0; i < store->targets.count; i++)
        remove_unopened_at(store, i, &files);
    job->host->cleaned("files", files.removed, files.spared + files.failed);
    if (files.failed > 0)
        return sbk_fail(error, "%s; files of SBK's that are left: %llu", files.failure.text,
                        (unsigned long long)files.failed);
    return 0;
}

/*
 * The engine asks one node to clean up, and only if it opened the target. That node cannot reach
 * what is another's alone. A file on a server is left to it, since it waits for all the others.
 */
static bool must_clean_unasked(const file_store *store)
{
    const sbk_job *job = store->job;
    if (!job->cleanup || store->cleaned || !(store->accepted || job->cleanup_only))
        return false;
    bool is_local = false;
    for (uint32_t i = 0; i < store->file_count; i++)
        is_local |= platform_is_local(store->files[i].claim.fd);
    return !is_partitioned(store) || !store->opened || is_local;
}

/* Once the gate is open, a file that partitions share may hold the records of another. */
static bool is_new_and_unused(const file_store *store, data_file *file)
{
    if (!file->claim.created || (is_partitioned(store) && file->admitted))
        return false;
    return file->size == 0 && file->written_count == 0 && !sharing_has_company(file);
}

int cleanup_at_close(file_store *store, sbk_error *error)
{
    const int result = must_clean_unasked(store) ? cleanup_files(store, error) : 0;
    for (uint32_t i = 0; i < store->file_count; i++)
        if (is_new_and_unused(store, &store->files[i]))
            sbk_claim_remove(&store->files[i].claim, &(sbk_error){""});
    return result;
}
