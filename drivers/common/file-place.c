#include "common/file-place.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

#ifdef SBK_LINUX
#include <sys/sysmacros.h>
#endif

#define MOST_LINKS 40
#define UNKNOWN_ROOM (UINT64_C(1) << 63)

static char *parent_of(const char *path)
{
    char *copy = sbk_strdup(path), *parent = sbk_strdup(dirname(copy));
    free(copy);
    return parent;
}

/* Unlike realpath, this also follows links to a file that does not exist. */
static char *follow_links(const char *path)
{
    char *at = sbk_strdup(path), text[PATH_MAX];
    ssize_t size = 0;
    for (int i = 0; i < MOST_LINKS && (size = readlink(at, text, sizeof text - 1)) > 0; i++) {
        text[size] = '\0';
        char *parent = parent_of(at);
        free(at);
        at = text[0] == '/' ? sbk_strdup(text) : sbk_format("%s/%s", parent, text);
        free(parent);
    }
    return at;
}

/* statfs() calls devtmpfs a tmpfs, so the type is taken from the table of mounts. */
static bool is_kernel_file_system(dev_t device)
{
    bool found = false;
#ifdef SBK_LINUX
    static const char *const types[] = {" - devtmpfs ", " - devpts ", " - proc ", " - sysfs "};
    char number[32], *line = NULL;
    snprintf(number, sizeof number, " %u:%u /", major(device), minor(device));
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    for (size_t size = 0; mounts && getline(&line, &size, mounts) > 0;)
        for (size_t i = 0; i < SBK_COUNT_OF(types); i++)
            found |= strstr(line, number) && strstr(line, types[i]);
    free(line);
    if (mounts)
        fclose(mounts);
#else
    (void)device;
#endif
    return found;
}

/* A file system that is mounted below /dev, as /dev/shm is, is a place like any other. */
static bool is_in_dev(const char *path, dev_t device)
{
    struct stat dev;
    char *real = realpath(path, NULL);
    const bool inside = real && (strcmp(real, "/dev") == 0 || strncmp(real, "/dev/", 5) == 0);
    free(real);
    return inside && stat("/dev", &dev) == 0 && dev.st_dev == device;
}

int sbk_place_check(const char *path, sbk_error *error)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return 0;
    char *file = follow_links(path), *parent = parent_of(file);
    const bool barred =
        (exists || stat(parent, &status) == 0) &&
        (is_in_dev(exists ? path : parent, status.st_dev) || is_kernel_file_system(status.st_dev));
    free(parent);
    free(file);
    if (barred)
        return sbk_fail(error, "%s is not a device, and SBK writes no files in /dev, /proc or /sys",
                        path);
    return 0;
}

int sbk_place_open(const char *path, int flags)
{
#ifdef SBK_LINUX
    const int fd = open(path, flags | O_NOATIME | O_CLOEXEC, 0666);
    if (fd >= 0 || errno != EPERM)
        return fd;
#endif
    return open(path, flags | O_CLOEXEC, 0666);
}

/* A new file is not durable until its directory is. Not every file system can do this. */
static void sync_parent(const char *path)
{
    char *parent = parent_of(path);
    const int fd = open(parent, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(parent);
}

int sbk_place_create(const char *path, int flags)
{
    char *file = follow_links(path);
    const int fd = sbk_place_open(file, flags | O_CREAT | O_EXCL), code = errno;
    if (fd >= 0)
        sync_parent(file);
    free(file);
    errno = code;
    return fd;
}

uint64_t sbk_place_room(int fd, uint64_t reusable)
{
    struct statvfs system;
    if (fstatvfs(fd, &system) != 0 || system.f_blocks == 0 || system.f_frsize == 0 ||
        system.f_bavail > UNKNOWN_ROOM / system.f_frsize)
        return UNKNOWN_ROOM;
    return (uint64_t)system.f_bavail * system.f_frsize + reusable;
}

/* A power of two, so that runs and nodes come to the same size although the free space wavers. */
uint64_t sbk_place_allowance(uint64_t room, uint64_t files)
{
    uint64_t allowance = UNKNOWN_ROOM;
    while (allowance > room / 2 / files)
        allowance /= 2;
    return allowance;
}

int sbk_place_check_room(const char *name, uint64_t needed, uint64_t room, sbk_error *error)
{
    if (needed <= room)
        return 0;
    return sbk_fail(error,
                    "%s needs %s, but its file system has room for %s; with a smaller -filesize, "
                    "writers go round again",
                    name, sbk_show_size((double)needed).text, sbk_show_size((double)room).text);
}
