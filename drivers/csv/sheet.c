#include "csv/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "common/file-place.h"

#define ROW_EXTRAS 3 /* a digit, a comma and a line end */
#define NO_LIMIT (UINT64_C(1) << 62)

/*
 * Returns as rows_next does for the first row. One tiny record proves little: "1,A7" reads as one.
 * So rows are examined until they have held as much as a whole mark.
 */
static int examine_first_rows(csv_sheet *sheet, bool *ours, sbk_error *error)
{
    sbk_buffer row = {0}, payload = {0};
    sheet->reader.fd = sheet->claim.fd;
    *ours = lseek(sheet->claim.fd, 0, SEEK_END) == 0;
    const int result = rows_next(&sheet->reader, &row, error);
    int more = result;
    for (size_t seen = 0; more > 0; more = rows_next(&sheet->reader, &row, error)) {
        *ours = rows_record(sheet->job->host, &row, &payload) == &payload;
        seen += payload.size;
        if (!*ours || seen >= SBK_MARK_BYTES)
            break;
    }
    *ours &= more >= 0;
    rows_rewind(&sheet->reader);
    sbk_buffer_free(&row);
    sbk_buffer_free(&payload);
    return result;
}

static int open_regular(csv_sheet *sheet, int flags, sbk_error *error)
{
    struct stat status;
    if (stat(sheet->path, &status) == 0 && !S_ISREG(status.st_mode))
        return sbk_fail(error, "%s is not a regular file", sheet->path);
    return sbk_claim_open(&sheet->claim, sheet->job, sheet->path, flags, error);
}

static int open_for_readers(csv_sheet *sheet, sbk_error *error)
{
    if (open_regular(sheet, O_RDONLY, error) != 0)
        return -1;
    sbk_claim_for_reading(&sheet->claim);
    sheet->reader.growing = sheet->reader.watchful = sbk_claim_has_other_writers(&sheet->claim);
    bool ours = false;
    const int found = examine_first_rows(sheet, &ours, error);
    if (found < 0 || (found == 0 && !sheet->reader.watchful))
        return sbk_fail(error, "cannot read %s: %s", sheet->path,
                        found < 0 ? error->text : "it has no rows");
    return 0;
}

/* The least that the rows of a run with a count limit take; 0 if it has no such limit. */
static uint64_t counted_length(const sbk_job *job)
{
    const uint64_t row = 2 * job->min_size + ROW_EXTRAS;
    if (job->records > 0)
        return SBK_MIN(job->records, NO_LIMIT / row) * row;
    return SBK_MIN(job->bytes, NO_LIMIT / 2) * 2;
}

/* A run that only a count can end keeps all its rows. All nodes may be using one file system. */
static int choose_limit(csv_sheet *sheet, uint64_t filesize, sbk_error *error)
{
    const sbk_job *job = sheet->job;
    const uint64_t counted = counted_length(job);
    const int fd = sheet->claim.fd;
    const uint64_t room = sbk_place_room(fd, (uint64_t)lseek(fd, 0, SEEK_END));
    const uint64_t allowance = sbk_place_allowance(room, job->partition_count);
    if (filesize > 0)
        sheet->limit = filesize;
    else if (counted == 0)
        sheet->limit = SBK_MIN(allowance, SBK_DEFAULT_FILE_SIZE);
    else
        sheet->limit = job->host->given("seconds") ? allowance : NO_LIMIT;
    if (sheet->limit < NO_LIMIT)
        job->host->fact("filesize", "%llu", (unsigned long long)sheet->limit);
    return sbk_place_check_room(
        sheet->path, counted > 0 ? SBK_MIN(counted, sheet->limit) : sheet->limit, room, error);
}

static int open_for_writers(csv_sheet *sheet, uint64_t filesize, sbk_error *error)
{
    const sbk_job *job = sheet->job;
    if (open_regular(sheet, O_RDWR | O_CREAT | O_APPEND, error) != 0 ||
        sbk_claim_for_writing(&sheet->claim, NULL, error) != 0 ||
        sbk_claim_check_unread(&sheet->claim, error) != 0)
        return -1;
    bool ours = false;
    examine_first_rows(sheet, &ours, error);
    if (!ours && !job->overwrite && !job->recreate)
        return sbk_fail(
            error, "%s holds data that SBK did not write; -overwrite true allows destroying it",
            sheet->path);
    if (choose_limit(sheet, filesize, error) != 0)
        return -1;
    if (ftruncate(sheet->claim.fd, 0) != 0)
        return sbk_fail_errno(error, errno, "cannot empty %s", sheet->path);
    sheet->emptied = true;
    sheet->reader.growing = job->mixed;
    return 0;
}

int sheet_open(csv_sheet *sheet, uint64_t filesize, sbk_error *error)
{
    if ((sheet->job->writes ? open_for_writers(sheet, filesize, error)
                            : open_for_readers(sheet, error)) != 0)
        return -1;
    sbk_claim_admit_others(&sheet->claim);
    return 0;
}

int sheet_remove(csv_sheet *sheet, sbk_error *error)
{
    const sbk_host *host = sheet->job->host;
    bool ours = sheet->emptied;
    sheet->cleaned = true;
    if (sheet->job->cleanup_only) {
        if (access(sheet->path, F_OK) != 0 && errno == ENOENT) {
            host->cleaned("files", 0, 0);
            return 0;
        }
        if (open_regular(sheet, O_RDONLY, error) != 0)
            return -1;
        /* Nothing shows that an empty file is SBK's. */
        if (examine_first_rows(sheet, &ours, error) == 0)
            ours = false;
    }
    const int result = ours ? sbk_claim_remove(&sheet->claim, error) : 0;
    host->cleaned("files", result > 0, result < 0 || !ours);
    return result < 0 ? -1 : 0;
}

int sheet_close(csv_sheet *sheet, sbk_error *error)
{
    const int fd = sheet->claim.fd;
    int result = 0;
    if (sheet->job->cleanup && sheet->emptied && !sheet->cleaned)
        result = sheet_remove(sheet, error);
    else if (sheet->claim.created && lseek(fd, 0, SEEK_END) == 0)
        sbk_claim_remove(&sheet->claim, &(sbk_error){""});
    sbk_buffer_free(&sheet->reader.text);
    if (fd >= 0 && close(fd) != 0)
        return sbk_fail_errno(error, errno, "cannot close %s", sheet->path);
    return result;
}
