#include "pipeline/outfile.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/memory.h"
#include "pipeline/reports.h"

struct sbk_outfile {
    char *label; /* as in "-csvfile report.csv" */
    char *option, *path;
    char *created; /* where the claim made the file, which a link may put elsewhere, or NULL */
    sbk_outfile_terms terms;
    struct stat status;
    int fd; /* of a regular file; -1 for a pipe or a device, which is opened when it is started */
    int open_failure; /* an errno value, or 0 */
    sbk_outfile *next;
};

/* Only the main thread claims and releases. */
static sbk_outfile *claimed;

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool is_open_as(int fd, const struct stat *status)
{
    struct stat opened;
    return fstat(fd, &opened) == 0 && S_ISREG(opened.st_mode) && same_file(status, &opened);
}

static bool is_at(const char *path, const struct stat *status)
{
    struct stat named;
    return stat(path, &named) == 0 && same_file(status, &named);
}

/* Other character devices may be tapes, flash or raw disks, and even opening one can move it. */
static bool is_terminal_or_sink(const char *path)
{
    static const char *const stems[] = {"/dev/null", "/dev/zero",    "/dev/full", "/dev/tty",
                                        "/dev/pts/", "/dev/console", "/dev/fd/"};
    char *real = realpath(path, NULL);
    bool found = false;
    for (size_t i = 0; real && i < SBK_COUNT_OF(stems); i++)
        found |= strncmp(real, stems[i], strlen(stems[i])) == 0;
    free(real);
    return found;
}

static int refuse_content(const sbk_outfile *file, sbk_error *error)
{
    return sbk_fail(error,
                    "%s exists and is not an SBK report; choose another name, or give -replace "
                    "true",
                    file->label);
}

static int check_content(const sbk_outfile *file, sbk_error *error)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return sbk_fail_errno(error, errno, "%s", file->label);
    if (status.st_size == 0 || file->terms.may_replace || sbk_holds_report(file->fd))
        return 0;
    return refuse_content(file, error);
}

static int check_special(const sbk_outfile *file, sbk_error *error)
{
    const mode_t mode = file->status.st_mode;
    if (S_ISDIR(mode))
        return sbk_fail_errno(error, EISDIR, "%s", file->label);
    if (S_ISBLK(mode))
        return sbk_fail(error, "%s would write over a disk", file->label);
    if (S_ISCHR(mode) && !file->terms.may_replace && !is_terminal_or_sink(file->path))
        return refuse_content(file, error);
    return access(file->path, W_OK) == 0 ? 0 : sbk_fail_errno(error, errno, "%s", file->label);
}

static int refuse_claimed(const char *option, const struct stat *status, sbk_error *error)
{
    for (const sbk_outfile *file = claimed; file && !S_ISCHR(status->st_mode); file = file->next)
        if (same_file(&file->status, status))
            return sbk_fail(error, "%s would replace %s%s%s", file->label,
                            *option ? "the file of -" : "an input", option,
                            strcmp(option, file->option) == 0 ? " of another run" : "");
    return 0;
}

/*
 * The lock is of the kind that the file drivers and SQLite heed, so that they refuse a target that
 * turns out to be a report of the same run. Only on Linux are those not the locks of flock.
 */
static bool is_locked_by_another(int fd)
{
#if defined(SBK_LINUX) && defined(F_OFD_SETLK)
    const int result = fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
#else
    const int result = flock(fd, LOCK_EX | LOCK_NB);
#endif
    return result != 0 && errno == EAGAIN;
}

/* A file system without locks does not keep a report from being written. */
static int lock(const sbk_outfile *file, sbk_error *error)
{
    if (file->terms.parent_locked)
        return 0;
    /* A run that gave the file up just now may also have removed it. */
    if (is_locked_by_another(file->fd) || !is_at(file->path, &file->status))
        return sbk_fail(error, "%s is in use by another run; choose another name", file->label);
    return 0;
}

static int claim_regular(sbk_outfile *file, bool exists, sbk_error *error)
{
    file->fd = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    file->open_failure = file->fd < 0 ? errno : 0;
    if (file->fd < 0 || fstat(file->fd, &file->status) != 0)
        return sbk_fail_errno(error, errno, "%s", file->label);
    if (check_content(file, error) != 0 || lock(file, error) != 0)
        return -1;
    file->created = exists ? NULL : realpath(file->path, NULL);
    return 0;
}

static int examine(sbk_outfile *file, sbk_error *error)
{
    if (strcmp(file->path, "-") == 0)
        return sbk_fail(error, "-%s takes a file, and cannot have standard output", file->option);
    if (stat(file->path, &file->status) != 0)
        return claim_regular(file, false, error);
    if (refuse_claimed(file->option, &file->status, error) != 0)
        return -1;
    if (is_open_as(STDIN_FILENO, &file->status) || is_open_as(STDOUT_FILENO, &file->status))
        return sbk_fail(error, "%s is standard input or output", file->label);
    if (is_open_as(STDERR_FILENO, &file->status))
        return 0;
    return S_ISREG(file->status.st_mode) ? claim_regular(file, true, error)
                                         : check_special(file, error);
}

