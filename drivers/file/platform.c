#include "file/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sbk/driver.h>

#include "base/memory.h"

#ifdef SBK_LINUX
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

/* Spelt out, because a C library may come without the kernel's headers. */
#define GET_SECTOR_SIZE _IO(0x12, 104)
#define DISCARD_RANGE _IO(0x12, 119)
#define TMPFS_TYPE 0x01021994U
#define RAMFS_TYPE 0x858458F6U
#define BTRFS_TYPE 0x9123683EU
#define OVERLAY_TYPE 0x794C7630U
#define ZFS_TYPE 0x2FC12FC1U

int platform_open_nameless(char **path)
{
    const int fd = open(".", O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    char *link = sbk_format("/proc/self/fd/%d", fd);
    if (access(link, R_OK | W_OK) != 0) {
        free(link);
        close(fd);
        return -1;
    }
    *path = link;
    return fd;
}

uint32_t platform_direct_alignment(int fd, mode_t mode)
{
    int sector = 0;
    if (S_ISBLK(mode) && ioctl(fd, GET_SECTOR_SIZE, &sector) == 0)
        return (uint32_t)sector;
#if defined(HAVE_STATX) && defined(STATX_DIOALIGN)
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &status) == 0 &&
        (status.stx_mask & STATX_DIOALIGN))
        return status.stx_dio_mem_align > SBK_BUFFER_ALIGNMENT ? 0 : status.stx_dio_offset_align;
#endif
    if (platform_set_direct(fd, true) != 0)
        return 0;
    platform_set_direct(fd, false);
    return SBK_BUFFER_ALIGNMENT;
}

int platform_set_direct(int fd, bool direct)
{
    const int flags = fcntl(fd, F_GETFL);
    return flags < 0 ? -1 : fcntl(fd, F_SETFL, direct ? flags | O_DIRECT : flags & ~O_DIRECT);
}

bool platform_is_in_memory(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 &&
           ((uint32_t)system.f_type == TMPFS_TYPE || (uint32_t)system.f_type == RAMFS_TYPE);
}

bool platform_is_local(int fd)
{
    struct stat status;
    struct statfs system;
    if (fstat(fd, &status) != 0 || fstatfs(fd, &system) != 0)
        return false;
    const uint32_t type = (uint32_t)system.f_type;
    return major(status.st_dev) != 0 || type == BTRFS_TYPE || type == OVERLAY_TYPE ||
           type == ZFS_TYPE || platform_is_in_memory(fd);
}

int platform_reserve(int fd, uint64_t offset, uint64_t size)
{
    return fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

int platform_trim(int fd, mode_t mode, uint64_t offset, uint64_t size)
{
    if (S_ISBLK(mode))
        return ioctl(fd, DISCARD_RANGE, (uint64_t[]){offset, size});
    return fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

#else

static int unsupported(void)
{
    errno = ENOTSUP;
    return -1;
}

int platform_open_nameless(char **path)
{
    (void)path;
    return unsupported();
}

uint32_t platform_direct_alignment(int fd, mode_t mode)
{
    (void)fd, (void)mode;
    return 0;
}

int platform_set_direct(int fd, bool direct)
{
    (void)fd;
    return direct ? unsupported() : 0;
}

bool platform_is_in_memory(int fd)
{
    (void)fd;
    return false;
}

bool platform_is_local(int fd)
{
    (void)fd;
    return false;
}

int platform_reserve(int fd, uint64_t offset, uint64_t size)
{
    (void)fd, (void)offset, (void)size;
    return unsupported();
}

int platform_trim(int fd, mode_t mode, uint64_t offset, uint64_t size)
{
    (void)fd, (void)mode, (void)offset, (void)size;
    return unsupported();
}

#endif

#ifndef SEEK_HOLE
/* lseek refuses these, as a file system that cannot tell would. */
#define SEEK_HOLE (-1)
#define SEEK_DATA (-1)
#endif

uint64_t platform_next_hole(int fd, uint64_t from, uint64_t limit)
{
    off_t at = lseek(fd, (off_t)from, SEEK_HOLE);
    if (at < 0)
        at = lseek(fd, 0, SEEK_END);
    return at < 0 ? limit : SBK_MIN(SBK_MAX((uint64_t)at, from), limit);
}

uint64_t platform_next_data(int fd, uint64_t from, uint64_t limit)
{
    const off_t at = lseek(fd, (off_t)from, SEEK_DATA);
    return at < 0 ? limit : SBK_MIN((uint64_t)at, limit);
}

const char *platform_errno_name(int code)
{
    static const struct {
        int code;
        const char *name;
    } names[] = {{EACCES, "EACCES"}, {EAGAIN, "EAGAIN"},       {EDQUOT, "EDQUOT"},
                 {EFBIG, "EFBIG"},   {EINVAL, "EINVAL"},       {EIO, "EIO"},
                 {ENODEV, "ENODEV"}, {ENOMEM, "ENOMEM"},       {ENOSPC, "ENOSPC"},
                 {ENXIO, "ENXIO"},   {ENOTSUP, "ENOTSUP"},     {EPERM, "EPERM"},
                 {EROFS, "EROFS"},   {ETIMEDOUT, "ETIMEDOUT"}, {ESTALE, "ESTALE"}};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++)
        if (names[i].code == code)
            return names[i].name;
    return strerror(code);
}
