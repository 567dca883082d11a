#include "common/embedded.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/*
 * An empty file that marks the directory as SBK's. Merely opening a database rewrites and deletes
 * files in its directory, so the keys inside cannot serve as the mark.
 */
#define MARK "MADE-BY-SBK"

typedef enum directory_state {
    UNREADABLE,
    VACANT,
    MARKED,
    FOREIGN
} directory_state;

int sbk_embedded_configure(sbk_embedded_store *self, const sbk_backend *backend,
                           const sbk_library *library, sbk_job *job, sbk_error *error)
{
    if (!*self->directory)
        return sbk_fail(error, "the database's directory needs a name");
    self->library = library;
    job->local = true;
    return sbk_store_configure(&self->store, backend, job, sbk_strdup(self->directory), error);
}

sbk_status sbk_embedded_outcome(sbk_session *session, char *problem)
{
    if (!problem)
        return SBK_OK;
    char *const kind = sbk_strndup(problem, strcspn(problem, ":"));
    sbk_session_fail(session, kind, "%s", problem);
    free(kind);
    free(problem);
    return SBK_FAILED;
}

static int check(const sbk_embedded_store *self, char *problem, sbk_error *error)
{
    const int result = problem ? sbk_fail(error, "%s: %s", self->directory, problem) : 0;
    free(problem);
    return result;
}

static directory_state inspect(const char *path)
{
    DIR *const directory = opendir(path);
    if (!directory)
        return errno == ENOENT ? VACANT : UNREADABLE;
    directory_state state = VACANT;
    for (const struct dirent *entry; state != MARKED && (entry = readdir(directory));) {
        const char *const name = entry->d_name;
        if (strcmp(name, MARK) == 0)
            state = MARKED;
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
                 strcmp(name, "lost+found") != 0)
            state = FOREIGN;
    }
    closedir(directory);
    return state;
}

static int mark(sbk_embedded_store *self, sbk_error *error)
{
    self->made_directory |= mkdir(self->directory, 0777) == 0;
    char *const path = sbk_format("%s/" MARK, self->directory);
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666), code = errno;
    free(path);
    return fd < 0 ? sbk_fail_errno(error, code, "%s", self->directory) : close(fd);
}

static int claim(sbk_embedded_store *self, sbk_error *error)
{
    const sbk_job *const job = self->store.job;
    const bool recreate = job->recreate && job->writes;
    directory_state state = inspect(self->directory);
    if (state == UNREADABLE)
        return sbk_fail_errno(error, errno, "%s", self->directory);
    if (state == VACANT && !job->writes)
        return sbk_fail(error, "%s: there is no database to read", self->directory);
    if (state == FOREIGN && !job->overwrite && !recreate)
        return sbk_fail(error,
                        "%s holds files that SBK did not write; name another directory, or give "
                        "-overwrite true to use the database in it or -recreate true to replace it",
                        self->directory);
    if (recreate && state != VACANT) {
        if (check(self, self->library->destroy(self), error) != 0)
            return -1;
        state = inspect(self->directory);
    }
    return state == VACANT ? mark(self, error) : 0;
}

int sbk_embedded_open(void *store, sbk_target *target, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    const sbk_job *const job = self->store.job;
    if (claim(self, error) != 0 || check(self, self->library->open(self), error) != 0)
        return -1;
    self->opened = true;
    if (job->reads && !self->direct_reads)
        job->host->finding("page-cache", "%s is read through the page cache", self->directory);
    target->buffered = !self->fsync;
    return sbk_store_open(store, target, error);
}

static void close_database(sbk_embedded_store *self)
{
    if (self->opened)
        self->library->close(self);
    self->opened = false;
}

int sbk_embedded_cleanup(void *store, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    if (!self->opened || !sbk_store_cleans(store))
        return 0;
    if (sbk_store_cleanup(store, error) != 0)
        return -1;
    if (inspect(self->directory) != MARKED || !self->library->is_empty(self))
        return 0;
    close_database(self);
    if (check(self, self->library->destroy(self), error) != 0)
        return -1;
    char *const path = sbk_format("%s/" MARK, self->directory);
    unlink(path);
    free(path);
    if (self->made_directory)
        rmdir(self->directory);
    return 0;
}

int sbk_embedded_close(void *store, sbk_error *error)
{
    close_database(store);
    return sbk_store_close(store, error);
}
