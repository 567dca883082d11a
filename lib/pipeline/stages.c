/*
 * Builds a pipeline and sees it to its end.
 *
 *   orders    this program --> [sbk-aggregate] --> producers
 *   records   producers --> [sbk-aggregate] --trunk--> relay --> [sbk-perl] --> output
 *
 * What lies before the trunk is the head, and the rest the tail. Several heads may feed one tail in
 * turn. Only this program holds the first control pipe, so the load stops even if it is killed.
 */
#include "pipeline/stages.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "pipeline/files.h"
#include "pipeline/head.h"
#include "pipeline/orders.h"
#include "pipeline/relay.h"
#include "pipeline/signals.h"

/* A descriptor that is closed, or handed on, reads -1. */
typedef struct pipeline {
    const sbk_stages *plan, *last_plan;
    int output;
    sbk_head head;
    sbk_process report;
    sbk_relay relay;
    int trunk;            /* its write end, held while more heads are to come */
    int report_input;     /* held until sbk-perl starts */
    int control;          /* the write end, to the present head */
    int stop_requests[2]; /* from the tail, for the present head */
    int status;
    bool stopping;
} pipeline;

static void drop_pipe(int ends[2])
{
    sbk_fd_drop(&ends[SBK_READ_END]);
    sbk_fd_drop(&ends[SBK_WRITE_END]);
}

static int start_head(pipeline *line, sbk_error *error)
{
    sbk_fd_drop(&line->control);
    const int output = line->trunk >= 0 ? line->trunk : line->output;
    line->control = sbk_head_start(&line->head, line->plan, output, error);
    if (line->plan == line->last_plan)
        sbk_fd_drop(&line->trunk);
    return line->control < 0 ? -1 : 0;
}

static int start_report(pipeline *line, sbk_error *error)
{
    sbk_pairs options = {0};
    sbk_pairs_add_all(&options, &line->plan->report);
    if (line->plan->producer) /* which has told of its own failures */
        sbk_pairs_add(&options, "quiet", "true");
    sbk_pairs_add(&options, "locked", "true");
    if (line->plan->may_replace)
        sbk_pairs_add(&options, "replace", "true");
    const int stop_fd = sbk_pairs_get(&options, "steady") ? line->stop_requests[SBK_WRITE_END] : -1;
    const sbk_wiring wiring = {line->report_input, line->output, {{"stop-fd", stop_fd}}};
    const int result = sbk_process_start(&line->report, "sbk-perl", &options, &wiring, error);
    sbk_pairs_free(&options);
    sbk_fd_drop(&line->report_input);
    return result;
}

/* Behind a producer, sbk-perl starts only when the relay has something for it. */
static int start_tail(pipeline *line, sbk_error *error)
{
    const sbk_stages *plan = line->plan;
    if (!plan->reports && !plan->save)
        return 0;
    if (line->relay.saver && sbk_saver_await_reader(line->relay.saver, error) != 0)
        return -1;
    int trunk[2] = {-1, -1}, onward[2] = {-1, -1};
    if (sbk_pipe_make(line->stop_requests, error) != 0 || sbk_pipe_make_large(trunk, error) != 0 ||
        (plan->reports && sbk_pipe_make_large(onward, error) != 0)) {
        drop_pipe(trunk);
        return -1;
    }
    line->trunk = trunk[SBK_WRITE_END];
    line->relay.input = trunk[SBK_READ_END];
    line->relay.output = onward[SBK_WRITE_END];
    line->relay.control = line->stop_requests[SBK_WRITE_END];
    line->report_input = onward[SBK_READ_END];
    if (sbk_relay_start(&line->relay, error) != 0)
        return -1;
    return plan->producer ? 0 : start_report(line, error);
}

static void stop(pipeline *line)
{
    if (!line->stopping)
        sbk_order_stop(line->control);
    line->stopping = true;
    sbk_fd_drop(&line->trunk);
}

static void fail(pipeline *line, const sbk_error *error)
{
    line->status = sbk_exit_combine(line->status, sbk_report(error, SBK_EXIT_FAILED));
    stop(line);
}

static void on_first_output(pipeline *line)
{
    sbk_error error;
    int waiting = 0;
    if (ioctl(line->report_input, FIONREAD, &waiting) == 0 && waiting == 0)
        sbk_fd_drop(&line->report_input);
    else if (start_report(line, &error) != 0)
        fail(line, &error);
}

