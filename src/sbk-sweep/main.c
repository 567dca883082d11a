/* sbk-sweep: runs a grid of benchmarks, or searches for the highest rate that meets a goal. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/memory.h"
#include "pipeline/process.h"
#include "reports.h"
#include "stats/settings.h"

static const char usage[] =
    "Usage: sbk-sweep [-vary NAME=VALUE,...]... [-repeat N] [OPTION]... -- SBK-OPTION...\n"
    "       sbk-sweep -find-rate GOALS [-vary NAME=VALUE,...]... [OPTION]... -- SBK-OPTION...\n"
    "Run sbk at every point of a grid, or search for the highest rate that meets the goals.\n";

static const sbk_option_group groups[] = {{"Options", sweep_option_table}, {0}};

static bool is_empty_directory(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    const struct dirent *item;
    do
        item = readdir(directory);
    while (item && (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0));
    closedir(directory);
    return !item;
}

/* Never one that holds anything, so that no earlier stream can be replaced. */
static int make_directory(sweep *series, sbk_error *error)
{
    const char *chosen = series->settings.directory;
    char stem[64];
    strftime(stem, sizeof stem, "sbk-sweep-%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    for (int attempt = 1;; attempt++) {
        free(series->directory);
        series->directory =
            attempt == 1 ? sbk_strdup(chosen ? chosen : stem) : sbk_format("%s.%d", stem, attempt);
        series->made_directory = mkdir(series->directory, 0777) == 0;
        if (!series->made_directory && errno != EEXIST)
            return sbk_fail_errno(error, errno, "-dir %s", series->directory);
        if (series->made_directory || (chosen && is_empty_directory(chosen)))
            return 0;
        if (chosen)
            return sbk_fail(error, "-dir %s must be a new or empty directory", chosen);
    }
}

static int prepare(sweep *series, sweep_reports *reports, const sbk_command *command,
                   sbk_error *error)
{
    if (command->operands.count > 0)
        return sbk_command_refuse_operands(
            &(sbk_command){.operands = command->operands,
                           .before_operands = command->before_operands},
            error);
    if (sbk_options_apply(sweep_option_table, &command->options, &series->settings, error) != 0 ||
        grid_read(&series->space, &series->settings.vary, &command->rest, error) != 0)
        return -1;
    if (!series->settings.goals && sbk_pairs_get(&command->options, "precision"))
        return sbk_fail(error, "-precision needs -find-rate");
    sbk_settings_resolve_file(&series->settings.csv_file, &series->settings.csv);
    sbk_settings_resolve_file(&series->settings.json_file, &series->settings.json);
    /* The directory comes first, since a report file may be meant to go in it. */
    if ((!series->settings.dry_run && make_directory(series, error) != 0) ||
        reports_claim(reports, series, error) != 0)
        return -1;
    return sweep_check(series, error);
}

static int follow(const sbk_command *command)
{
    sbk_error error;
    sweep series = {.found = results_new()};
    sweep_reports reports = {0};
    int status = SBK_EXIT_OK;
    if (prepare(&series, &reports, command, &error) != 0) {
        status = sbk_report(&error, SBK_EXIT_USAGE);
    } else if (!series.settings.dry_run) {
        status = sweep_run(&series);
        status = sbk_exit_combine(status, reports_write(&reports, &series));
    }
    reports_release(&reports);
    if (series.made_directory)
        rmdir(series.directory); /* which succeeds only if nothing was kept */
    sweep_free(&series);
    return status;
}

int main(int argc, char **argv)
{
    sbk_program_start("sbk-sweep");
    sbk_home_start(argv[0]);
    sbk_error error;
    sbk_command command;
    if (sbk_command_parse(&command, argc, argv, groups, &error) != 0) {
        sbk_diag("%s (the options of sbk follow --)", error.text);
        return SBK_EXIT_USAGE;
    }
    const int status = sbk_command_answer(&command, usage, groups) ? SBK_EXIT_OK : follow(&command);
    sbk_command_free(&command);
    return sbk_program_finish(status);
}
