#include "stream/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/io.h"
#include "base/memory.h"

/* Small enough to stay in the CPU's cache between the checksum and the decoding. */
#define READ_SIZE (256U << 10)

struct sbk_source {
    char *name;
    int fd;
    gzFile file; /* regular files only: gzread waits for a full buffer, which would stall a pipe */
    sbk_deframer deframer;
};

sbk_source *sbk_source_open(const char *path, sbk_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    const int fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        sbk_fail_errno(error, errno, "%s", name);
        return NULL;
    }
    sbk_source *source = sbk_alloc(1, sizeof *source);
    source->name = sbk_strdup(name);
    source->fd = fd;
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        source->file = gzdopen(fd, "rb");
    return source;
}

/* A pipe or terminal may have been left non-blocking by another program that shares it. */
static ssize_t read_waiting(int fd, void *into, size_t size)
{
    ssize_t got;
    while ((got = sbk_read_some(fd, into, size)) < 0 && errno == EAGAIN)
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
    return got;
}

ssize_t sbk_source_read(sbk_source *source, void *into, size_t size, sbk_error *error)
{
    const ssize_t got = source->file ? gzread(source->file, into, (unsigned)size)
                                     : read_waiting(source->fd, into, size);
    if (got > 0)
        return got;
    int code = got < 0 ? Z_ERRNO : Z_OK;
    if (source->file)
        gzerror(source->file, &code);
    if (code == Z_ERRNO)
        return sbk_fail_errno(error, errno, "cannot read");
    if (code != Z_OK)
        return sbk_fail(error, "the gzip data is %s",
                        code == Z_BUF_ERROR ? "truncated" : "damaged");
    return 0;
}

static ssize_t read_more(sbk_source *source, sbk_error *error)
{
    uint8_t *room = sbk_deframer_room(&source->deframer, READ_SIZE);
    const ssize_t got = sbk_source_read(source, room, READ_SIZE, error);
    if (got > 0)
        source->deframer.bytes.size += (size_t)got;
    return got == 0 ? sbk_deframer_finish(&source->deframer, error) : got;
}

int sbk_source_next(sbk_source *source, sbk_frame *frame, sbk_error *error)
{
    ssize_t result;
    while ((result = sbk_deframer_next(&source->deframer, frame, error)) == 0 &&
           (result = read_more(source, error)) > 0)
        continue;
    return result < 0 ? sbk_fail(error, "%s: %s", source->name, error->text) : (int)result;
}

const char *sbk_source_name(const sbk_source *source)
{
    return source->name;
}

void sbk_source_close(sbk_source *source)
{
    if (source->file)
        gzclose(source->file);
    else
        close(source->fd);
    sbk_deframer_free(&source->deframer);
    free(source->name);
    free(source);
}
