#include "sbk-run/sampler/files.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "base/text.h"

#define READ_SIZE 4096

SBK_PRINTF(1, 0) static int open_formatted(const char *format, va_list arguments)
{
#ifdef SBK_LINUX
    char *path = sbk_vformat(format, arguments);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return fd;
#else
    (void)format;
    (void)arguments;
    return -1;
#endif
}

int sbk_kernel_open(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int fd = open_formatted(format, arguments);
    va_end(arguments);
    return fd;
}

char *sbk_kernel_read(int fd, char *text, size_t size)
{
    const ssize_t length = fd < 0 ? 0 : pread(fd, text, size - 1, 0);
    text[SBK_MAX(length, 0)] = '\0';
    return text;
}

char *sbk_kernel_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int fd = open_formatted(format, arguments);
    va_end(arguments);
    sbk_buffer all = {0};
    for (ssize_t length = fd >= 0; length > 0; all.size += (size_t)SBK_MAX(length, 0))
        length = sbk_read_some(fd, sbk_buffer_reserve(&all, READ_SIZE), READ_SIZE);
    if (fd >= 0)
        close(fd);
    char *text = sbk_strdup(sbk_text_trim(sbk_buffer_text(&all)));
    sbk_buffer_free(&all);
    return text;
}

size_t sbk_kernel_numbers(const char *text, uint64_t *numbers, size_t most)
{
    size_t count = 0;
    for (char *end; count < most; text = end) {
        text += strspn(text, " \t");
        if (!isdigit((unsigned char)*text))
            break;
        numbers[count++] = strtoull(text, &end, 10);
    }
    return count;
}

/* What follows the word in the first line that begins with it, or NULL. */
static const char *line_of(const char *text, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at += length)
        if ((at == text || at[-1] == '\n') && isblank((unsigned char)at[length]))
            return at + length;
    return NULL;
}

bool sbk_kernel_field(const char *text, const char *name, uint64_t *number)
{
    const char *rest = line_of(text, name);
    return rest && sbk_kernel_numbers(rest, number, 1) == 1;
}

bool sbk_kernel_column(const char *text, const char *table, const char *name, uint64_t *number)
{
    const char *names = line_of(text, table), *numbers = names ? line_of(names, table) : NULL;
    while (numbers && *names == ' ' && *numbers == ' ') {
        const size_t length = strcspn(++names, " \n");
        if (length == strlen(name) && memcmp(names, name, length) == 0)
            return sbk_kernel_numbers(numbers, number, 1) == 1;
        names += length;
        numbers += 1 + strcspn(numbers + 1, " \n");
    }
    return false;
}

void sbk_kernel_name_after(sbk_reading *reading, int fd)
{
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0)
        snprintf(reading->name, sizeof reading->name, "%jx", (uintmax_t)status.st_ino);
}
