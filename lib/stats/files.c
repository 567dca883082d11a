#include "stats/files.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "stream/source.h"

bool sbk_is_saved_stream(const char *path)
{
    struct stat status;
    sbk_error ignored;
    sbk_frame frame;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    sbk_source *source = sbk_source_open(path, &ignored);
    if (!source)
        return false;
    const bool found = sbk_source_next(source, &frame, &ignored) > 0;
    sbk_source_close(source);
    return found;
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int stat_folder(const char *path, struct stat *status)
{
    char *copy = sbk_strdup(path);
    const int result = stat(dirname(copy), status);
    free(copy);
    return result;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Also for two that do not exist yet. */
static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return same_inode(&first, &second) && !S_ISCHR(first.st_mode);
    return strcmp(last_part(a), last_part(b)) == 0 && stat_folder(a, &first) == 0 &&
           stat_folder(b, &second) == 0 && same_inode(&first, &second);
}

static bool is_open_as(int fd, const struct stat *file)
{
    struct stat status;
    return S_ISREG(file->st_mode) && fstat(fd, &status) == 0 && same_inode(&status, file);
}

static int check_new(const char *path, sbk_error *error)
{
    char *copy = sbk_strdup(path);
    const int code = *path && access(dirname(copy), W_OK | X_OK) == 0 ? 0 : errno;
    free(copy);
    return code ? sbk_fail(error, "%s", strerror(code)) : 0;
}

static int check(const char *path, const sbk_texts *others, sbk_error *error)
{
    for (size_t i = 0; i < others->count; i++)
        if (same_file(path, others->items[i]))
            return sbk_fail(error, "that file is an input or another output");
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? check_new(path, error) : sbk_fail(error, "%s", strerror(errno));
    if (is_open_as(STDIN_FILENO, &status) || is_open_as(STDOUT_FILENO, &status))
        return sbk_fail(error, "that file is standard input or output");
    if (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
        return sbk_fail(error, "that is a %s", S_ISDIR(status.st_mode) ? "directory" : "disk");
    if (sbk_is_saved_stream(path))
        return sbk_fail(error, "that file is a saved stream, which a report never replaces");
    return access(path, W_OK) == 0 ? 0 : sbk_fail(error, "%s", strerror(errno));
}

int sbk_report_file_check(const char *option, const char *path, const sbk_texts *others,
                          sbk_error *error)
{
    return check(path, others, error) == 0
               ? 0
               : sbk_fail(error, "-%s %s: %s", option, path, error->text);
}
