#include "pipeline/save.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"

struct sbk_saver {
    sbk_outfile *claim;
    const char *path;
    int file;    /* -1 until the first write */
    gzFile gzip; /* owns `file`, if set */
    bool failed;
};

sbk_saver *sbk_saver_new(sbk_outfile *claim, const char *path)
{
    sbk_saver *saver = sbk_alloc(1, sizeof *saver);
    *saver = (sbk_saver){claim, path, -1};
    return saver;
}

static int report_failure(sbk_saver *saver)
{
    if (!saver->failed)
        sbk_diag("-save %s: %s", saver->path, strerror(errno));
    saver->failed = true;
    return -1;
}

static int begin_file(sbk_saver *saver, sbk_error *error)
{
    saver->file = sbk_outfile_start(saver->claim, error);
    if (saver->file < 0)
        return -1;
    const char *suffix = strrchr(saver->path, '.');
    if (!suffix || strcmp(suffix, ".gz") != 0)
        return 0;
    /* Records hardly repeat, so looking for matches would cost much time and save little. */
    saver->gzip = gzdopen(saver->file, "wbh");
    return saver->gzip ? 0 : sbk_fail_errno(error, errno, "-save %s", saver->path);
}

int sbk_saver_await_reader(sbk_saver *saver, sbk_error *error)
{
    struct stat status;
    const bool is_fifo = stat(saver->path, &status) == 0 && S_ISFIFO(status.st_mode);
    return is_fifo ? begin_file(saver, error) : 0;
}

int sbk_saver_write(sbk_saver *saver, const void *data, size_t size)
{
    sbk_error error;
    if (!saver->failed && saver->file < 0 && begin_file(saver, &error) != 0) {
        sbk_diag("%s", error.text);
        saver->failed = true;
    }
    if (saver->failed)
        return -1;
    const bool stored = saver->gzip ? gzwrite(saver->gzip, data, (unsigned)size) > 0
                                    : sbk_write_all(saver->file, data, size) == 0;
    return stored ? 0 : report_failure(saver);
}

int sbk_saver_close(sbk_saver *saver)
{
    if (saver->gzip ? gzclose(saver->gzip) != Z_OK : saver->file >= 0 && close(saver->file) != 0)
        report_failure(saver);
    const bool failed = saver->failed;
    free(saver);
    return failed ? SBK_EXIT_FAILED : SBK_EXIT_OK;
}
