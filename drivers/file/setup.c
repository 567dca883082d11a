/* Takes the files from open to ready. Whatever can be refused is refused before anything changes.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"
#include "file/platform.h"
#include "file/worker.h"

/* Random draws may repeat by nature, but a counted pass over the data must find all its records. */
static int check_record_count(const file_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (!store->path || job->writes || job->once || draws_at_random(job))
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

/* A node's writers may have stopped before the end of its share. */
static void shorten_to_data(const sbk_job *job, data_file *file)
{
    const uint64_t end = file->extent.offset + file->extent.length;
    const uint64_t hole = platform_next_hole(file->claim.fd, file->extent.offset, end);
    if (hole - file->extent.offset >= job->max_size &&
        platform_next_data(file->claim.fd, hole, end) == end)
        file->extent.length = hole - file->extent.offset;
}

static int check_file(const file_store *store, data_file *file, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (job->writes && (is_partitioned(store) || job->name) &&
        sbk_claim_for_writing(&file->claim, &file->extent, error) != 0)
        return -1;
    if (guard_check_recreate(store, file, error) != 0 ||
        guard_check_tiny_records(job, file, error) != 0)
        return -1;
    if (!file->changes && is_partitioned(store) && file->ours && S_ISREG(file->mode))
        shorten_to_data(job, file);
    const bool gets_filled = file->changes && S_ISREG(file->mode);
    return job->reads && !job->mixed && !gets_filled ? contents_check(job, file, error) : 0;
}

int setup_check(file_store *store, sbk_error *error)
{
    for (uint32_t i = 0; i < store->file_count; i++)
        if (guard_check(store->job, &store->files[i], error) != 0)
            return -1;
    if (layout_plan(store, error) != 0)
        return -1;
    for (uint32_t i = 0; i < store->file_count; i++)
        if (check_file(store, &store->files[i], error) != 0)
            return -1;
    if (layout_check_room(store, store->engine->reserve != NULL, error) != 0 ||
        check_record_count(store, error) != 0)
        return -1;
    return direct_decide(store, error);
}

static void admit_others(data_file *file)
{
    sbk_claim_admit_others(&file->claim);
    file->admitted = true;
}

/*
 * Every node gives the file its full length, so that later readers cut it at the same places,
 * whether the nodes see one file or one each.
 */
static int prepare_for_writing(const file_store *store, data_file *file, sbk_error *error)
{
    const int fd = file->claim.fd;
    if (guard_mark(store, file, error) != 0)
        return -1;
    if (!S_ISREG(file->mode))
        return 0;
    if (is_partitioned(store) && lseek(fd, 0, SEEK_END) < (off_t)file->end &&
        ftruncate(fd, (off_t)file->end) != 0)
        return sbk_fail_errno(error, errno, "cannot extend %s", file->name);
    file->settled = (uint64_t)lseek(fd, 0, SEEK_END);
    admit_others(file);
    if (fills_first(store) && contents_fill(store, file, file->extent, error) != 0)
        return -1;
    file->settled = (uint64_t)lseek(fd, 0, SEEK_END);
    const uint64_t start = file->extent.offset;
    const uint64_t solid = platform_next_hole(fd, start, SBK_MAX(file->size, start)) - start;
    file->solid_end = start + solid - solid % store->job->size_granule;
    return store->engine->reserve ? store->engine->reserve(file, error) : 0;
}

/* Other readers wait at the gate meanwhile, and then find the whole file, not just one share. */
static int lay_out_for_readers(const file_store *store, data_file *file, sbk_error *error)
{
    if (guard_mark(store, file, error) != 0)
        return -1;
    return contents_fill(store, file, (sbk_extent){store->offset, file->end - store->offset},
                         error);
}

int setup_prepare(const file_store *store, data_file *file, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (file->ours && cleanup_removes(store, file))
        sbk_claim_promise_removal(&file->claim);
    if (file->changes &&
        (job->writes ? prepare_for_writing : lay_out_for_readers)(store, file, error) != 0)
        return -1;
    if (job->host->stopping())
        return 0;
    admit_others(file);
    if (store->direct) {
        /* Otherwise the first direct operations would pay for writing back and evicting. */
        fdatasync(file->claim.fd);
        posix_fadvise(file->claim.fd, (off_t)file->extent.offset, (off_t)file->extent.length,
                      POSIX_FADV_DONTNEED);
    }
    layout_spare_mark(job, file);
    return 0;
}
