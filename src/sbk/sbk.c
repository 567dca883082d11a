/* sbk: runs the pipeline that a command line means, and prints its report. */
#include "base/diag.h"
#include "pipeline/launcher.h"

static const char usage[] = "Usage: sbk -class DRIVER [OPTION]... [-job NAME [OPTION]...]...\n"
                            "Benchmark a storage system and print the report, as in\n"
                            "  sbk -class file -readers 4 -size 4k -access random -seconds 30\n"
                            "Jobs run together, and share the options before the first -job.\n"
                            "-class DRIVER -help adds that driver's options.\n";

static int launch(sbk_launcher *launcher, sbk_command *command, int argc, char **argv)
{
    sbk_error error;
    if (sbk_launcher_open(launcher, sbk_command_peek(argc, argv, "class"), NULL, &error) != 0 ||
        sbk_launcher_parse(launcher, command, argc, argv, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    if (sbk_launcher_answer(launcher, command, usage))
        return SBK_EXIT_OK;
    return sbk_launcher_run(launcher, &command->options);
}

int main(int argc, char **argv)
{
    sbk_program_start("sbk");
    sbk_home_start(argv[0]);
    sbk_launcher launcher;
    sbk_command command = {0};
    const int status = launch(&launcher, &command, argc, argv);
    sbk_command_free(&command);
    sbk_launcher_close(&launcher);
    return sbk_program_finish(status);
}