static void forward_stop_request(pipeline *line)
{
    char frames[256];
    const ssize_t size = sbk_read_some(line->stop_requests[SBK_READ_END], frames, sizeof frames);
    if (size > 0)
        sbk_write_all(line->control, frames, (size_t)size);
    if (line->relay.saving_failed)
        stop(line);
}

static void collect_stages(pipeline *line)
{
    int status = sbk_head_collect(&line->head);
    /* The rest of a broken head ends by itself, and so its stream tells of the failure. */
    line->stopping |= status != SBK_EXIT_OK;
    if (sbk_process_collect(&line->report, false))
        status = sbk_exit_combine(status, line->report.status);
    line->status = sbk_exit_combine(line->status, status);
    if (status != SBK_EXIT_OK)
        stop(line);
}

static void heed_interruptions(pipeline *line)
{
    const int interruptions = sbk_signals_interruptions();
    if (interruptions > 0)
        stop(line);
    if (interruptions < 2)
        return;
    sbk_process_kill(&line->report);
    sbk_head_kill(&line->head);
    sbk_diag("interrupted again: the results are incomplete");
    sbk_outfiles_abandon();
    _exit(SBK_EXIT_FAILED); /* the relay may be stuck on the file of -save */
}

static void supervise(pipeline *line, int signals)
{
    for (;;) {
        heed_interruptions(line);
        collect_stages(line);
        if (!sbk_head_runs(&line->head) && !line->stopping && line->plan != line->last_plan) {
            sbk_error error;
            line->plan++;
            if (start_head(line, &error) != 0)
                fail(line, &error);
        }
        if (!sbk_head_runs(&line->head) && !line->report.pid && line->report_input < 0)
            return;
        struct pollfd events[] = {{.fd = signals, .events = POLLIN},
                                  {.fd = line->report_input, .events = POLLIN},
                                  {.fd = line->stop_requests[SBK_READ_END], .events = POLLIN}};
        if (poll(events, SBK_COUNT_OF(events), -1) <= 0)
            continue;
        if (events[1].revents)
            on_first_output(line);
        if (events[2].revents)
            forward_stop_request(line);
    }
}

/* Runs plans that share their output, and moves *next past those that were started. */
static int run_together(const sbk_stages **next, const sbk_stages *last_plan, sbk_outfile *save,
                        int output, int signals)
{
    sbk_error error;
    pipeline line = {.plan = *next,
                     .last_plan = last_plan,
                     .output = output,
                     .relay.saver = save ? sbk_saver_new(save, (*next)->save) : NULL,
                     .trunk = -1,
                     .report_input = -1,
                     .control = -1,
                     .stop_requests = {-1, -1}};
    if (start_tail(&line, &error) != 0 || start_head(&line, &error) != 0)
        fail(&line, &error);
    supervise(&line, signals);
    sbk_relay_join(&line.relay);
    if (line.relay.saver)
        line.status = sbk_exit_combine(line.status, sbk_saver_close(line.relay.saver));
    sbk_fd_drop(&line.control);
    drop_pipe(line.stop_requests);
    *next = line.plan + 1;
    return line.status;
}

static int run_all(const sbk_stages *plans, size_t count, const sbk_plan_files *files, int output,
                   int signals)
{
    int status = SBK_EXIT_OK;
    for (const sbk_stages *next = plans, *end = plans + count; next < end;) {
        if (sbk_signals_interruptions() > 0) {
            sbk_diag("interrupted with %td of %zu runs not started", end - next, count);
            return SBK_EXIT_FAILED;
        }
        const sbk_stages *last = next;
        while (last + 1 < end && sbk_stages_share_output(last, last + 1))
            last++;
        sbk_outfile *save = files->saves[next - plans];
        status = sbk_exit_combine(status, run_together(&next, last, save, output, signals));
        if (status == SBK_EXIT_FAILED || status == SBK_EXIT_USAGE)
            break;
    }
    return status;
}

int sbk_stages_run(const sbk_stages *plans, size_t count, int output)
{
    sbk_error error;
    const int signals = sbk_signals_watch(&error);
    if (signals < 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    fflush(stdout);
    sbk_plan_files files;
    int status = sbk_plan_files_claim(&files, plans, count, &error);
    status = status == SBK_EXIT_OK ? run_all(plans, count, &files, output, signals)
                                   : sbk_report(&error, status);
    sbk_plan_files_release(&files);
    return status;
}
