#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "base/units.h"

#define READ_SIZE (256 * SBK_KIB)

int gem_read_file(const char *path, uint64_t limit, sbk_buffer *into, sbk_error *error)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sbk_fail_errno(error, errno, "%s", path);
    struct stat facts;
    uint64_t size = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
    const size_t start = into->size;
    ssize_t got = 0;
    while (size <= limit &&
           (got = sbk_read_some(fd, sbk_buffer_reserve(into, READ_SIZE), READ_SIZE)) > 0) {
        into->size += (size_t)got;
        size = into->size - start;
    }
    const int cause = errno;
    close(fd);
    if (size > limit)
        return sbk_fail(error, "%s is larger than %s", path, sbk_show_size((double)limit).text);
    return got < 0 ? sbk_fail_errno(error, cause, "%s", path) : 0;
}

char *gem_ssh_file(const char *name)
{
    const char *home = getenv("HOME");
    if (!home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : "";
    }
    return sbk_format("%s/.ssh/%s", home, name);
}
