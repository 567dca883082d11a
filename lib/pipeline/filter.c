#include "pipeline/filter.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "cli/launch.h"
#include "cli/publish.h"
#include "cli/report.h"
#include "pipeline/process.h"

static const sbk_option_group report_groups[] = {{NULL, sbk_report_option_table},
                                                 {NULL, sbk_publish_option_table},
                                                 {NULL, sbk_launch_option_table},
                                                 {0}};

static sbk_process terminal_report;

static sbk_option_group *with_report_groups(const sbk_option_group *groups)
{
    size_t count = 0;
    while (groups[count].table)
        count++;
    sbk_option_group *all = sbk_alloc(count + SBK_COUNT_OF(report_groups), sizeof *all);
    memcpy(all, groups, count * sizeof *all);
    memcpy(all + count, report_groups, sizeof report_groups);
    return all;
}

/* No launcher merges files, so sbk-aggregate's user is shown a pipe. */
static char *show_pipe(const sbk_command *command, const sbk_option_group *groups)
{
    sbk_pairs own = {0}, report = {0};
    for (size_t i = 0; i < command->options.count; i++) {
        const sbk_pair *pair = &command->options.items[i];
        if (!sbk_option_find(sbk_launch_option_table, pair->name))
            sbk_pairs_add(sbk_option_find_in(groups, pair->name) ? &own : &report, pair->name,
                          pair->value);
    }
    char *left = sbk_options_show(sbk_program_name(), &own, groups);
    char *right = sbk_options_show("sbk-perl", &report, report_groups);
    sbk_buffer line = {0};
    sbk_buffer_append_text(&line, left);
    for (size_t i = 0; i < command->operands.count; i++) {
        sbk_buffer_append_text(&line, " ");
        sbk_shell_quote(&line, command->operands.items[i]);
    }
    const char *save = sbk_pairs_get(&command->options, "save");
    if (save) {
        sbk_buffer_append_text(&line, " | tee ");
        sbk_shell_quote(&line, save);
    }
    sbk_buffer_printf(&line, " | %s", right);
    free(left);
    free(right);
    sbk_pairs_free(&own);
    sbk_pairs_free(&report);
    return sbk_buffer_text(&line);
}

static char *show_meant(sbk_command *command, const sbk_option_group *groups,
                        const sbk_option_group *all)
{
    sbk_pairs *options = &command->options;
    if (sbk_option_find_in(groups, "nodes") && !sbk_pairs_get(options, "nodes"))
        sbk_pairs_add(options, "nodes", "localhost");
    if (sbk_option_find_in(groups, "class"))
        return sbk_options_show("sbk", options, all);
    if (sbk_pairs_get(options, "listen") && command->operands.count == 0)
        return sbk_options_show("sbm", options, all);
    return show_pipe(command, groups);
}

/* Replaces the error only if the command is good in every other way. */
static void explain(int argc, char **argv, const sbk_option_group *groups, sbk_error *error)
{
    sbk_option_group *all = with_report_groups(groups);
    sbk_command command;
    if (sbk_command_parse(&command, argc, argv, all, error) == 0) {
        size_t stray = 0;
        while (sbk_option_find_in(groups, command.options.items[stray].name))
            stray++;
        char *meant = show_meant(&command, groups, all);
        sbk_fail(error, "-%s is not an option of %s, which only writes the record stream; use: %s",
                 command.options.items[stray].name, sbk_program_name(), meant);
        free(meant);
        sbk_command_free(&command);
    }
    free(all);
}

int sbk_filter_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                     sbk_error *error)
{
    if (sbk_command_parse(command, argc, argv, groups, error) == 0)
        return 0;
    explain(argc, argv, groups, error);
    return -1;
}

int sbk_filter_start(sbk_error *error)
{
    if (!isatty(STDOUT_FILENO))
        return 0;
    int ends[2];
    if (sbk_pipe(ends) != 0)
        return sbk_fail_errno(error, errno, "cannot make a pipe");
    sbk_pipe_enlarge(ends[1]);
    signal(SIGCHLD, SIG_DFL); /* an inherited "ignore" would discard the report's status */
    const sbk_pairs quiet = {&(sbk_pair){"quiet", "true"}, 1}; /* this program tells of failures */
    int result = sbk_process_start(&terminal_report, "sbk-perl", &quiet,
                                   &(sbk_wiring){ends[0], STDOUT_FILENO}, error);
    if (result == 0 && dup2(ends[1], STDOUT_FILENO) < 0)
        result = sbk_fail_errno(error, errno, "standard output");
    close(ends[0]);
    close(ends[1]);
    return result;
}

int sbk_filter_finish(int status)
{
    if (!terminal_report.pid)
        return status;
    fflush(stdout);
    close(STDOUT_FILENO);
    sbk_process_collect(&terminal_report, true);
    return sbk_exit_combine(status, terminal_report.status);
}
