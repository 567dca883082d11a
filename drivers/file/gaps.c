/*
 * Leaves a file that readers can use. Sequential writers that each keep to their own records stop
 * at different points when the time is over or the run is interrupted, and that leaves gaps.
 */
#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "file/file.h"
#include "file/platform.h"
#include "file/worker.h"

/* So much is worth filling even after Ctrl-C, or for a run that wrote less itself. */
#define QUICK_FILL (256 * SBK_MIB)

static uint64_t end_of(sbk_extent range)
{
    return range.offset + range.length;
}

static int by_offset(const void *a, const void *b)
{
    const uint64_t left = ((const sbk_extent *)a)->offset, right = ((const sbk_extent *)b)->offset;
    return (left > right) - (left < right);
}

/* With one size and no count, writers that readers follow take alternate records. */
static bool writers_alternate(const file_store *store)
{
    const sbk_job *job = store->job;
    return job->mixed && job->writers > 1 && !deals_files(store) &&
           job->min_size == job->max_size && job->records == 0 && job->bytes == 0 &&
           job->target_percent == 0;
}

/* Stores the gaps before `end` in order, at most one for each writer, and returns their number. */
static uint32_t find_gaps(const file_store *store, data_file *file, uint64_t end, sbk_extent *gaps)
{
    const uint32_t spans = file->written_count;
    uint64_t whole_to = file->solid_end;
    if (writers_alternate(store)) {
        uint64_t slowest = spans < store->job->writers ? 0 : end;
        for (uint32_t i = 0; i < spans; i++)
            slowest = SBK_MIN(slowest, end_of(file->written[i]));
        whole_to = SBK_MAX(whole_to, slowest);
        gaps[0] = (sbk_extent){whole_to, end - whole_to};
        return whole_to < end;
    }
    uint32_t count = 0;
    qsort(file->written, spans, sizeof *file->written, by_offset);
    for (const sbk_extent *span = file->written; span < file->written + spans; span++) {
        if (span->offset > whole_to)
            gaps[count++] = (sbk_extent){whole_to, span->offset - whole_to};
        whole_to = SBK_MAX(whole_to, end_of(*span));
    }
    return count;
}

static int cut_at(const file_store *store, const data_file *file, uint64_t at, sbk_error *error)
{
    at = SBK_MAX(at, SBK_MARK_BYTES);
    const int result =
        is_partitioned(store)
            ? platform_trim(file->claim.fd, file->mode, at, end_of(file->extent) - at)
            : ftruncate(file->claim.fd, (off_t)SBK_MAX(file->settled, at));
    return result == 0 ? 0 : sbk_fail_errno(error, errno, "cannot shorten %s", file->name);
}

/* Fills the gaps, unless that would take longer than the run did: then the data ends at the first.
 */
static int close_gaps(const file_store *store, data_file *file, uint64_t end, sbk_error *error)
{
    const sbk_host *host = store->job->host;
    sbk_extent *gaps = sbk_alloc(file->written_count, sizeof *gaps);
    const uint32_t count = find_gaps(store, file, end, gaps);
    uint64_t missing = 0;
    for (uint32_t i = 0; i < count; i++)
        missing += gaps[i].length;
    const bool quick = missing <= QUICK_FILL;
    bool filled = quick || missing <= (end - file->extent.offset) / 2;
    int result = 0;
    for (uint32_t i = 0; i < count && filled && result == 0; i++) {
        result = contents_write(store, file, gaps[i], !quick, error);
        filled = quick || !host->stopping();
    }
    if (!filled && result == 0 && !file->in_company) {
        host->finding("file-shortened",
                      "the writers stopped %s apart, so %s keeps only the records before the "
                      "first gap",
                      sbk_show_size((double)missing).text, file->name);
        result = cut_at(store, file, gaps[0].offset, error);
    }
    free(gaps);
    return result;
}

/* What follows a job's last record cannot be cut off, since another job's data may lie beyond. */
static int fill_rest(const file_store *store, const data_file *file, uint64_t end, sbk_error *error)
{
    const uint64_t from = SBK_MAX(end, file->solid_end);
    const uint64_t to = SBK_MIN(end_of(file->extent), (uint64_t)lseek(file->claim.fd, 0, SEEK_END));
    if (from >= to)
        return 0;
    return contents_write(store, file, (sbk_extent){from, to - from}, to - from > QUICK_FILL,
                          error);
}

int gaps_tidy(const file_store *store, data_file *file, sbk_error *error)
{
    if (!S_ISREG(file->mode) || !store->path || !store->job->writes)
        return 0;
    uint64_t end = 0;
    for (uint32_t i = 0; i < file->written_count; i++)
        end = SBK_MAX(end, end_of(file->written[i]));
    /* Space that was reserved, or part of a failed write, may lie beyond the data. So may
     * the data of another job. */
    if (!sharing_has_company(file) && file->ragged && !is_partitioned(store) &&
        ftruncate(file->claim.fd, (off_t)SBK_MAX(file->settled, end)) != 0)
        return sbk_fail_errno(error, errno, "cannot tidy %s", file->name);
    if (!file->ours || file->refused_a_write)
        return 0;
    const bool leaves_rest = store->append || store->engine->reserve;
    if (file->in_company && store->opened && leaves_rest && fill_rest(store, file, end, error) != 0)
        return -1;
    return end > 0 ? close_gaps(store, file, end, error) : 0;
}
