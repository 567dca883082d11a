#include "stats/inputs.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"

/* timeout(1) signals a process and then its group, and a launcher passes signals on. */
#define SAME_REQUEST_NS (100 * SBK_MILLISECOND)

sbk_texts sbk_inputs_or_stdin(const sbk_texts *operands)
{
    static const char *standard_input[] = {"-"};
    return operands->count ? *operands : (sbk_texts){standard_input, 1};
}

/* NOLINTBEGIN(bugprone-signal-handler): POSIX allows clock_gettime here. */
static void on_signal(int number)
{
    static uint64_t first_ns; /* handlers exclude each other */
    const uint64_t now_ns = sbk_monotonic_ns();
    if (first_ns == 0) {
        first_ns = now_ns;
    } else if (now_ns - first_ns > SAME_REQUEST_NS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}
/* NOLINTEND(bugprone-signal-handler) */

static void outlast_first_signal(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, old;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < SBK_COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || numbers[i] != SIGHUP)) /* nohup */
            sigaction(numbers[i], &action, NULL);
}

int sbk_inputs_prepare(const sbk_texts *inputs, sbk_error *error)
{
    bool live = false;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        const bool is_stdin = strcmp(path, "-") == 0;
        struct stat status;
        if (is_stdin && isatty(STDIN_FILENO)) {
            sbk_fail(error, "standard input is a terminal: name a stream, or pipe one in");
            return SBK_EXIT_USAGE;
        }
        if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0) {
            sbk_fail_errno(error, errno, "%s", path);
            return SBK_EXIT_FAILED;
        }
        if (is_stdin)
            sbk_pipe_enlarge(STDIN_FILENO);
        live |= S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    }
    if (live)
        outlast_first_signal();
    return SBK_EXIT_OK;
}
