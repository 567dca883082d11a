#include "intake.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "base/units.h"
#include "desktop.h"

#define READ_SIZE ((size_t)65536)
#define MOST_LINE_BYTES (16 * SBK_MIB)

/* The lock is held, and its descriptor left open, for as long as the process lives. */
int intake_claim(intake *door, uint64_t port, sbk_error *error)
{
    if (sbk_rendezvous_address(&door->address, port, error) < 0)
        return -1;
    char path[sizeof door->address.sun_path + sizeof ".lock"];
    snprintf(path, sizeof path, "%s.lock", door->address.sun_path);
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return 1;
    return errno == EWOULDBLOCK ? 0 : sbk_fail_errno(error, errno, "cannot lock %s", path);
}

int intake_listen(intake *door, site *console, sbk_error *error)
{
    const char *path = door->address.sun_path;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    door->console = console;
    door->fds[0] = (struct pollfd){.fd = fd, .events = POLLIN};
    unlink(path);
    if (fd < 0 || bind(fd, (struct sockaddr *)&door->address, sizeof door->address) < 0 ||
        chmod(path, S_IRUSR | S_IWUSR) < 0 || listen(fd, SOMAXCONN) < 0)
        return sbk_fail_errno(error, errno, "cannot listen on %s", path);
    return 0;
}

static void admit(intake *door)
{
    const int fd = accept(door->fds[0].fd, NULL, NULL);
    if (fd < 0)
        return;
    char *url = site_run_url(door->console, "");
    const bool greeted = door->count < INTAKE_MOST_PUBLISHERS && dprintf(fd, "%s\n", url) > 0;
    free(url);
    if (!greeted) {
        close(fd);
        return;
    }
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    door->publishers[door->count++] = (publisher){0};
    door->fds[door->count] = (struct pollfd){.fd = fd, .events = POLLIN};
}

static void release_run(intake *door, publisher *from)
{
    if (from->run)
        board_release(&door->console->runs, from->run);
    from->run = NULL;
}

static void dismiss(intake *door, size_t index)
{
    release_run(door, &door->publishers[index]);
    sbk_buffer_free(&door->publishers[index].pending);
    close(door->fds[index + 1].fd);
    door->fds[index + 1] = door->fds[door->count];
    door->publishers[index] = door->publishers[--door->count];
}

static void open_run(intake *door, publisher *from, const json_t *head)
{
    release_run(door, from);
    from->run = board_open(&door->console->runs, head);
    /* Other users can read a command line, so a URL with a token is never put on one. */
    if (!from->run || *door->console->token || !json_is_true(json_object_get(head, "browse")))
        return;
    char *url = site_run_url(door->console, json_string_value(json_object_get(head, "id")));
    desktop_browse(url);
    free(url);
}

/* Returns false if the line makes no sense. */
static bool take_line(intake *door, publisher *from, const char *line, size_t length)
{
    json_t *record = length ? json_loadb(line, length, 0, NULL) : NULL;
    const char *type = json_string_value(json_object_get(record, "type"));
    const bool understood = type || length == 0;
    if (type && strcmp(type, "run") == 0)
        open_run(door, from, record);
    else if (understood && from->run)
        board_add(&door->console->runs, from->run, record);
    json_decref(record);
    return understood;
}

/* Returns false when the publisher is done with. */
static bool hear(intake *door, publisher *from, int fd)
{
    sbk_buffer *pending = &from->pending;
    char *fresh = (char *)sbk_buffer_reserve(pending, READ_SIZE);
    const ssize_t got = sbk_read_some(fd, fresh, READ_SIZE);
    if (got <= 0)
        return false;
    pending->size += (size_t)got;
    const char *line = (char *)pending->data, *end = fresh + got;
    for (char *newline; (newline = memchr(fresh, '\n', (size_t)(end - fresh)));) {
        if (!take_line(door, from, line, (size_t)(newline - line)))
            return false;
        line = fresh = newline + 1;
    }
    sbk_buffer_drop(pending, (size_t)(line - (char *)pending->data));
    return pending->size <= MOST_LINE_BYTES;
}

void intake_poll(intake *door, int timeout_ms)
{
    if (poll(door->fds, (nfds_t)door->count + 1, timeout_ms) <= 0)
        return;
    door->heard_ns = sbk_monotonic_ns();
    for (size_t i = door->count; i > 0; i--)
        if (door->fds[i].revents && !hear(door, &door->publishers[i - 1], door->fds[i].fd))
            dismiss(door, i - 1);
    if (door->fds[0].revents)
        admit(door);
}

void intake_close(intake *door)
{
    unlink(door->address.sun_path);
    close(door->fds[0].fd);
    while (door->count > 0)
        dismiss(door, 0);
}
