#include "pipeline/save.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"

struct sbk_saver {
    const char *path;
    int file;
    gzFile gzip; /* owns `file`, if set */
    bool is_new, is_regular, has_data, failed;
};

int sbk_saver_check(const char *path, sbk_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return 0;
    return sbk_fail(error, "-save %s: the file exists; choose another name, or give -replace true",
                    path);
}

static int open_file(sbk_saver *saver, bool may_replace, sbk_error *error)
{
    saver->file = open(saver->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    saver->is_new = saver->file >= 0;
    if (saver->file < 0 && errno == EEXIST)
        saver->file = open(saver->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (saver->file < 0 || fstat(saver->file, &status) != 0)
        return sbk_fail_errno(error, errno, "-save %s", saver->path);
    saver->is_regular = S_ISREG(status.st_mode);
    return may_replace ? 0 : sbk_saver_check(saver->path, error);
}

sbk_saver *sbk_saver_open(const char *path, bool may_replace, sbk_error *error)
{
    sbk_saver *saver = sbk_alloc(1, sizeof *saver);
    saver->path = path;
    if (open_file(saver, may_replace, error) == 0)
        return saver;
    sbk_saver_close(saver);
    return NULL;
}

static int begin_file(sbk_saver *saver)
{
    saver->has_data = true;
    if (saver->is_regular && ftruncate(saver->file, 0) != 0)
        return -1;
    const char *suffix = strrchr(saver->path, '.');
    if (!suffix || strcmp(suffix, ".gz") != 0)
        return 0;
    /* Records hardly repeat, so looking for matches would cost much time and save little. */
    saver->gzip = gzdopen(saver->file, "wbh");
    return saver->gzip ? 0 : -1;
}

static int report_failure(sbk_saver *saver)
{
    if (!saver->failed)
        sbk_diag("-save %s: %s", saver->path, strerror(errno));
    saver->failed = true;
    return -1;
}

int sbk_saver_write(sbk_saver *saver, const void *data, size_t size)
{
    if (saver->failed || (!saver->has_data && begin_file(saver) != 0))
        return report_failure(saver);
    const bool stored = saver->gzip ? gzwrite(saver->gzip, data, (unsigned)size) > 0
                                    : sbk_write_all(saver->file, data, size) == 0;
    return stored ? 0 : report_failure(saver);
}

int sbk_saver_close(sbk_saver *saver)
{
    if (saver->gzip ? gzclose(saver->gzip) != Z_OK : saver->file >= 0 && close(saver->file) != 0)
        report_failure(saver);
    if (saver->is_new && !saver->has_data)
        unlink(saver->path);
    const bool failed = saver->failed;
    free(saver);
    return failed ? SBK_EXIT_FAILED : SBK_EXIT_OK;
}
