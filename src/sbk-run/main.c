/* sbk-run: drives one storage driver, and writes a record of every operation. */
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "pipeline/filter.h"
#include "sbk-run/collector.h"
#include "sbk-run/command.h"
#include "sbk-run/inputs.h"
#include "sbk-run/journal.h"
#include "sbk-run/session.h"
#include "sbk-run/watch.h"

static int end_stream(sbk_run *run)
{
    pthread_mutex_lock(&run->lock);
    const sbk_end_frame end = {.reason = run->reason,
                               .flushed_ns = run->flushed_ns,
                               .shortfall = run->shortfall,
                               .stopped_ns =
                                   run->loaded ? sbk_run_stream_time(run, run->stopped_ns) : 0};
    pthread_mutex_unlock(&run->lock);
    sbk_collector_finish(&end);
    return sbk_filter_finish(run->started && !sbk_journal_failed() ? SBK_EXIT_OK : SBK_EXIT_FAILED);
}

static int start_threads(sbk_run *run, int control_fd, sbk_error *error)
{
    if (sbk_filter_start(error) != 0 || sbk_watch_start(run, control_fd, error) != 0)
        return -1;
    return sbk_collector_start(run, error);
}

static int run_alone(sbk_run *run)
{
    sbk_error error;
    if (sbk_command_configure(run, &(sbk_pairs){0}, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    if (run->plan.options.until) {
        sbk_diag("-until needs the other job: start both with sbk");
        return SBK_EXIT_USAGE;
    }
    if (start_threads(run, -1, &error) != 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    sbk_session_run(run, false);
    return end_stream(run);
}

/* The threads come first here: a parent may ping, and expect answers, before it sends options. */
static int run_for_parent(sbk_run *run, int control_fd)
{
    sbk_error error;
    sbk_pairs options = {0};
    if (start_threads(run, control_fd, &error) != 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    if (!sbk_session_await_options(run, &options))
        return end_stream(run);
    const int configured = sbk_command_configure(run, &options, &error);
    sbk_pairs_free(&options);
    if (configured != 0) {
        sbk_run_fail(run, SBK_CAUSE_USAGE, "%s", error.text);
        end_stream(run);
        return SBK_EXIT_USAGE;
    }
    sbk_session_run(run, true);
    return end_stream(run);
}

int main(int argc, char **argv)
{
    sbk_run *run = &sbk_the_run;
    sbk_error error;
    int control_fd;
    sbk_program_start("sbk-run");
    sbk_home_start(argv[0]);
    sbk_run_init(run);
    const int asked = sbk_command_read(run, argc, argv, &error);
    if (asked > 0)
        return sbk_program_finish(SBK_EXIT_OK);
    if (asked < 0 || sbk_command_control_fd(run, &control_fd, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    sbk_raise_file_limit();
    const int status = control_fd < 0 ? run_alone(run) : run_for_parent(run, control_fd);
    sbk_inputs_remove();
    /* A library's exit handlers could wait for the thread that is stuck in it. */
    if (run->abandoned)
        _exit(status);
    return status;
}
