#include "pipeline/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "loader/loader.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has no header for it */

int sbk_pipe_make(int ends[2], sbk_error *error)
{
    return sbk_pipe(ends) == 0 ? 0 : sbk_fail_errno(error, errno, "cannot make a pipe");
}

int sbk_pipe_make_large(int ends[2], sbk_error *error)
{
    if (sbk_pipe_make(ends, error) != 0)
        return -1;
    sbk_pipe_enlarge(ends[SBK_WRITE_END]);
    return 0;
}

void sbk_fd_drop(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static char **make_arguments(const char *program, const sbk_pairs *options,
                             const sbk_wiring *wiring)
{
    char **arguments = sbk_alloc(options->count + SBK_COUNT_OF(wiring->handed) + 2, sizeof(char *));
    size_t count = 0;
    arguments[count++] = sbk_program_path(program);
    /* In this form no value can be taken for an option. */
    for (size_t i = 0; i < options->count; i++)
        arguments[count++] = sbk_format("--%s=%s", options->items[i].name, options->items[i].value);
    for (size_t i = 0; i < SBK_COUNT_OF(wiring->handed); i++)
        if (wiring->handed[i].option && wiring->handed[i].fd >= 0)
            arguments[count++] =
                sbk_format("--%s=%d", wiring->handed[i].option, wiring->handed[i].fd);
    return arguments;
}

static void flag_handed(const sbk_wiring *wiring, int flags)
{
    for (size_t i = 0; i < SBK_COUNT_OF(wiring->handed); i++)
        if (wiring->handed[i].option && wiring->handed[i].fd >= 0)
            fcntl(wiring->handed[i].fd, F_SETFD, flags);
    for (size_t i = 0; i < wiring->inherited_count; i++)
        fcntl(wiring->inherited[i], F_SETFD, flags);
}

/* Returns 0 or an errno value. */
static int spawn(pid_t *pid, char **arguments, const sbk_wiring *wiring)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0)
        return code;
    if (wiring->input != STDIN_FILENO)
        code = posix_spawn_file_actions_adddup2(&actions, wiring->input, STDIN_FILENO);
    if (code == 0 && wiring->output != STDOUT_FILENO)
        code = posix_spawn_file_actions_adddup2(&actions, wiring->output, STDOUT_FILENO);
    flag_handed(wiring, 0);
    if (code == 0)
        code = posix_spawn(pid, arguments[0], &actions, NULL, arguments, environ);
    flag_handed(wiring, FD_CLOEXEC);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

int sbk_process_start(sbk_process *process, const char *program, const sbk_pairs *options,
                      const sbk_wiring *wiring, sbk_error *error)
{
    char **arguments = make_arguments(program, options, wiring);
    *process = (sbk_process){.program = program};
    const int code = spawn(&process->pid, arguments, wiring);
    if (code != 0) {
        process->pid = 0;
        sbk_fail_errno(error, code, "cannot start %s", arguments[0]);
    }
    for (char **argument = arguments; *argument; argument++)
        free(*argument);
    free((void *)arguments);
    return code == 0 ? 0 : -1;
}

/* Returns 0 while the process runs. */
static pid_t reap(pid_t pid, int *status, bool wait)
{
    pid_t ended;
    do
        ended = waitpid(pid, status, wait ? 0 : WNOHANG);
    while (ended < 0 && errno == EINTR);
    return ended;
}

bool sbk_process_collect(sbk_process *process, bool wait)
{
    int status = 0;
    const pid_t ended = process->pid ? reap(process->pid, &status, wait) : 0;
    if (ended == 0)
        return false;
    process->pid = 0;
    process->status = SBK_EXIT_FAILED;
    if (ended < 0)
        sbk_diag("waiting for %s: %s", process->program, strerror(errno));
    else if (WIFSIGNALED(status))
        sbk_diag("%s was ended by signal %d (%s)", process->program, WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) > SBK_EXIT_INCONCLUSIVE)
        sbk_diag("%s ended with status %d", process->program, WEXITSTATUS(status));
    else
        process->status = WEXITSTATUS(status);
    return true;
}

void sbk_process_kill(sbk_process *process)
{
    if (!process->pid)
        return;
    kill(process->pid, SIGKILL);
    reap(process->pid, NULL, true);
    process->pid = 0;
    process->status = SBK_EXIT_FAILED;
}

int sbk_exit_combine(int a, int b)
{
    static const int ranks[] = {[SBK_EXIT_OK] = 0,
                                [SBK_EXIT_INCONCLUSIVE] = 1,
                                [SBK_EXIT_VERDICT] = 2,
                                [SBK_EXIT_FAILED] = 3,
                                [SBK_EXIT_USAGE] = 4};
    return ranks[a] >= ranks[b] ? a : b;
}
