#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "stream/source.h"

/* Shared by all inputs, each of which may have to keep one read for later. */
#define READ_BUDGET (16U << 20)
#define READ_MIN (16U << 10)

typedef struct agg_file {
    sbk_input *input;
    sbk_source *source; /* a regular file */
    int fd;             /* or anything else; otherwise -1 */
    int orders_fd;      /* if it is from a child; otherwise -1 */
    dev_t device;
    ino_t inode;
    bool has_spoken;
    agg_slot slot;
} agg_file;

static int inspect(const char *path, struct stat *status, sbk_error *error)
{
    struct stat output;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) != 0)
        return sbk_fail_errno(error, errno, "%s", path);
    if (S_ISDIR(status->st_mode))
        return sbk_fail_errno(error, EISDIR, "%s", path);
    if (S_ISREG(status->st_mode) && fstat(STDOUT_FILENO, &output) == 0 &&
        output.st_dev == status->st_dev && output.st_ino == status->st_ino)
        return sbk_fail(error, "%s is both an input and the output", path);
    return 0;
}

static int open_file(agg_file *file, sbk_merger *merger, const char *path, sbk_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    file->fd = file->orders_fd = -1;
    if (inspect(path, &status, error) != 0)
        return -1;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    if (S_ISREG(status.st_mode)) {
        file->source = sbk_source_open(path, error);
        if (!file->source)
            return -1;
    } else {
        /* Waiting here for a FIFO's writer would hold up all the other inputs. */
        file->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (file->fd < 0)
            return sbk_fail_errno(error, errno, "%s", path);
    }
    file->input = sbk_merger_add(merger, is_stdin ? "standard input" : path,
                                 file->source ? SBK_INPUT_FILE : SBK_INPUT_PIPE);
    return 0;
}

static bool take_descriptor(const char **text, int *fd)
{
    char *end;
    const long number = strtol(*text, &end, 10);
    if (end == *text || *end != ',' || number < 0 || number > INT32_MAX)
        return false;
    *fd = (int)number;
    *text = end + 1;
    return fcntl(*fd, F_SETFD, FD_CLOEXEC) == 0;
}

static int open_job(agg_file *file, const agg_shared *shared, const char *text, sbk_error *error)
{
    sbk_roster_job job;
    if (!take_descriptor(&text, &file->fd) || !take_descriptor(&text, &file->orders_fd))
        return sbk_fail(error, "-child-job must begin with two open descriptors");
    if (sbk_roster_job_parse(&job, text, error) != 0)
        return sbk_fail(error, "-child-job: %s", error->text);
    char *name = sbk_format("job %s", job.name);
    file->input = sbk_merger_add(shared->merger, name, SBK_INPUT_PIPE);
    free(name);
    sbk_conductor_add_jobs(shared->conductor, file->input, 0, &job, 1, sbk_monotonic_ns());
    return 0;
}

static int check_distinct(const agg_files *files, const sbk_texts *paths, sbk_error *error)
{
    for (const agg_file *a = files->items; a < files->items + files->count; a++)
        for (const agg_file *b = files->items; a->source && b < a; b++)
            if (a->inode == b->inode && a->device == b->device)
                return sbk_fail(error, "%s is given twice, and would be counted twice",
                                paths->items[a - files->items]);
    return 0;
}

int agg_files_open(agg_files *files, agg_shared *shared, const sbk_texts *paths, sbk_error *error)
{
    const sbk_aggregate_options *options = shared->options;
    const sbk_texts *named = paths->count > 0 ? paths : &options->child_jobs;
    files->items = sbk_alloc(named->count, sizeof *files->items);
    files->read_size = SBK_MIN(SBK_MAX(READ_BUDGET / named->count, READ_MIN), AGG_READ_MAX);
    for (; files->count < named->count; files->count++) {
        agg_file *file = &files->items[files->count];
        const char *text = named->items[files->count];
        if (named == paths ? open_file(file, shared->merger, text, error) != 0
                           : open_job(file, shared, text, error) != 0)
            return -1;
    }
    if (check_distinct(files, paths, error) != 0)
        return -1;
    sbk_merger_seal(shared->merger);
    if (options->child_control_fd) {
        files->items->orders_fd = (int)options->child_control_fd;
        sbk_conductor_add(shared->conductor, files->items->input, 0, 1, sbk_monotonic_ns());
    }
    if (shared->conductor)
        sbk_conductor_begin(shared->conductor);
    return 0;
}

static void close_file(agg_file *file)
{
    if (file->source)
        sbk_source_close(file->source);
    if (file->fd >= 0)
        close(file->fd);
    file->source = NULL;
    file->fd = -1;
}

/* A child that has gone is found out by its stream. */
static void send_orders(const agg_file *file, agg_shared *shared)
{
    sbk_buffer *orders = sbk_input_orders(file->input);
    struct pollfd room = {.fd = file->orders_fd, .events = POLLOUT};
    if (orders->size > 0 && poll(&room, 1, 0) > 0) {
        sbk_write_all(file->orders_fd, orders->data, orders->size);
        orders->size = 0;
    }
    agg_wait_for(&shared->waits, file->orders_fd, orders->size > 0 ? POLLOUT : 0);
}

void agg_files_prepare(agg_files *files, agg_shared *shared)
{
    for (size_t i = 0; i < files->count; i++) {
        agg_file *file = &files->items[i];
        if (file->orders_fd >= 0)
            send_orders(file, shared);
        if (sbk_input_done(file->input))
            close_file(file);
        const bool wanted = sbk_input_wants(file->input);
        file->slot = agg_wait_for(&shared->waits, file->fd, wanted ? POLLIN : 0);
        if (wanted && file->source)
            agg_wait_until(&shared->waits, 0);
    }
}

static void read_file(agg_file *file, agg_shared *shared, size_t size)
{
    sbk_error error;
    const ssize_t got = file->source ? sbk_source_read(file->source, shared->room, size, &error)
                                     : sbk_read_some(file->fd, shared->room, size);
    if (got > 0) {
        file->has_spoken = true;
        sbk_input_feed(file->input, shared->room, (size_t)got, sbk_monotonic_ns());
    } else if (got == 0 || file->source) {
        sbk_input_close(file->input, got == 0 ? NULL : error.text);
    } else if (errno != EAGAIN) {
        sbk_input_close(file->input, strerror(errno));
    }
}

void agg_files_read(agg_files *files, agg_shared *shared)
{
    const size_t first = files->next;
    for (size_t i = 0; i < files->count; i++) {
        const size_t at = (first + i) % files->count;
        agg_file *file = &files->items[at];
        const bool ready = file->source || agg_waits_result(&shared->waits, file->slot);
        if (!ready || !sbk_input_wants(file->input))
            continue;
        read_file(file, shared, files->read_size);
        files->next = at + 1;
    }
}

void agg_files_abandon(agg_files *files, bool all, const char *cause)
{
    for (size_t i = 0; i < files->count && files->items[i].orders_fd < 0; i++)
        if (all || files->items[i].source || !files->items[i].has_spoken)
            sbk_input_close(files->items[i].input, cause);
}

void agg_files_close(agg_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        close_file(&files->items[i]);
    free(files->items);
}
