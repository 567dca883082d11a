/*
 * Builds a pipeline and sees it to its end.
 *
 *   this program --control--> [sbk-aggregate --control-->] producer
 *   producer --> [sbk-aggregate] --> [-save] --> [sbk-perl] --> output
 *
 * Only this program holds the first control pipe, so that the load stops even if it is killed.
 */
#include "pipeline/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "pipeline/orders.h"
#include "pipeline/process.h"
#include "pipeline/save.h"
#include "pipeline/signals.h"

enum {
    PRODUCER,
    AGGREGATE,
    REPORT,
    STAGES
};

enum {
    READ_END,
    WRITE_END
};

/* A descriptor that is closed, or handed on, reads -1. */
typedef struct pipeline {
    const sbk_plan *plan;
    int output;
    sbk_process stages[STAGES];
    sbk_saver *saver;
    int control[2], relayed_control[2], steady[2];
    int stream; /* the read end that awaits the next stage */
    int feed;   /* where the stage being started writes */
    int status;
    bool stopping;
} pipeline;

static void drop(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int make_pipe(int ends[2], sbk_error *error)
{
    return sbk_pipe(ends) == 0 ? 0 : sbk_fail_errno(error, errno, "cannot make a pipe");
}

/* Sets `feed`. The stream so far is moved to `input`, which the caller drops. */
static int extend(pipeline *line, bool is_last, int *input, sbk_error *error)
{
    int ends[2] = {-1, is_last ? fcntl(line->output, F_DUPFD_CLOEXEC, 0) : -1};
    if (is_last && ends[WRITE_END] < 0)
        return sbk_fail_errno(error, errno, "standard output");
    if (!is_last && make_pipe(ends, error) != 0)
        return -1;
    sbk_pipe_enlarge(ends[WRITE_END]);
    *input = line->stream;
    line->stream = ends[READ_END];
    line->feed = ends[WRITE_END];
    return 0;
}

static int start_stage(pipeline *line, int stage, const char *program, const sbk_pairs *options,
                       sbk_wiring wiring, sbk_error *error)
{
    const sbk_plan *plan = line->plan;
    const bool is_last = stage == REPORT || (!plan->reports && !plan->save &&
                                             (stage == AGGREGATE || plan->aggregate.count == 0));
    int input = -1;
    if (extend(line, is_last, &input, error) != 0)
        return -1;
    wiring.input = input >= 0 ? input : STDIN_FILENO;
    wiring.output = line->feed;
    const int result = sbk_process_start(&line->stages[stage], program, options, &wiring, error);
    drop(&input);
    drop(&line->feed);
    return result;
}

static int start_producer(pipeline *line, sbk_error *error)
{
    const sbk_plan *plan = line->plan;
    int *control = plan->aggregate.count > 0 ? line->relayed_control : line->control;
    if (control == line->relayed_control && make_pipe(control, error) != 0)
        return -1;
    sbk_pairs visible = {0};
    sbk_pairs_add(&visible, "class", sbk_pairs_get(&plan->load, "class"));
    const int result =
        start_stage(line, PRODUCER, plan->producer, &visible,
                    (sbk_wiring){.handed = {{"control-fd", control[READ_END]}}}, error);
    sbk_pairs_free(&visible);
    drop(&control[READ_END]);
    if (result == 0)
        sbk_order_begin(control[WRITE_END], &plan->load);
    return result;
}

static int start_aggregate(pipeline *line, sbk_error *error)
{
    const sbk_wiring wiring = {.handed = {{"control-fd", line->control[READ_END]},
                                          {"child-control-fd", line->relayed_control[WRITE_END]}}};
    if (start_stage(line, AGGREGATE, "sbk-aggregate", &line->plan->aggregate, wiring, error) != 0)
        return -1;
    drop(&line->control[READ_END]);
    drop(&line->relayed_control[WRITE_END]);
    sbk_order_begin(line->control[WRITE_END], &(sbk_pairs){0});
    return 0;
}

static int start_saver(pipeline *line, sbk_error *error)
{
    int input = -1;
    if (extend(line, !line->plan->reports, &input, error) != 0)
        return -1;
    if (sbk_saver_start(line->saver, input, line->feed, line->control[WRITE_END], error) != 0) {
        drop(&input);
        drop(&line->feed);
        return -1;
    }
    line->feed = -1;
    return 0;
}

static int start_report(pipeline *line, sbk_error *error)
{
    if (sbk_pairs_get(&line->plan->report, "steady") && make_pipe(line->steady, error) != 0)
        return -1;
    const int result =
        start_stage(line, REPORT, "sbk-perl", &line->plan->report,
                    (sbk_wiring){.handed = {{"stop-fd", line->steady[WRITE_END]}}}, error);
    drop(&line->steady[WRITE_END]);
    return result;
}

/*
 * Behind a producer, sbk-perl starts with the stream's first byte: a command that the producer
 * refuses then gets one message, and leaves earlier report files as they were.
 */
static int start(pipeline *line, sbk_error *error)
{
    const sbk_plan *plan = line->plan;
    if (make_pipe(line->control, error) != 0 ||
        (plan->producer && start_producer(line, error) != 0) ||
        (plan->aggregate.count > 0 && start_aggregate(line, error) != 0) ||
        (plan->save && start_saver(line, error) != 0) ||
        (plan->reports && !plan->producer && start_report(line, error) != 0))
        return -1;
    sbk_order_go(line->control[WRITE_END]);
    return 0;
}

static void stop(pipeline *line)
{
    if (!line->stopping)
        sbk_order_stop(line->control[WRITE_END]);
    line->stopping = true;
}

static void on_first_output(pipeline *line)
{
    sbk_error error;
    int waiting = 0;
    if (ioctl(line->stream, FIONREAD, &waiting) == 0 && waiting == 0) {
        drop(&line->stream);
    } else if (start_report(line, &error) != 0) {
        line->status = sbk_report(&error, SBK_EXIT_FAILED);
        drop(&line->stream);
        stop(line);
    }
}

static void relay_steady(pipeline *line)
{
    char frame[256];
    const ssize_t size = sbk_read_some(line->steady[READ_END], frame, sizeof frame);
    if (size > 0)
        sbk_write_all(line->control[WRITE_END], frame, (size_t)size);
    else
        drop(&line->steady[READ_END]);
}

static void kill_stages(pipeline *line)
{
    for (int stage = STAGES; stage-- > 0;)
        sbk_process_kill(&line->stages[stage]);
}

/* Returns whether any stage still runs. */
static bool collect_stages(pipeline *line)
{
    bool running = false;
    for (int stage = 0; stage < STAGES; stage++) {
        sbk_process *process = &line->stages[stage];
        if (sbk_process_collect(process, false)) {
            line->status = sbk_exit_combine(line->status, process->status);
            /* A stage that has lost its input ends by itself, and says so. */
            if (stage == REPORT && process->status != SBK_EXIT_OK)
                stop(line);
        }
        running |= process->pid != 0;
    }
    return running;
}

static void supervise(pipeline *line, int signals)
{
    for (;;) {
        const int interruptions = sbk_signals_interruptions();
        if (interruptions > 1) {
            kill_stages(line);
            sbk_diag("interrupted again: the results are incomplete");
            _exit(SBK_EXIT_FAILED); /* the thread of -save may be stuck on its file */
        }
        if (interruptions > 0)
            stop(line);
        if (!collect_stages(line) && line->stream < 0)
            return;
        struct pollfd events[] = {{.fd = signals, .events = POLLIN},
                                  {.fd = line->stream, .events = POLLIN},
                                  {.fd = line->steady[READ_END], .events = POLLIN}};
        if (poll(events, SBK_COUNT_OF(events), -1) <= 0)
            continue;
        if (events[1].revents)
            on_first_output(line);
        if (events[2].revents)
            relay_steady(line);
    }
}

static int finish(pipeline *line)
{
    kill_stages(line);
    drop(&line->stream);
    if (line->saver)
        line->status = sbk_exit_combine(line->status, sbk_saver_close(line->saver));
    for (int end = READ_END; end <= WRITE_END; end++) {
        drop(&line->control[end]);
        drop(&line->relayed_control[end]);
        drop(&line->steady[end]);
    }
    return line->status;
}

static int check_report(const sbk_pairs *report, sbk_error *error)
{
    sbk_pairs options = {0};
    sbk_pairs_add_all(&options, report);
    sbk_pairs_add(&options, "check", "true");
    sbk_process check;
    const int result = sbk_process_start(&check, "sbk-perl", &options,
                                         &(sbk_wiring){STDIN_FILENO, STDOUT_FILENO}, error);
    sbk_pairs_free(&options);
    if (result != 0)
        return sbk_report(error, SBK_EXIT_FAILED);
    sbk_process_collect(&check, true);
    return check.status;
}

int sbk_plan_check(const sbk_plan *plan)
{
    sbk_error error;
    if (sbk_orders_check(&plan->load, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    if (sbk_signals_watch(&error) < 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    return plan->reports && plan->report.count > 0 ? check_report(&plan->report, &error)
                                                   : SBK_EXIT_OK;
}

int sbk_plan_run(const sbk_plan *plan, int output)
{
    sbk_error error;
    pipeline line = {.plan = plan,
                     .output = output,
                     .control = {-1, -1},
                     .relayed_control = {-1, -1},
                     .steady = {-1, -1},
                     .stream = -1,
                     .feed = -1,
                     .status = sbk_plan_check(plan)};
    if (line.status != SBK_EXIT_OK)
        return line.status;
    if (plan->save) {
        line.saver = sbk_saver_open(plan->save, plan->may_replace, &error);
        if (!line.saver)
            return sbk_report(&error, SBK_EXIT_USAGE);
    }
    fflush(stdout);
    if (start(&line, &error) == 0)
        supervise(&line, sbk_signals_watch(&error));
    else
        line.status = sbk_report(&error, SBK_EXIT_FAILED);
    return finish(&line);
}

void sbk_plan_free(sbk_plan *plan)
{
    sbk_pairs_free(&plan->load);
    sbk_pairs_free(&plan->aggregate);
    sbk_pairs_free(&plan->report);
}
