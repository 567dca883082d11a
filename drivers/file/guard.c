/* Keeps writes away from data that SBK did not write. */
#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "file/file.h"
#include "file/platform.h"

#define SECTOR 512

typedef struct signature {
    const char *what;
    int64_t offset; /* from the end if negative */
    const char *magic;
    size_t size;
    /* A second test, where the magic is so short that a payload could match it by chance. */
    bool (*plausible)(int fd);
} signature;

static bool read_at(int fd, int64_t offset, void *into, size_t size)
{
    return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

static bool has_boot_flags(int fd)
{
    uint8_t table[4][16];
    return read_at(fd, 446, table, sizeof table) &&
           ((table[0][0] | table[1][0] | table[2][0] | table[3][0]) & 0x7F) == 0;
}

static bool has_ext_block_size(int fd)
{
    uint8_t shift[4];
    return read_at(fd, 1048, shift, sizeof shift) && shift[0] <= 6 &&
           (shift[1] | shift[2] | shift[3]) == 0;
}

#define MAGIC(text) text, sizeof(text) - 1

/* Formats whose tools may leave the first bytes of a device, and so SBK's mark, as they were. */
static const signature signatures[] = {
    {"a GPT partition table", 512, MAGIC("EFI PART")},
    {"a GPT partition table", 4096, MAGIC("EFI PART")},
    {"a DOS partition table", 510, MAGIC("\x55\xAA"), has_boot_flags},
    {"an ext2, ext3 or ext4 file system", 1080, MAGIC("\x53\xEF"), has_ext_block_size},
    {"a Btrfs file system", 65600, MAGIC("_BHRfS_M")},
    {"an F2FS file system", 1024, MAGIC("\x10\x20\xF5\xF2")},
    {"a GFS2 file system", 65536, MAGIC("\x01\x16\x19\x70")},
    {"an OCFS2 file system", 8192, MAGIC("OCFSV2")},
    {"a JFS file system", 32768, MAGIC("JFS1")},
    {"an ISO 9660 file system", 32769, MAGIC("CD001")},
    {"a UDF file system", 32769, MAGIC("BEA01")},
    {"a ZFS pool", 16384, MAGIC("\x01\x01\0\0\0\0\0\0\0\0\0\x01")},
    {"a bcache or bcachefs volume", 4120, MAGIC("\xC6\x85\x73\xF6")},
    {"an LVM volume", 512, MAGIC("LABELONE")},
    {"a RAID member", 4096, MAGIC("\xFC\x4E\x2B\xA9")},
    {"a RAID member", -8192, MAGIC("\xFC\x4E\x2B\xA9")},
    {"a RAID member", -65536, MAGIC("\xFC\x4E\x2B\xA9")},
    {"a swap area", 4086, MAGIC("SWAPSPACE2")},
    {"a swap area", 65526, MAGIC("SWAPSPACE2")}};

static const char *find_signature(const data_file *file)
{
    for (size_t i = 0; i < SBK_COUNT_OF(signatures); i++) {
        const signature *sign = &signatures[i];
        /* Trailing superblocks are aligned to their own distance from the end, or to half of it. */
        const int64_t unit = sign->offset == -8192 ? 4096 : -sign->offset;
        const int64_t at =
            sign->offset >= 0 ? sign->offset : (int64_t)file->size / unit * unit + sign->offset;
        char found[16];
        if (at >= 0 && read_at(file->claim.fd, at, found, sign->size) &&
            memcmp(found, sign->magic, sign->size) == 0 &&
            (!sign->plausible || sign->plausible(file->claim.fd)))
            return sign->what;
    }
    return NULL;
}

static bool is_null_device(int fd)
{
    struct stat null, status;
    return stat("/dev/null", &null) == 0 && fstat(fd, &status) == 0 &&
           status.st_rdev == null.st_rdev;
}

int guard_examine(const sbk_job *job, data_file *file, sbk_error *error)
{
    if (S_ISCHR(file->mode)) {
        file->ours = is_null_device(file->claim.fd);
        return 0;
    }
    uint8_t start[SECTOR];
    const ssize_t got = pread(file->claim.fd, start, sizeof start, 0);
    if (got < 0)
        return sbk_fail_errno(error, errno, "cannot read %s", file->name);
    file->format = find_signature(file);
    file->ours = got == 0 || (!file->format && job->host->is_ours(start, (size_t)got) &&
                              !proof_finds_foreign_data(job->host, file));
    return 0;
}

/* Whether the first and the last MiB are zeros. That proves nothing about the rest. */
static bool looks_blank(const data_file *file)
{
    const size_t size = (size_t)SBK_MIN(file->size, SBK_MIB);
    uint8_t *ends = sbk_alloc(2, size);
    const bool blank = size > 0 && read_at(file->claim.fd, 0, ends, size) &&
                       read_at(file->claim.fd, (int64_t)(file->size - size), ends + size, size) &&
                       ends[0] == 0 && memcmp(ends, ends + 1, 2 * size - 1) == 0;
    free(ends);
    return blank;
}

int guard_check(const sbk_job *job, data_file *file, sbk_error *error)
{
    if (guard_examine(job, file, error) != 0)
        return -1;
    if (!job->writes)
        return 0;
    file->empties = job->recreate && S_ISREG(file->mode) &&
                    !sbk_claim_other_job_noted(&file->claim, SBK_CLAIM_EMPTIES);
    if (file->empties) {
        file->empties_share = file->ours; /* guard_check_recreate has the last word */
        file->size = 0;
        file->ours = true;
    }
    if (file->ours || job->overwrite || job->recreate)
        return 0;
    if (S_ISCHR(file->mode) || (!file->format && looks_blank(file)))
        return sbk_fail(error, "%s %s; -overwrite true allows writing to it", file->name,
                        S_ISCHR(file->mode)
                            ? "is a character device, and SBK cannot tell what it holds"
                            : "looks blank, but SBK has read only its first and last MiB");
    return sbk_fail(error,
                    "%s holds %s that SBK did not write; -overwrite true allows destroying it",
                    file->name, file->format ? file->format : "data");
}

int guard_check_tiny_records(const sbk_job *job, const data_file *file, sbk_error *error)
{
    if (!job->uses[FILE_WRITE] || file->ours || S_ISCHR(file->mode) || file->extent.offset > 0 ||
        job->min_size >= SBK_MARK_BYTES)
        return 0;
    return sbk_fail(error,
                    "records under 32 bytes at the start of %s would make the rest of it pass for "
                    "SBK's; give an -offset, or -recreate true for a file",
                    file->name);
}

/* If SBK's file has the planned length, other partitions may have written their shares already. */
int guard_check_recreate(const file_store *store, data_file *file, sbk_error *error)
{
    if (!file->empties)
        return 0;
    if (sbk_claim_other_job_writes(&file->claim))
        return sbk_fail(error,
                        "an earlier job writes %s, so it cannot be emptied: give -recreate "
                        "to the first job that writes it",
                        file->name);
    file->empties_share &= is_partitioned(store) && file->found_size == file->end;
    if (!file->empties_share && sbk_claim_has_other_writers(&file->claim))
        return sbk_fail(error, "%s is in use: another node is writing it, so it cannot be emptied",
                        file->name);
    return sbk_claim_check_unread(&file->claim, error);
}

/*
 * The mark lies within the first record, which will replace it, or the first few. Someone else's
 * data gets no mark: -overwrite was given for this run only.
 */
static int write_mark(const sbk_job *job, const data_file *file)
{
    const bool empty = S_ISREG(file->mode) && file->size == 0 &&
                       (!file->empties_share || file->extent.offset == 0);
    if (!empty)
        return 0;
    uint8_t mark[SECTOR];
    const size_t size =
        (size_t)SBK_MIN(sizeof mark, SBK_MAX(job->min_size, SBK_MIN(SBK_MARK_BYTES, file->end)));
    job->host->make_payload(0, mark, size);
    errno = ENOSPC; /* what a short write means */
    return pwrite(file->claim.fd, mark, size, 0) == (ssize_t)size ? fdatasync(file->claim.fd) : -1;
}

static int empty_file(data_file *file)
{
    const sbk_extent share = file->extent;
    if (file->empties_share &&
        (share.length == 0 ||
         platform_trim(file->claim.fd, file->mode, share.offset, share.length) == 0 ||
         sbk_claim_has_other_writers(&file->claim)))
        return 0;
    /* Where no holes can be punched, the first partition to come empties the file for all. */
    file->empties_share = false;
    return ftruncate(file->claim.fd, 0);
}

int guard_mark(const file_store *store, data_file *file, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (file->empties && empty_file(file) != 0)
        return sbk_fail_errno(error, errno, "cannot empty %s", file->name);
    if (file->empties)
        sbk_claim_note(&file->claim, SBK_CLAIM_EMPTIES);
    if (write_mark(job, file) != 0)
        return sbk_fail_errno(error, errno, "cannot write to %s", file->name);
    return 0;
}
