#include "pipeline/signals.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"

/* timeout(1) and service managers signal a process and then its group: that is one request. */
#define SAME_REQUEST_NS (100 * SBK_MILLISECOND)

static int wakeup[2] = {-1, -1};

static void note_signal(int number)
{
    const int saved = errno;
    const unsigned char byte = (unsigned char)number;
    const ssize_t written = write(wakeup[1], &byte, 1);
    (void)written; /* a full pipe wakes its reader anyway */
    errno = saved;
}

static void watch(int number)
{
    /* The user's signals also end a blocked call, such as opening a FIFO that has no reader. */
    struct sigaction action = {.sa_handler = note_signal,
                               .sa_flags = number == SIGCHLD ? SA_RESTART | SA_NOCLDSTOP : 0};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
    sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

int sbk_signals_watch(sbk_error *error)
{
    if (wakeup[0] >= 0)
        return wakeup[0];
    if (sbk_pipe(wakeup) != 0)
        return sbk_fail_errno(error, errno, "cannot make a pipe");
    sbk_set_nonblocking(wakeup[0]);
    sbk_set_nonblocking(wakeup[1]);
    watch(SIGCHLD);
    watch(SIGINT);
    watch(SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        watch(SIGHUP);
    return wakeup[0];
}

int sbk_signals_interruptions(void)
{
    static int count;
    static uint64_t last_ns;
    for (unsigned char number; wakeup[0] >= 0 && read(wakeup[0], &number, 1) == 1;) {
        const uint64_t now = sbk_monotonic_ns();
        if (number != SIGCHLD && (count == 0 || now - last_ns > SAME_REQUEST_NS)) {
            count++;
            last_ns = now;
        }
    }
    return count;
}
