#include "sqlite/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "common/url.h"

/* Locks of the older kind end when a connection closes. */
#ifndef F_OFD_SETLK
#define F_OFD_SETLK F_SETLK
#define F_OFD_GETLK F_GETLK
#endif

/* Far from the bytes that SQLite locks. */
#define FIRST_LOCK_BYTE (UINT64_C(1) << 62)

lite_file lite_file_named(const char *address)
{
    if (strncmp(address, "file:", 5) != 0)
        return (lite_file){sbk_strdup(address), -1};
    const char *start = address + 5;
    if (strncmp(start, "//", 2) == 0)
        start += 2 + strcspn(start + 2, "/");
    char *const escaped = sbk_strndup(start, strcspn(start, "?#"));
    char *const path = sbk_url_decoded(escaped);
    free(escaped);
    return (lite_file){path ? path : sbk_strdup(""), -1};
}

bool lite_file_is_absent(const lite_file *file)
{
    return access(file->path, F_OK) != 0 && errno == ENOENT;
}

sbk_status lite_file_lock(lite_file *file, sbk_lock_action action, uint32_t space, uint32_t number)
{
    if (file->fd < 0 && (file->fd = open(file->path, O_RDWR | O_CLOEXEC)) < 0)
        return SBK_FAILED;
    struct flock lock = {.l_type = action == SBK_LOCK_GIVE_BACK ? F_UNLCK : F_WRLCK,
                         .l_whence = SEEK_SET,
                         .l_start = (off_t)(FIRST_LOCK_BYTE + ((uint64_t)space << 30) + number),
                         .l_len = 1};
    if (fcntl(file->fd, action == SBK_LOCK_TEST ? F_OFD_GETLK : F_OFD_SETLK, &lock) != 0)
        return errno == EAGAIN || errno == EACCES ? SBK_MISSING : SBK_FAILED;
    return action == SBK_LOCK_TEST && lock.l_type != F_UNLCK ? SBK_MISSING : SBK_OK;
}

int lite_file_remove(const lite_file *file)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal", ""};
    /* SQLite follows symbolic links. The file at their end is SBK's, and they are not. */
    char *const real = realpath(file->path, NULL);
    if (!real)
        return errno == ENOENT ? 0 : -1;
    int removed = 0, code = 0;
    for (size_t i = 0; i < SBK_COUNT_OF(endings); i++) {
        char *const path = sbk_format("%s%s", real, endings[i]);
        if (unlink(path) == 0)
            removed++;
        else if (errno != ENOENT)
            code = errno;
        free(path);
    }
    free(real);
    errno = code;
    return code ? -1 : removed;
}

void lite_file_close(lite_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    free(file->path);
}
