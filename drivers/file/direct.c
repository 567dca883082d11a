/* Decides whether a run bypasses the page cache, and says so. */
#include <inttypes.h>

#include "file/file.h"
#include "file/platform.h"
#include "file/worker.h"

static int check_possible(const file_store *store, const data_file *file, sbk_error *why)
{
    if (!store->engine->can_be_direct)
        return sbk_fail(why, "the %s engine cannot do direct I/O", store->engine->name);
    if (store->job->writes && sbk_claim_other_job_noted(&file->claim, SBK_CLAIM_WRITES_MAPPED))
        return sbk_fail(why, "another job writes %s through a mapping", file->name);
    if (S_ISREG(file->mode) && platform_is_in_memory(file->claim.fd))
        return sbk_fail(why, "%s is on a file system in memory", file->name);
    const uint32_t alignment = platform_direct_alignment(file->claim.fd, file->mode);
    if (alignment == 0)
        return sbk_fail(why, "%s does not offer direct I/O", file->name);
    if (store->job->size_granule % alignment != 0 || file->extent.offset % alignment != 0)
        return sbk_fail(why,
                        "direct I/O to %s needs sizes and offsets that are multiples of %" PRIu32,
                        file->name, alignment);
    return 0;
}

static void report_cache(const file_store *store, const char *why)
{
    const sbk_job *job = store->job;
    if (S_ISCHR(store->files[0].mode))
        return;
    if (job->reads)
        job->host->finding("page-cache", "reads may come from memory instead of storage: %s", why);
    else if (job->uses[FILE_WRITE] && job->sync_every != 1)
        job->host->finding("page-cache", "write latency is that of memory instead of storage: %s",
                           why);
}

/* What a write has reached when it is counted. */
static const char *reached(const file_store *store)
{
    const data_file *file = store->files;
    if (S_ISCHR(file->mode))
        return "the device's driver";
    if (store->buffer)
        return "a buffer in SBK's memory";
    if (S_ISREG(file->mode) && platform_is_in_memory(file->claim.fd))
        return "a file system in memory";
    return store->direct ? "the storage, which may hold it in a volatile cache" : "the page cache";
}

/* A direct write that meets a page changed through a mapping makes the next sync fail. */
static int keep_from_mappings(const file_store *store, const data_file *file, sbk_error *error)
{
    if (store->direct)
        sbk_claim_note(&file->claim, SBK_CLAIM_WRITES_DIRECT);
    if (store->engine != &mmap_engine)
        return 0;
    sbk_claim_note(&file->claim, SBK_CLAIM_WRITES_MAPPED);
    if (!sbk_claim_other_job_noted(&file->claim, SBK_CLAIM_WRITES_DIRECT))
        return 0;
    return sbk_fail(error,
                    "an earlier job writes %s with direct I/O, which fails beside -engine mmap: "
                    "give that job -direct false, or give each job a file",
                    file->name);
}

int direct_decide(file_store *store, sbk_error *error)
{
    sbk_error why = {"-direct is false"};
    store->direct = store->direct_choice != SBK_NO;
    for (uint32_t i = 0; i < store->file_count && store->direct; i++)
        store->direct = check_possible(store, &store->files[i], &why) == 0;
    if (!store->direct && store->direct_choice == SBK_YES)
        return sbk_fail(error, "-direct true is impossible: %s", why.text);
    for (uint32_t i = 0; i < store->file_count && store->job->writes; i++)
        if (keep_from_mappings(store, &store->files[i], error) != 0)
            return -1;

    store->job->host->fact("direct", "%s", store->direct ? "true" : "false");
    store->job->host->fact("acknowledged", "%s", reached(store));
    if (!store->direct)
        report_cache(store, why.text);
    return 0;
}
