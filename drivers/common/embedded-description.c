/* The description of a data set is a file in the database's directory. */
#include "common/embedded.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"

/* The data set's name follows. Neither library takes such a file for one of its own. */
#define PREFIX "SBK-DATASET-"
#define DRAFT PREFIX "~" /* no data set can have this name */

static char *path_of(const sbk_embedded_store *self, const char *dataset)
{
    return sbk_format("%s/" PREFIX "%s", self->directory, dataset);
}

/* Returns how many bytes it read, or -1 with errno set. */
static ssize_t read_start(const char *path, char *text, size_t room)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return -1;
    const ssize_t size = sbk_read_some(fd, text, room);
    const int code = errno;
    close(fd);
    errno = code;
    return size;
}

int sbk_embedded_load_description(void *store, char *text, sbk_error *error)
{
    const sbk_embedded_store *const self = store;
    char *const path = path_of(self, self->store.job->dataset);
    int found = read_start(path, text, SBK_DESCRIPTION_BYTES) >= 0;
    if (!found && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
        found = sbk_fail_errno(error, errno, "%s", path);
    free(path);
    return found;
}

/* The file is replaced all at once, so that a crash leaves either description whole. */
int sbk_embedded_save_description(void *store, const char *text, sbk_error *error)
{
    const sbk_embedded_store *const self = store;
    char *const path = path_of(self, self->store.job->dataset);
    const int fd =
        openat(self->home.fd, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    int result = 0;
    if (fd < 0 || sbk_write_all(fd, text, strlen(text)) != 0 || fsync(fd) != 0 ||
        renameat(self->home.fd, DRAFT, AT_FDCWD, path) != 0) {
        result = sbk_fail_errno(error, errno, "%s", path);
        unlinkat(self->home.fd, DRAFT, 0);
    }
    if (fd >= 0)
        close(fd);
    free(path);
    return result;
}

static void remove_if_ours(const sbk_embedded_store *self, const char *dataset)
{
    char start[SBK_MARK_BYTES];
    char *const path = path_of(self, dataset);
    const ssize_t size = read_start(path, start, sizeof start);
    if (size > 0 && self->store.job->host->is_ours(start, (size_t)size))
        unlink(path);
    free(path);
}

void sbk_embedded_forget(const sbk_embedded_store *self, const char *dataset)
{
    if (dataset) {
        remove_if_ours(self, dataset);
        return;
    }
    DIR *const directory = opendir(self->directory);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0)
            remove_if_ours(self, entry->d_name + strlen(PREFIX));
    closedir(directory);
}
