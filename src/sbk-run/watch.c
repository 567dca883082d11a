#include "sbk-run/watch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "sbk-run/inputs.h"
#include "sbk-run/journal.h"
#include "stream/control.h"

/* A signal sent to a process and then to its group arrives twice, and is still one request. */
#define ECHO_NS (200 * SBK_MILLISECOND)

sbk_orders sbk_parent_orders;

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    sbk_run *run;
    int signal_pipe[2];
    uint64_t first_signal_ns;
    sbk_control control;
    uint64_t patience_ns;
} watch;

static void on_signal(int number)
{
    const int saved = errno;
    const char byte = (char)number;
    if (write(watch.signal_pipe[1], &byte, 1) < 0)
        _exit(SBK_EXIT_FAILED);
    errno = saved;
}

static void take_signal(void)
{
    char number = 0;
    sbk_read_some(watch.signal_pipe[0], &number, 1);
    const uint64_t now_ns = sbk_monotonic_ns();
    if (watch.first_signal_ns == 0) {
        watch.first_signal_ns = now_ns;
        sbk_run_stop(watch.run, SBK_REASON_STOP);
    } else if (now_ns - watch.first_signal_ns > ECHO_NS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static int note_order(const sbk_message *message, sbk_error *error)
{
    sbk_orders *orders = &sbk_parent_orders;
    int result = 0;
    pthread_mutex_lock(&watch.run->lock);
    if (message->type == SBK_FRAME_OPTIONS)
        sbk_control_take_options(&orders->options, &message->options);
    if (message->type == SBK_FRAME_FILE)
        result = sbk_inputs_store(&message->file, &orders->options, error);
    if (message->type == SBK_FRAME_PREPARE)
        orders->steps |= 1U << message->prepare.step;
    if (message->type == SBK_FRAME_PREPARE && message->prepare.target)
        orders->prepared = message->prepare.target;
    if (message->type == SBK_FRAME_GO && !orders->go) {
        orders->go = true;
        orders->start = message->go;
    }
    pthread_cond_broadcast(&watch.run->changed);
    pthread_mutex_unlock(&watch.run->lock);
    return result;
}

static int obey(const sbk_message *message, sbk_error *error)
{
    if (message->type == SBK_FRAME_PING) {
        watch.patience_ns = message->ping.patience_ns;
        sbk_journal_answer(SBK_FRAME_PONG, &(sbk_pong_frame){message->ping.token, sbk_wall_ns()});
        sbk_hub_call(&watch.run->hub);
    } else if (message->type == SBK_FRAME_STOP) {
        const uint64_t reason = message->stop.reason;
        const bool gentle = reason == SBK_REASON_STEADY || reason == SBK_REASON_SECONDS;
        sbk_run_stop(watch.run, gentle ? (sbk_reason)reason : SBK_REASON_STOP);
    }
    return note_order(message, error);
}

static void lose_parent(const char *failure)
{
    watch.control.fd = -1;
    watch.patience_ns = 0;
    pthread_mutex_lock(&watch.run->lock);
    sbk_parent_orders.gone = true;
    pthread_mutex_unlock(&watch.run->lock);
    if (failure)
        sbk_run_fail(watch.run, "control", "%s", failure);
    else
        sbk_run_stop(watch.run, SBK_REASON_STOP);
}

static void take_orders(void)
{
    sbk_message message;
    sbk_error error;
    sbk_control_event event;
    while ((event = sbk_control_next(&watch.control, 0, &message, &error)) == SBK_CONTROL_MESSAGE) {
        const int result = obey(&message, &error);
        sbk_message_free(&message);
        if (result != 0)
            sbk_run_fail(watch.run, "control", "%s", error.text);
    }
    if (event != SBK_CONTROL_QUIET)
        lose_parent(event == SBK_CONTROL_BROKEN ? error.text : NULL);
}

static void mask_signals(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < SBK_COUNT_OF(ending_signals); i++)
        sigaddset(&set, ending_signals[i]);
    pthread_sigmask(how, &set, NULL);
}

static void *watch_thread(void *unused)
{
    mask_signals(SIG_UNBLOCK);
    for (;;) {
        struct pollfd polled[] = {{.fd = watch.signal_pipe[0], .events = POLLIN},
                                  {.fd = watch.control.fd, .events = POLLIN}};
        const int timeout_ms = watch.patience_ns ? sbk_timeout_ms(watch.patience_ns) : -1;
        if (poll(polled, SBK_COUNT_OF(polled), timeout_ms) == 0)
            lose_parent("the controller has fallen silent");
        if (polled[0].revents)
            take_signal();
        if (polled[1].revents)
            take_orders();
    }
    return unused;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < SBK_COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &before);
        const bool under_nohup = ending_signals[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(ending_signals[i], &action, NULL);
    }
}

int sbk_watch_start(sbk_run *run, int control_fd, sbk_error *error)
{
    watch.run = run;
    watch.control.fd = control_fd;
    if (sbk_pipe(watch.signal_pipe) != 0)
        return sbk_fail_errno(error, errno, "cannot make a pipe");
    mask_signals(SIG_BLOCK);
    catch_signals();
    pthread_t thread;
    const int code = pthread_create(&thread, NULL, watch_thread, NULL);
    if (code != 0)
        return sbk_fail_errno(error, code, "cannot start a thread");
    pthread_detach(thread);
    return 0;
}
