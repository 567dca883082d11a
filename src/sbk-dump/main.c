/* sbk-dump: record streams to text, and back. */
#include <signal.h>
#include <unistd.h>

#include "base/diag.h"
#include "export.h"
#include "import.h"
#include "options/options.h"
#include "stats/inputs.h"

enum {
    FROM_TSV,
    FROM_FIO
};

typedef struct dump_options {
    bool reverse, live, warmup;
    int from;
    const char *class_name;
} dump_options;

#define AT(field) offsetof(dump_options, field)

static const sbk_option table[] = {
    {"warmup", SBK_BOOL, AT(warmup), NULL, NULL,
     "Show the operations of the warm-up too, and count time from its start."},
    {"r", SBK_BOOL, AT(reverse), NULL, NULL, "Read text and write a stream.", .alias = "reverse"},
    {"from", SBK_CHOICE, AT(from), "tsv|fio", "tsv",
     "With -r: a table with a header line, or fio's write_lat_log files."},
    {"live", SBK_BOOL, AT(live), NULL, NULL,
     "With -r: pass operations on as they come, instead of sorting them first. They may then be "
     "at most a second out of order."},
    {"class", SBK_TEXT, AT(class_name), "NAME", NULL,
     "With -r: what reports call the storage; import or fio unless given."},
    {0}};

static const sbk_option_group groups[] = {{"Options", table}, {0}};

static const char usage[] =
    "Usage: sbk-dump [-warmup] [STREAM...]\n"
    "   or: sbk-dump -r [OPTION...] [FILE...]\n"
    "Show each operation of a record stream as a line of tab-separated text; or with -r, make a\n"
    "stream from such text, which needs the columns start_ns, latency_ns, bytes and op.\n";

static int check(const sbk_command *command, const dump_options *options, sbk_error *error)
{
    if (command->rest.count > 0)
        return sbk_fail(error,
                        "name files without --; write ./-name for one that begins with a dash");
    if (!options->reverse && (options->from != FROM_TSV || options->live || options->class_name))
        return sbk_fail(error, "-from, -live and -class need -r");
    if (options->reverse && options->warmup)
        return sbk_fail(error, "-warmup does not go with -r");
    if (options->reverse && isatty(STDOUT_FILENO))
        return sbk_fail(error, "-r writes a binary stream: pipe it to sbk-perl, or into a file");
    return 0;
}

static int run(const sbk_command *command)
{
    dump_options options;
    sbk_error error;
    if (sbk_command_answer(command, usage, groups))
        return sbk_program_finish(SBK_EXIT_OK);
    if (sbk_options_apply(table, &command->options, &options, &error) != 0 ||
        check(command, &options, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const sbk_texts inputs = sbk_inputs_or_stdin(&command->operands);
    const int status = sbk_inputs_prepare(&inputs, &error);
    if (status != SBK_EXIT_OK)
        return sbk_report(&error, status);
    if (!options.reverse)
        return export_streams(&inputs, options.warmup);
    const bool from_fio = options.from == FROM_FIO;
    const char *unnamed = from_fio ? "fio" : "import";
    return import_text(&inputs,
                       &(import_options){from_fio, options.live,
                                         options.class_name ? options.class_name : unnamed});
}

int main(int argc, char **argv)
{
    sbk_command command;
    sbk_error error;
    sbk_program_start("sbk-dump");
    signal(SIGPIPE, SIG_DFL); /* like cat, it ends quietly in front of head */
    if (sbk_command_parse(&command, argc, argv, groups, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status = run(&command);
    sbk_command_free(&command);
    return status;
}
