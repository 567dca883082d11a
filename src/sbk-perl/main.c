/* sbk-perl: record streams in, statistics out. */
#include "base/diag.h"
#include "loader/loader.h"
#include "options/options.h"
#include "outputs.h"
#include "stats/inputs.h"
#include "stats/stats.h"

static const char usage[] =
    "Usage: sbk-perl [OPTION...] [STREAM...]\n"
    "Report the throughput and latency of record streams, from files or standard input:\n"
    "  sbk-run -class file | sbk-perl -csv\n";

static const sbk_option_group groups[] = {{"Report options", sbk_report_option_table},
                                          {"Publishing options", sbk_publish_option_table},
                                          {0}};

static int report(const sbk_settings *settings, const sbk_publish_options *publish,
                  const sbk_texts *operands)
{
    const sbk_texts inputs = sbk_inputs_or_stdin(operands);
    sbk_error error;
    int status = sbk_inputs_prepare(&inputs, &error);
    if (status != SBK_EXIT_OK)
        return sbk_report(&error, status);
    output_list outputs = {0};
    status = outputs_claim(&outputs, settings, publish, &inputs, &error);
    if (status != SBK_EXIT_OK)
        sbk_report(&error, status);
    else if (outputs_open(&outputs, settings, publish, &error) != 0)
        status = sbk_report(&error, SBK_EXIT_FAILED);
    else
        status = sbk_stats_read(settings, outputs.first, inputs.items, inputs.count);
    return outputs_close(&outputs, &error) == 0 ? status : sbk_report(&error, SBK_EXIT_FAILED);
}

static int run(const sbk_command *command)
{
    sbk_settings settings;
    sbk_publish_options publish;
    sbk_error error;
    if (sbk_command_answer(command, usage, groups))
        return sbk_program_finish(SBK_EXIT_OK);
    if (command->rest.count > 0) {
        sbk_diag("name streams without --; write ./-name for one that begins with a dash");
        return SBK_EXIT_USAGE;
    }
    if (sbk_publish_read(&publish, &command->options, &error) != 0 ||
        sbk_settings_read(&settings, &command->options, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status = report(&settings, &publish, &command->operands);
    sbk_settings_free(&settings);
    return status;
}

int main(int argc, char **argv)
{
    sbk_command command;
    sbk_error error;
    sbk_program_start("sbk-perl");
    sbk_home_start(argv[0]);
    if (sbk_command_parse(&command, argc, argv, groups, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status = run(&command);
    sbk_command_free(&command);
    return status;
}
