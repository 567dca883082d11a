#include "pipeline/save.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "pipeline/orders.h"

enum {
    CHUNK = 1 << 17
};

struct sbk_saver {
    const char *path;
    int file, input, output, control;
    gzFile gzip; /* owns `file`, if set */
    bool is_new, is_regular, started, has_data;
    atomic_bool failed;
    pthread_t thread;
    char chunk[CHUNK];
};

int sbk_saver_check(const char *path, sbk_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return 0;
    return sbk_fail(error,
                    "-save %s: the file exists; choose another name, or replace it with "
                    "-overwrite true",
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

static int store(sbk_saver *saver, size_t size)
{
    if (!saver->has_data && begin_file(saver) != 0)
        return -1;
    if (saver->gzip)
        return gzwrite(saver->gzip, saver->chunk, (unsigned)size) > 0 ? 0 : -1;
    return sbk_write_all(saver->file, saver->chunk, size);
}

static void report_file_failure(sbk_saver *saver)
{
    if (!saver->failed)
        sbk_diag("-save %s: %s", saver->path, strerror(errno));
    saver->failed = true;
}

static void *copy_stream(void *argument)
{
    sbk_saver *saver = argument;
    bool passing_on = saver->output >= 0;
    ssize_t size;
    while ((size = sbk_read_some(saver->input, saver->chunk, CHUNK)) > 0) {
        if (!saver->failed && store(saver, (size_t)size) != 0) {
            report_file_failure(saver);
            sbk_order_stop(saver->control);
        }
        /* A stage that stops reading has said why, or is named for it. */
        if (passing_on)
            passing_on = sbk_write_all(saver->output, saver->chunk, (size_t)size) == 0;
    }
    close(saver->input);
    if (saver->output >= 0)
        close(saver->output);
    return NULL;
}

int sbk_saver_start(sbk_saver *saver, int input, int output, int control, sbk_error *error)
{
    saver->input = input;
    saver->output = output;
    saver->control = control;
    const int code = pthread_create(&saver->thread, NULL, copy_stream, saver);
    saver->started = code == 0;
    return code == 0 ? 0 : sbk_fail_errno(error, code, "cannot start a thread for -save");
}

bool sbk_saver_has_failed(const sbk_saver *saver)
{
    return saver->failed;
}

int sbk_saver_close(sbk_saver *saver)
{
    if (saver->started)
        pthread_join(saver->thread, NULL);
    if (saver->gzip ? gzclose(saver->gzip) != Z_OK : saver->file >= 0 && close(saver->file) != 0)
        report_file_failure(saver);
    if (saver->is_new && !saver->has_data)
        unlink(saver->path);
    const bool failed = saver->failed;
    free(saver);
    return failed ? SBK_EXIT_FAILED : SBK_EXIT_OK;
}
