#include "desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

#define MOST_INHERITED 8192

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has no header for it */

void desktop_close_inherited(void)
{
    const long limit = sysconf(_SC_OPEN_MAX);
    for (int fd = STDERR_FILENO + 1; fd < SBK_MIN(limit, MOST_INHERITED); fd++)
        close(fd);
}

int desktop_detach(sbk_error *error)
{
    const int nowhere = open("/dev/null", O_RDWR);
    const pid_t child = nowhere < 0 ? -1 : fork();
    if (child < 0)
        return sbk_fail_errno(error, errno, "cannot go into the background");
    if (child > 0)
        _exit(0);
    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    close(nowhere);
    /* The directory may be on the very file system under test, which must stay unmountable. */
    return chdir("/") < 0 ? sbk_fail_errno(error, errno, "cannot leave the directory") : 0;
}

void desktop_browse(char *url)
{
    char opener[] = "xdg-open";
    char *arguments[] = {opener, url, NULL};
    posix_spawnattr_t attributes;
    sigset_t all;
    pid_t child;
    if (posix_spawnattr_init(&attributes) != 0)
        return;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    posix_spawnp(&child, opener, NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
}

void desktop_reap(void)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}
