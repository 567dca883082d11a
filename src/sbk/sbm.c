/* sbm: listens for clients and reports on all of them together, with Java SBM's command line. */
#include "base/diag.h"
#include "base/memory.h"
#include "cli/aggregate.h"
#include "pipeline/launcher.h"

static const char usage[] = "Usage: sbm [OPTION]...\n"
                            "Report on the merged results of the clients of 'sbk -connect'.\n";

static const sbk_option option_table[] = {
    {"class", SBK_TEXT, 0, "NAME", NULL, "The same as -expect-class."},
    {"port", SBK_COUNT, 0, "PORT", SBK_AGGREGATE_PORT,
     "Listen on this port of loopback, unless -listen is given.", .min = 1, .max = 65535},
    {"max", SBK_COUNT, 0, "N", NULL, "The same as -max-clients.", .min = 1},
    {"records", SBK_COUNT, 0, "N", NULL, "Any number but 0 puts -idletimeoutseconds into effect."},
    {"idletimeoutseconds", SBK_SECONDS, 0, "SECONDS", "600",
     "With -records, the same as -wait-seconds."},
    {"action", SBK_CHOICE, 0, "r|w|wr|wro|rw|rwo", NULL, "The same as -expect-action."},
    {"millisecsleep", SBK_IGNORED, 0, "MS", NULL,
     "Tunes Java SBM's runtime; accepted, with no effect."},
    {0}};

static void translate(sbk_pairs *options, const char *java_name, const char *name)
{
    const char *value = sbk_pairs_get(options, java_name);
    if (!value)
        value = sbk_option_find(option_table, java_name)->fallback;
    if (value && !sbk_pairs_get(options, name))
        sbk_pairs_add(options, name, value);
}

static bool counts_records(const sbk_pairs *options)
{
    const char *records = sbk_pairs_get(options, "records");
    return records && records[strspn(records, "0")] != '\0';
}

static int refuse_idle_options(const sbk_pairs *options, sbk_error *error)
{
    static const char *const rivals[][2] = {{"class", "expect-class"},
                                            {"action", "expect-action"},
                                            {"max", "max-clients"},
                                            {"idletimeoutseconds", "wait-seconds"}};
    if (sbk_pairs_get(options, "port") && sbk_pairs_get(options, "listen"))
        return sbk_fail(error, "-listen holds the port; give it or -port, not both");
    for (size_t i = 0; i < SBK_COUNT_OF(rivals); i++)
        if (sbk_pairs_get(options, rivals[i][0]) && sbk_pairs_get(options, rivals[i][1]))
            return sbk_fail(error, "-%s has no effect beside -%s; give one of them", rivals[i][0],
                            rivals[i][1]);
    if (sbk_pairs_get(options, "idletimeoutseconds") && !counts_records(options))
        return sbk_fail(error, "-idletimeoutseconds needs -records; or give -wait-seconds instead");
    return 0;
}

static int launch(const sbk_launcher *launcher, sbk_command *command, int argc, char **argv)
{
    sbk_error error;
    if (sbk_launcher_parse(launcher, command, argc, argv, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    if (sbk_launcher_answer(launcher, command, usage))
        return SBK_EXIT_OK;
    sbk_pairs *options = &command->options;
    if (refuse_idle_options(options, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    translate(options, "port", "listen");
    translate(options, "class", "expect-class");
    translate(options, "action", "expect-action");
    translate(options, "max", "max-clients");
    if (counts_records(options))
        translate(options, "idletimeoutseconds", "wait-seconds");
    return sbk_launcher_run(launcher, options);
}

int main(int argc, char **argv)
{
    sbk_program_start("sbm");
    sbk_home_start(argv[0]);
    sbk_launcher launcher;
    sbk_launcher_open_listener(&launcher, &(sbk_option_group){"As in Java SBM", option_table});
    sbk_command command = {0};
    const int status = launch(&launcher, &command, argc, argv);
    sbk_command_free(&command);
    sbk_launcher_close(&launcher);
    return sbk_program_finish(status);
}