static bool is_shortage(int code)
{
    return code == EMFILE || code == ENFILE || code == ENOSPC || code == EDQUOT || code == ENOMEM;
}

int sbk_outfile_claim(sbk_outfile **claim, const char *option, const char *path,
                      sbk_outfile_terms terms, sbk_error *error)
{
    sbk_outfile *file = sbk_alloc(1, sizeof *file);
    *file = (sbk_outfile){.label = sbk_format("-%s %s", option, path),
                          .option = sbk_strdup(option),
                          .path = sbk_strdup(path),
                          .terms = terms,
                          .fd = -1,
                          .next = claimed};
    const int result = examine(file, error);
    claimed = file;
    *claim = result == 0 ? file : NULL;
    if (result == 0)
        return SBK_EXIT_OK;
    const int status = is_shortage(file->open_failure) ? SBK_EXIT_FAILED : SBK_EXIT_USAGE;
    sbk_outfile_release(file);
    return status;
}

/* Refuses a claimed file that is at `path`, which this frees. */
static int exclude_path(const char *option, char *path, sbk_error *error)
{
    struct stat status;
    const int result = stat(path, &status) == 0 ? refuse_claimed(option, &status, error) : 0;
    free(path);
    return result;
}

/* Whether the file driver, RocksDB or LevelDB takes this name in its directory for its own. */
static bool is_name_of_data(const char *name)
{
    static const char *const patterns[] = {
        "sbk-*.dat", "MADE-BY-SBK", "SBK-DATASET-*", "CURRENT",         "IDENTITY",
        "LOCK",      "LOG",         "LOG.old*",      "MANIFEST-[0-9]*", "OPTIONS-[0-9]*"};
    static const char *const numbered[] = {".log", ".sst", ".ldb", ".blob", ".dbtmp"};
    const size_t digits = strspn(name, "0123456789");
    bool found = false;
    for (size_t i = 0; i < SBK_COUNT_OF(patterns); i++)
        found |= fnmatch(patterns[i], name, 0) == 0;
    for (size_t i = 0; digits > 0 && i < SBK_COUNT_OF(numbered); i++)
        found |= strcmp(name + digits, numbered[i]) == 0;
    return found;
}

static int exclude_directory(const char *option, const char *path, sbk_error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return 0;
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(directory));)
        if (is_name_of_data(entry->d_name))
            result = exclude_path(option, sbk_format("%s/%s", path, entry->d_name), error);
    closedir(directory);
    return result;
}

/* A claim creates its file, so one that a run would only come to make is found here too. */
int sbk_outfiles_exclude(const char *option, const char *path, sbk_error *error)
{
    /* SQLite keeps these beside a database, at the end of any link, and deletes them. */
    static const char *const endings[] = {"", "-journal", "-wal", "-shm"};
    char *real = realpath(path, NULL);
    int result = exclude_directory(option, path, error);
    for (size_t i = 0; result == 0 && i < SBK_COUNT_OF(endings); i++)
        result = exclude_path(option, sbk_format("%s%s", real ? real : path, endings[i]), error);
    free(real);
    return result;
}

/* A log that is standard error is written where that has got to, and never emptied. */
static int open_emptied(const sbk_outfile *file)
{
    if (file->fd >= 0)
        return ftruncate(file->fd, 0) == 0 ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (S_ISREG(file->status.st_mode))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

int sbk_outfile_start(sbk_outfile *file, sbk_error *error)
{
    /* Something that heeds no lock may have filled the file since it was claimed. */
    if (file->fd >= 0 && check_content(file, error) != 0)
        return -1;
    const int fd = open_emptied(file);
    return fd >= 0 ? fd : sbk_fail_errno(error, errno, "%s", file->label);
}

FILE *sbk_outfile_start_stream(sbk_outfile *file, sbk_error *error)
{
    const int fd = sbk_outfile_start(file, error);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && !stream) {
        sbk_fail_errno(error, errno, "%s", file->label);
        close(fd);
    }
    return stream;
}

int sbk_outfile_close_stream(const sbk_outfile *file, FILE *stream, sbk_error *error)
{
    const bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return 0;
    return sbk_fail_errno(error, errno ? errno : EIO, "%s", file->label);
}

static void remove_if_unused(const sbk_outfile *file)
{
    struct stat status;
    if (file->created && stat(file->created, &status) == 0 && status.st_size == 0 &&
        same_file(&status, &file->status))
        unlink(file->created);
}

void sbk_outfile_release(sbk_outfile *file)
{
    if (!file)
        return;
    sbk_outfile **link = &claimed;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    remove_if_unused(file);
    if (file->fd >= 0)
        close(file->fd);
    free(file->label);
    free(file->option);
    free(file->path);
    free(file->created);
    free(file);
}

void sbk_outfiles_abandon(void)
{
    for (const sbk_outfile *file = claimed; file; file = file->next)
        remove_if_unused(file);
}
