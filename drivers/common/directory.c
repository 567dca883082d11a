#include "common/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

/* It is empty in a directory that SBK did not make. */
#define MARK "MADE-BY-SBK"

sbk_directory_state sbk_directory_inspect(const char *path)
{
    DIR *const directory = opendir(path);
    if (!directory)
        return errno == ENOENT ? SBK_DIRECTORY_VACANT : SBK_DIRECTORY_FOREIGN;
    sbk_directory_state state = SBK_DIRECTORY_VACANT;
    for (const struct dirent *entry;
         state != SBK_DIRECTORY_MARKED && (entry = readdir(directory));) {
        const char *const name = entry->d_name;
        if (strcmp(name, MARK) == 0)
            state = SBK_DIRECTORY_MARKED;
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
                 strcmp(name, "lost+found") != 0)
            state = SBK_DIRECTORY_FOREIGN;
    }
    closedir(directory);
    return state;
}

int sbk_directory_enter(sbk_directory *directory, bool create, sbk_directory_state *state,
                        sbk_error *error)
{
    const char *const path = directory->path;
    if (directory->fd < 0) {
        directory->made = create && mkdir(path, 0777) == 0;
        const int code = create && !directory->made && errno != EEXIST ? errno : 0;
        directory->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (directory->fd < 0 && (create || errno != ENOENT))
            return sbk_fail_errno(error, code ? code : errno, "%s", path);
    }
    /* Where the file system has no such lock, the library's own keeps other runs out. */
    if (directory->fd >= 0 && flock(directory->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return sbk_fail(error,
                        "%s: another run has this database open; wait for it to end, or give each "
                        "run a directory of its own",
                        path);
    *state = sbk_directory_inspect(path);
    return 0;
}

bool sbk_directory_has(const sbk_directory *directory, const char *name)
{
    return directory->fd >= 0 && faccessat(directory->fd, name, F_OK, 0) == 0;
}

int sbk_directory_mark(const sbk_directory *directory, sbk_error *error)
{
    static const char note[] = "SBK made this directory.\n";
    const int fd = openat(directory->fd, MARK, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const bool failed =
        fd < 0 || (directory->made && sbk_write_all(fd, note, sizeof note - 1) != 0);
    const int code = errno;
    if (fd >= 0)
        close(fd);
    return failed ? sbk_fail_errno(error, code, "%s", directory->path) : 0;
}

void sbk_directory_unmark(const sbk_directory *directory)
{
    struct stat mark;
    const bool made =
        directory->made || (fstatat(directory->fd, MARK, &mark, 0) == 0 && mark.st_size > 0);
    unlinkat(directory->fd, MARK, 0);
    if (made)
        rmdir(directory->path);
}

void sbk_directory_leave(sbk_directory *directory)
{
    if (directory->fd >= 0)
        close(directory->fd);
    directory->fd = -1;
}
