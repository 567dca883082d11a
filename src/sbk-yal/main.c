/* sbk-yal and sbk-gem-yal: run what a YAML file describes. */
#include <unistd.h>

#include "base/diag.h"
#include "base/text.h"
#include "pipeline/files.h"
#include "runs.h"

static const char usage[] =
    "Usage: sbk-yal [-f FILE] [OPTION]...\n"
    "       sbk-gem-yal [-f FILE] [OPTION]...\n"
    "Run what a YAML file describes. Any option of sbk may follow, and overrides the file.\n"
    "With a report option it prints the report, as sbk does; otherwise it writes the stream.\n";

static const sbk_option option_table[] = {
    {"f", SBK_TEXT, 0, "FILE", NULL,
     "The file, or - for stdin. Unless given: sbk.yml, and sbk-gem.yml for sbk-gem-yal.",
     .flags = SBK_OPT_INPUT},
    {"p", SBK_BOOL, 0, NULL, NULL, "Print the options that the file may hold, with its driver's."},
    {"run", SBK_TEXTS, 0, "NAME", NULL, "Do only the run of this name, in the order of the file."},
    {"dry-run", SBK_BOOL, 0, NULL, NULL,
     "Check the file and print the command of each run, without secrets. Nothing is run."},
    {0}};

static const sbk_option_group own_groups[] = {{"Options", option_table}, {0}};

static bool answer(const sbk_launcher *launcher, const sbk_command *command)
{
    if (sbk_options_true(&command->options, "p"))
        return sbk_launcher_answer(launcher, &(sbk_command){.question = SBK_ASK_HELP}, usage);
    if (command->question == SBK_ASK_NAMES)
        return sbk_launcher_answer(launcher, command, usage);
    return sbk_command_answer(command, usage, own_groups);
}

/* A question is answered even without a good file, only then for no driver in particular. */
static bool answer_without_file(int argc, char **argv)
{
    sbk_error ignored;
    sbk_launcher launcher;
    sbk_command command = {0};
    const char *class_name = sbk_command_peek(argc, argv, "class");
    const bool answered = sbk_launcher_open(&launcher, class_name, own_groups, &ignored) == 0 &&
                          sbk_launcher_parse(&launcher, &command, argc, argv, &ignored) == 0 &&
                          answer(&launcher, &command);
    sbk_command_free(&command);
    sbk_launcher_close(&launcher);
    return answered;
}

static int print_commands(const run_list *runs, sbk_error *error)
{
    if (sbk_plan_files_check(runs->plans, runs->count, error) != 0)
        return -1;
    for (size_t i = 0; i < runs->count; i++) {
        sbk_text_make_printable(runs->shown[i]);
        const bool needs_sbk = runs->as_launcher || sbk_jobs_are_named(&runs->plans[i].jobs);
        printf("%s%s\n", needs_sbk ? "sbk" : runs->plans[i].producer, runs->shown[i]);
    }
    return SBK_EXIT_OK;
}

static int execute(run_list *runs)
{
    if (!runs->as_launcher && !isatty(STDOUT_FILENO))
        for (size_t i = 0; i < runs->count; i++)
            runs->plans[i].reports = false;
    return sbk_stages_run(runs->plans, runs->count, STDOUT_FILENO);
}

/* Returns an sbk_exit, or -1 with the error. */
static int follow(const run_source *source, sbk_error *error)
{
    run_reader reader;
    run_list runs = {0};
    const sbk_pairs *typed = &reader.typed.options;
    int status = reader_open(&reader, source, 0, error);
    if (status == 0 && !answer(reader.launchers, &reader.typed)) {
        status = sbk_options_check(option_table, typed, error);
        if (status == 0)
            status = runs_plan(&runs, source, typed, error);
        if (status == 0)
            status =
                sbk_options_true(typed, "dry-run") ? print_commands(&runs, error) : execute(&runs);
    }
    runs_free(&runs);
    reader_close(&reader);
    return status;
}

int main(int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    const bool for_gem = strstr(slash ? slash : argv[0], "sbk-gem-yal") != NULL;
    sbk_program_start(for_gem ? "sbk-gem-yal" : "sbk-yal");
    sbk_home_start(argv[0]);
    const char *path = sbk_command_peek(argc, argv, "f");
    sbk_error error;
    document file;
    layout found = {0};
    int status = -1;
    if (document_load(&file,
                      path      ? path
                      : for_gem ? "sbk-gem.yml"
                                : "sbk.yml",
                      &error) == 0 &&
        layout_read(&found, &file, for_gem, &error) == 0)
        status = follow(&(run_source){&file, &found, argc, argv, own_groups}, &error);
    if (status < 0)
        status = answer_without_file(argc, argv) ? SBK_EXIT_OK : sbk_report(&error, SBK_EXIT_USAGE);
    layout_free(&found);
    document_free(&file);
    return sbk_program_finish(status);
}
