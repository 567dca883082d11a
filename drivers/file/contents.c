/* Reads of what was never written come back without touching storage, so they are kept out. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "file/file.h"
#include "file/platform.h"

#define FILL_CHUNK SBK_MIB
#define FILL_SYNC_EVERY (128 * SBK_MIB) /* bounds the wait after Ctrl-C */
#define SAMPLES 64
#define SAMPLE_BYTES 4096

static int write_range(const file_store *store, const data_file *file, sbk_extent range,
                       bool stoppable, uint8_t *chunk)
{
    const sbk_host *host = store->job->host;
    if (lseek(file->claim.fd, (off_t)range.offset, SEEK_SET) < 0)
        return -1;
    for (uint64_t done = 0; done < range.length && !(stoppable && host->stopping());) {
        const uint64_t at = range.offset + done;
        const size_t size = (size_t)SBK_MIN(FILL_CHUNK, range.length - done);
        host->make_payload(at, chunk, size);
        if (store->direct)
            platform_set_direct(file->claim.fd, (at | size) % SBK_BUFFER_ALIGNMENT == 0);
        done += size;
        if (sbk_write_all(file->claim.fd, chunk, size) != 0 ||
            (done % FILL_SYNC_EVERY == 0 && fdatasync(file->claim.fd) != 0))
            return -1;
        host->progress("filling the file", done, range.length);
    }
    return stoppable && host->stopping() ? 0 : fdatasync(file->claim.fd);
}

int contents_write(const file_store *store, const data_file *file, sbk_extent range, bool stoppable,
                   sbk_error *error)
{
    uint8_t *chunk = sbk_alloc_aligned(SBK_BUFFER_ALIGNMENT, FILL_CHUNK);
    const int result = write_range(store, file, range, stoppable, chunk) == 0
                           ? 0
                           : sbk_fail_errno(error, errno, "cannot fill %s", file->name);
    platform_set_direct(file->claim.fd, false);
    free(chunk);
    return result;
}

static bool starts_with_zeros(const data_file *file, uint64_t offset)
{
    static const uint8_t zeros[SBK_MARK_BYTES];
    uint8_t start[SBK_MARK_BYTES];
    return pread(file->claim.fd, start, sizeof start, (off_t)offset) == sizeof start &&
           memcmp(start, zeros, sizeof start) == 0;
}

/* A small share may lie within blocks that its neighbours have written, where no hole shows. */
static bool is_unwritten_share(const file_store *store, const data_file *file, sbk_extent range)
{
    const uint64_t record = store->job->max_size;
    return is_partitioned(store) && range.length >= record &&
           starts_with_zeros(file, range.offset + range.length - record);
}

/* The blocks beside a hole may be only partly written, so it is all or nothing. */
int contents_fill(const file_store *store, data_file *file, sbk_extent range, sbk_error *error)
{
    const uint64_t end = range.offset + range.length;
    const bool whole = file->size >= end &&
                       platform_next_hole(file->claim.fd, range.offset, end) == end &&
                       !is_unwritten_share(store, file, range);
    if (!whole && contents_write(store, file, range, true, error) != 0)
        return -1;
    if (!store->job->host->stopping())
        file->size = SBK_MAX(file->size, end);
    return 0;
}

/* A device cannot say what has been written, but what has not reads as zeros. */
static void sample_for_zeros(const sbk_job *job, const data_file *file)
{
    static const uint8_t zeros[SAMPLE_BYTES];
    const uint64_t blocks = file->extent.length / SAMPLE_BYTES;
    const uint64_t samples = SBK_MIN(blocks, SAMPLES);
    unsigned blank = 0;
    for (uint64_t i = 0; i < samples; i++) {
        const uint64_t block = blocks / samples * i + sbk_mix(i) % (blocks / samples);
        const off_t at = (off_t)(file->extent.offset + block * SAMPLE_BYTES);
        uint8_t sample[SAMPLE_BYTES];
        blank += pread(file->claim.fd, sample, sizeof sample, at) == SAMPLE_BYTES &&
                 memcmp(sample, zeros, sizeof sample) == 0;
    }
    if (blank * UINT64_C(10) > samples)
        job->host->finding("unwritten-data",
                           "%u of %" PRIu64 " blocks sampled from %s are zeros; storage answers "
                           "for blocks never written without reading, so write them first",
                           blank, samples, file->name);
}

int contents_check(const sbk_job *job, data_file *file, sbk_error *error)
{
    if (S_ISCHR(file->mode))
        return 0;
    const uint64_t end = file->extent.offset + file->extent.length;
    const uint64_t hole =
        S_ISREG(file->mode) ? platform_next_hole(file->claim.fd, file->extent.offset, end) : end;
    if (hole < end)
        return sbk_fail(error,
                        "%s has a hole or unwritten space at byte %" PRIu64
                        ", and reading it would "
                        "not touch storage: write the file first, or set -offset and -filesize",
                        file->name, hole);
    if (S_ISBLK(file->mode) || !file->ours)
        sample_for_zeros(job, file);
    return 0;
}
