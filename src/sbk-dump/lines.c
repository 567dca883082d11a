#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

#define READ_SIZE (128U << 10)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

int lines_open(line_reader *lines, const char *path, sbk_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    *lines = (line_reader){.name = is_stdin ? "standard input" : path,
                           .fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY)};
    struct stat status;
    if (lines->fd < 0)
        return sbk_fail_errno(error, errno, "%s", lines->name);
    /* gzread waits for a full buffer, which would stall a pipe. */
    if (fstat(lines->fd, &status) == 0 && S_ISREG(status.st_mode))
        lines->file = gzdopen(lines->fd, "rb");
    sbk_buffer_text(&lines->text);
    return 0;
}

char *lines_next(line_reader *lines)
{
    char *line = (char *)lines->text.data + lines->used;
    if (lines->after_return && *line) {
        lines->after_return = false;
        line += *line == '\n';
        lines->used = (size_t)(line - (char *)lines->text.data);
    }
    const char *end = lines->has_returns ? strpbrk(line, "\r\n") : strchr(line, '\n');
    if (!end)
        return NULL;
    const size_t length = (size_t)(end - line);
    lines->after_return = line[length] == '\r';
    line[length] = '\0';
    lines->used += length + 1;
    lines->number++;
    /* Files that were joined have one each. */
    return strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? line + 3 : line;
}

static ssize_t read_more(line_reader *lines, uint8_t *room, sbk_error *error)
{
    const ssize_t got = lines->file ? gzread(lines->file, room, READ_SIZE)
                                    : sbk_read_some(lines->fd, room, READ_SIZE);
    int code = got < 0 ? Z_ERRNO : Z_OK;
    if (lines->file && got <= 0)
        gzerror(lines->file, &code);
    if (code == Z_ERRNO)
        return sbk_fail_errno(error, errno, "%s", lines->name);
    if (code != Z_OK)
        return sbk_fail(error, "%s: the gzip data is truncated or damaged", lines->name);
    if (memchr(room, '\0', (size_t)got))
        return sbk_fail(error, "%s: this is binary or UTF-16; it must be UTF-8 text", lines->name);
    lines->has_returns |= memchr(room, '\r', (size_t)got) != NULL;
    return got;
}

int lines_refill(line_reader *lines, sbk_error *error)
{
    if (lines->ended)
        return 0;
    sbk_buffer_drop(&lines->text, lines->used);
    lines->used = 0;
    if (lines->text.size > MAX_LINE)
        return sbk_fail(error, "%s: line %" PRIu64 " is longer than 1 MiB", lines->name,
                        lines->number + 1);
    const ssize_t got = read_more(lines, sbk_buffer_reserve(&lines->text, READ_SIZE), error);
    if (got < 0)
        return -1;
    lines->text.size += (size_t)got;
    lines->ended = got == 0;
    if (lines->ended && lines->text.size > 0)
        sbk_buffer_append(&lines->text, "\n", 1);
    sbk_buffer_text(&lines->text);
    return 1;
}

void lines_close(line_reader *lines)
{
    if (lines->file)
        gzclose(lines->file);
    else
        close(lines->fd);
    sbk_buffer_free(&lines->text);
}
