#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
#ifdef SBK_LINUX
#include <sys/prctl.h>
#endif

#include "base/text.h"

static const char *program_name = "sbk";

void sbk_program_start(const char *name)
{
    program_name = name;
#ifdef SBK_LINUX
    prctl(PR_SET_NAME, name); /* started through a bundled loader, it would bear that name */
#endif
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Opened the wrong way round, so that using the descriptor still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

const char *sbk_program_name(void)
{
    return program_name;
}

void sbk_diag(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    sbk_text_make_printable(line);
    fprintf(stderr, "%s: %s\n", program_name, line);
}

int sbk_report(const sbk_error *error, int status)
{
    sbk_diag("%s", error->text);
    return status;
}

int sbk_program_finish(int status)
{
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    sbk_diag("standard output: %s", errno ? strerror(errno) : "write error");
    return SBK_EXIT_FAILED;
}
