/*
 * Files that several jobs of one run use. Jobs open one at a time, those that write first, and none
 * closes until the load of all is over.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/platform.h"

#define LONGEST_MARK 512

bool sharing_is_written_by_job(const sbk_job *job, const char *path)
{
    sbk_claim claim = {.fd = -1};
    const bool written = job->name &&
                         sbk_claim_open(&claim, job, path, O_RDONLY, &(sbk_error){""}) == 0 &&
                         sbk_claim_other_job_writes(&claim);
    if (claim.fd >= 0)
        close(claim.fd);
    return written;
}

static bool lacks_data(const file_store *store, const data_file *file)
{
    const uint64_t size = (uint64_t)lseek(file->claim.fd, 0, SEEK_END);
    const uint64_t least = store->offset + SBK_MAX(store->filesize, store->job->max_size);
    const uint64_t end = store->filesize > 0 ? least : size;
    return size <= LONGEST_MARK || size < least ||
           platform_next_hole(file->claim.fd, store->offset, end) < end;
}

/* Only what another job has the right to write is filled. */
static int fill_claimed(const file_store *store, data_file *file, uint64_t from, uint64_t to,
                        sbk_error *error)
{
    sbk_extent range;
    while (sbk_claim_find_written(&file->claim, from, to, &range)) {
        if (fill_claimed(store, file, from, range.offset, error) != 0)
            return -1;
        file->size = (uint64_t)lseek(file->claim.fd, 0, SEEK_END);
        if (contents_fill(store, file, range, error) != 0)
            return -1;
        from = range.offset + range.length;
    }
    return 0;
}

int sharing_lay_out(const file_store *store, data_file *file, sbk_error *error)
{
    if (store->job->writes || !S_ISREG(file->mode) || !sbk_claim_other_job_writes(&file->claim) ||
        !lacks_data(store, file))
        return 0;
    close(file->claim.fd);
    if (sbk_claim_open(&file->claim, store->job, file->name, O_RDWR, error) != 0)
        return -1;
    return fill_claimed(store, file, 0, UINT64_MAX, error);
}

int sharing_find_end(const data_file *file, uint64_t *end, sbk_error *error)
{
    *end = file->size;
    for (sbk_extent range; sbk_claim_find_written(&file->claim, *end, UINT64_MAX, &range);)
        *end = range.offset + range.length;
    if (*end == file->size || !sbk_claim_other_job_noted(&file->claim, SBK_CLAIM_STOPS_SHORT))
        return 0;
    return sbk_fail(error,
                    "-append cannot tell where an earlier job will stop writing %s: limit that job "
                    "by -records or -bytes alone, or give each job a file",
                    file->name);
}

bool sharing_has_company(data_file *file)
{
    if (file->claim.fd >= 0 && sbk_claim_has_other_jobs(&file->claim))
        file->in_company = true;
    return file->in_company;
}

void sharing_end_load(file_store *store)
{
    for (uint32_t i = 0; i < store->file_count && store->job->name; i++) {
        sharing_has_company(&store->files[i]);
        sbk_claim_end_load(&store->files[i].claim);
    }
}
