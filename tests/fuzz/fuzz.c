#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"

void fuzz_give_up(const sbk_error *error)
{
    fprintf(stderr, "%s\n", error->text);
    abort();
}

/* Removing the file is quicker than truncating it, which makes some file systems write it out. */
static int create(const char *path)
{
    unlink(path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    assert(fd >= 0);
    return fd;
}

const char *fuzz_save(const char *path, const void *data, size_t size)
{
    const int fd = create(path), result = sbk_write_all(fd, data, size);
    assert(result == 0);
    close(fd);
    return path;
}

void fuzz_capture_stdout(const char *path)
{
    fflush(stdout);
    const int fd = create(path);
    dup2(fd, STDOUT_FILENO);
    close(fd);
}

void *fuzz_copy(const void *data, size_t size)
{
    return memcpy(sbk_alloc(size, 1), data, size);
}

bool fuzz_is_plain(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((uint8_t)text[i] < ' ' && text[i] != '\n' && text[i] != '\t') || text[i] == 0x7F)
            return false;
    return true;
}

fuzz_words fuzz_split(char *text, const char *separators)
{
    fuzz_words words = {1, {"sbk"}};
    char *rest = NULL, *word = strtok_r(text, separators, &rest);
    for (; word && words.argc < (int)SBK_COUNT_OF(words.argv) - 1; words.argc++) {
        words.argv[words.argc] = word;
        word = strtok_r(NULL, separators, &rest);
    }
    return words;
}
