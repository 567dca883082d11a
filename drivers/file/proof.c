/*
 * Tells whether a file that starts with SBK's mark is SBK's throughout. The mark proves only the
 * first record: -overwrite may have put that on the start of someone else's data. Records have a
 * header in every 512 bytes or so, which is looked for at the end and at places in between.
 */
#include <unistd.h>

#include "base/memory.h"
#include "file/file.h"

#define UNIT 512
#define SAMPLE_BYTES (4 * UNIT) /* spans the remains of records that others were written over */
#define SAMPLES 64
#define LEADING_UNITS 16

/* Space that was never written, or was trimmed, reads as zeros or as ones. */
static bool sample_is_foreign(const sbk_host *host, const data_file *file, uint64_t offset)
{
    uint8_t sample[SAMPLE_BYTES];
    const ssize_t got = pread(file->claim.fd, sample, sizeof sample, (off_t)offset);
    size_t used = 0;
    for (ssize_t at = 0; at < got; at++) {
        if (at + SBK_MARK_BYTES <= got && host->is_ours(sample + at, SBK_MARK_BYTES))
            return false;
        used += sample[at] != 0 && sample[at] != UINT8_MAX;
    }
    return got < 0 || used > UNIT + SBK_MARK_BYTES;
}

/*
 * Records that are smaller than a header cannot be recognised. Their file starts with the fixed
 * mark, which alone is known from fewer bytes than a header has, and headers are missing after it.
 */
static bool has_tiny_records(const sbk_host *host, const data_file *file)
{
    uint8_t start[LEADING_UNITS * UNIT];
    const ssize_t got = pread(file->claim.fd, start, sizeof start, 0);
    if (got < SBK_MARK_BYTES || !host->is_ours(start, SBK_MARK_BYTES - 1))
        return false;
    bool lacks_header = false;
    for (ssize_t at = 1; at + SBK_MARK_BYTES <= got; at++) {
        const bool is_header = host->is_ours(start + at, SBK_MARK_BYTES);
        if (at % UNIT == 0)
            lacks_header |= !is_header;
        else if (is_header)
            return false; /* Larger records of odd sizes also start with the fixed mark. */
    }
    return lacks_header;
}

bool proof_finds_foreign_data(const sbk_host *host, const data_file *file)
{
    if (file->size <= SAMPLE_BYTES || has_tiny_records(host, file))
        return false;
    const uint64_t last = file->size - SAMPLE_BYTES;
    const uint64_t step = SBK_MAX(last / SAMPLES, SAMPLE_BYTES);
    for (uint64_t offset = step; offset < last; offset += step)
        if (sample_is_foreign(host, file, offset))
            return true;
    return sample_is_foreign(host, file, last);
}
