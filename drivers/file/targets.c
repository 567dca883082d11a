/* The paths that -file names. With a range there are several, which are dealt out to the workers.
 */
#include "base/memory.h"
#include "file/file.h"

static bool is_same(const struct stat *a, const struct stat *b)
{
    if (S_ISBLK(a->st_mode) && S_ISBLK(b->st_mode))
        return a->st_rdev == b->st_rdev;
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int check_distinct(const sbk_paths *targets, const struct stat *found, sbk_error *error)
{
    for (size_t i = 0; i < targets->count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(targets->items[i], targets->items[j]) == 0 ||
                (found[i].st_mode && found[j].st_mode && is_same(&found[i], &found[j])))
                return sbk_fail(error, "-file names one target twice: %s and %s", targets->items[j],
                                targets->items[i]);
    return 0;
}

int targets_find(file_store *store, sbk_error *error)
{
    sbk_paths *targets = &store->targets;
    if (!store->path)
        return 0;
    if (sbk_paths_expand(targets, store->path, error) != 0)
        return sbk_fail(error, "-file: %s", error->text);
    struct stat *found = sbk_alloc(targets->count, sizeof *found);
    size_t directories = 0;
    for (size_t i = 0; i < targets->count; i++) {
        const char *path = targets->items[i];
        if (stat(path, &found[i]) != 0)
            found[i].st_mode = 0;
        directories += S_ISDIR(found[i].st_mode) || path[strlen(path) - 1] == '/';
        store->has_block_device |= S_ISBLK(found[i].st_mode);
        store->has_character_device |= S_ISCHR(found[i].st_mode);
    }
    store->file_each = directories > 0;
    const int result = store->file_each && directories < targets->count
                           ? sbk_fail(error, "-file names both directories and files")
                           : check_distinct(targets, found, error);
    free(found);
    return result;
}

/* Readers that follow writers go wherever those wrote, so any number of them will do. */
int targets_check_workers(const file_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const bool is_given = job->host->given("writers") || job->host->given("readers");
    const size_t count = store->targets.count;
    if (job->cleanup_only || !is_given || dealt_workers(job) >= count)
        return 0;
    return sbk_fail(error, "-file names %zu targets, and each needs a worker: give -%s %zu or more",
                    count, job->writers > 0 ? "writers" : "readers", count);
}
