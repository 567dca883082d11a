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

typedef struct filler {
    const sbk_job *job;
    data_file *file;
    bool direct;
    uint8_t *chunk;
    uint64_t unsynced;
} filler;

static int fill_range(filler *fill, uint64_t at, uint64_t end)
{
    const sbk_host *host = fill->job->host;
    const data_file *file = fill->file;
    if (lseek(file->fd, (off_t)at, SEEK_SET) < 0)
        return -1;
    while (at < end && !host->stopping()) {
        const size_t size = (size_t)SBK_MIN(FILL_CHUNK, end - at);
        host->make_payload(at, fill->chunk, size);
        if (fill->direct)
            platform_set_direct(file->fd, (at | size) % SBK_BUFFER_ALIGNMENT == 0);
        if (sbk_write_all(file->fd, fill->chunk, size) != 0)
            return -1;
        at += size;
        fill->unsynced += size;
        if (fill->unsynced >= FILL_SYNC_EVERY) {
            fill->unsynced = 0;
            if (fdatasync(file->fd) != 0)
                return -1;
        }
        host->progress("filling the file", at - file->extent.offset, file->extent.length);
    }
    return 0;
}

static int fill_holes(filler *fill)
{
    const data_file *file = fill->file;
    const uint64_t end = file->extent.offset + file->extent.length;
    /* A file that was empty holds only the mark, which is no whole record. */
    if (file->size == 0)
        return fill_range(fill, file->extent.offset, end);
    uint64_t at = file->extent.offset;
    while ((at = platform_next_hole(file->fd, at, end)) < end) {
        const uint64_t data = platform_next_data(file->fd, at, end);
        if (fill_range(fill, at, data) != 0)
            return -1;
        at = SBK_MAX(data, at + 1);
    }
    return 0;
}

int contents_fill(const file_store *store, data_file *file, sbk_error *error)
{
    filler fill = {store->job, file, store->direct,
                   sbk_alloc_aligned(SBK_BUFFER_ALIGNMENT, FILL_CHUNK)};
    const int result = fill_holes(&fill) != 0 || fdatasync(file->fd) != 0
                           ? sbk_fail_errno(error, errno, "cannot fill %s", file->name)
                           : 0;
    platform_set_direct(file->fd, false);
    free(fill.chunk);
    if (result == 0)
        file->size = SBK_MAX(file->size, file->extent.offset + file->extent.length);
    return result;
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
        blank += pread(file->fd, sample, sizeof sample, at) == SAMPLE_BYTES &&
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
        S_ISREG(file->mode) ? platform_next_hole(file->fd, file->extent.offset, end) : end;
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
