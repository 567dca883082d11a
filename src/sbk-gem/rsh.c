/* The transport behind -rsh: a local process per remote shell. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "link.h"

extern char **environ;

typedef struct rsh_link {
    gem_link link;
    pid_t child;           /* 0 if there is none */
    int fds[GEM_LINK_FDS]; /* our ends of its standard streams; -1 once closed */
} rsh_link;

static void close_stream(rsh_link *rsh, int stream)
{
    if (rsh->fds[stream] >= 0)
        close(rsh->fds[stream]);
    rsh->fds[stream] = -1;
}

/* Returns 0 or an errno value. */
static int spawn(rsh_link *rsh, const posix_spawn_file_actions_t *actions)
{
    const gem_address *address = rsh->link.address;
    /* The command must outlive Ctrl-C to bring the totals back. */
    char *script = sbk_format("trap '' INT; exec %s \"$@\"", rsh->link.options->rsh);
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    char *words[12] = {"sh", "-c", script, "-rsh"}, **next = words + 4;
    if (address->user) {
        *next++ = "-l";
        *next++ = address->user;
    }
    if (address->port) {
        *next++ = "-p";
        *next++ = port;
    }
    *next++ = address->host;
    *next = "sh";
    const int code = posix_spawn(&rsh->child, "/bin/sh", actions, NULL, words, environ);
    free(script);
    return code;
}

static void start(gem_link *link)
{
    rsh_link *rsh = (rsh_link *)link;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int theirs[GEM_LINK_FDS], code = 0;
    for (int stream = 0; stream < GEM_LINK_FDS; stream++) {
        int ends[2] = {-1, -1};
        const int ours = stream == STDIN_FILENO;
        if (sbk_pipe(ends) < 0 || sbk_set_nonblocking(ends[ours]) < 0)
            code = errno;
        rsh->fds[stream] = ends[ours];
        theirs[stream] = ends[!ours];
        posix_spawn_file_actions_adddup2(&actions, theirs[stream], stream);
    }
    if (code == 0)
        code = spawn(rsh, &actions);
    posix_spawn_file_actions_destroy(&actions);
    for (int stream = 0; stream < GEM_LINK_FDS; stream++) {
        if (theirs[stream] >= 0)
            close(theirs[stream]);
        if (code)
            close_stream(rsh, stream);
    }
    if (code) {
        rsh->child = 0;
        link->state = GEM_LINK_BROKEN;
        sbk_fail_errno(&link->ending, code, "cannot start the -rsh command");
    }
}

static void watch(const gem_link *link, struct pollfd *fds)
{
    const rsh_link *rsh = (const rsh_link *)link;
    if (link->input.size > 0 || link->input_ends)
        fds[STDIN_FILENO] = (struct pollfd){.fd = rsh->fds[STDIN_FILENO], .events = POLLOUT};
    if (!link->paused)
        fds[STDOUT_FILENO] = (struct pollfd){.fd = rsh->fds[STDOUT_FILENO], .events = POLLIN};
    fds[STDERR_FILENO] = (struct pollfd){.fd = rsh->fds[STDERR_FILENO], .events = POLLIN};
}

static void send_input(rsh_link *rsh)
{
    sbk_buffer *input = &rsh->link.input;
    if (input->size > 0 && rsh->fds[STDIN_FILENO] >= 0) {
        const ssize_t sent = write(rsh->fds[STDIN_FILENO], input->data, input->size);
        if (sent >= 0)
            sbk_buffer_drop(input, (size_t)sent);
        else if (errno != EAGAIN && errno != EINTR)
            close_stream(rsh, STDIN_FILENO);
    }
    if (rsh->fds[STDIN_FILENO] < 0)
        input->size = 0;
    if (input->size == 0 && rsh->link.input_ends)
        close_stream(rsh, STDIN_FILENO);
}

static void receive(rsh_link *rsh, int stream, sbk_buffer *into)
{
    if (rsh->fds[stream] < 0)
        return;
    uint8_t piece[GEM_READ_SIZE];
    const ssize_t got = sbk_read_some(rsh->fds[stream], piece, sizeof piece);
    if (got > 0)
        sbk_buffer_append(into, piece, (size_t)got);
    else if (got == 0 || errno != EAGAIN)
        close_stream(rsh, stream);
}

/* The end of stderr is not awaited: an ssh that stays behind to share its connection holds it. */
static void notice_exit(rsh_link *rsh)
{
    int status = 0;
    close_stream(rsh, STDIN_FILENO);
    if (waitpid(rsh->child, &status, WNOHANG) == 0)
        return;
    receive(rsh, STDERR_FILENO, &rsh->link.errors);
    close_stream(rsh, STDERR_FILENO);
    rsh->child = 0;
    rsh->link.state = GEM_LINK_IDLE;
    if (WIFSIGNALED(status))
        sbk_fail(&rsh->link.ending, "the -rsh command was ended by signal %d", WTERMSIG(status));
    else
        sbk_fail(&rsh->link.ending, "the -rsh command ended with status %d", WEXITSTATUS(status));
}

static gem_haste advance(gem_link *link)
{
    rsh_link *rsh = (rsh_link *)link;
    send_input(rsh);
    if (!link->paused)
        receive(rsh, STDOUT_FILENO, &link->output);
    receive(rsh, STDERR_FILENO, &link->errors);
    if (rsh->fds[STDOUT_FILENO] >= 0)
        return GEM_WHEN_READY;
    notice_exit(rsh);
    return rsh->child ? GEM_SOON : GEM_WHEN_READY;
}

static void close_link(gem_link *link)
{
    rsh_link *rsh = (rsh_link *)link;
    if (!rsh->child)
        return;
    for (int stream = 0; stream < GEM_LINK_FDS; stream++)
        close_stream(rsh, stream);
    kill(rsh->child, SIGTERM);
    waitpid(rsh->child, NULL, WNOHANG);
}

const gem_transport gem_rsh_transport = {sizeof(rsh_link), NULL, start, watch, advance, close_link};
