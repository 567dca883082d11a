/* sbk-aggregate: many record streams in, one out. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "hub.h"
#include "loader/loader.h"
#include "merge/hello.h"
#include "pipeline/filter.h"

#define BARRIER_WAIT_NS (600 * SBK_SECOND)

static const char usage[] =
    "Usage: sbk-aggregate [OPTION]... [STREAM]...\n"
    "  or:  sbk-aggregate -listen [ADDRESS:]PORT [OPTION]...\n"
    "Merge record streams from files, FIFOs, stdin (-) or clients into one, on stdout.\n";

static const sbk_option_group groups[] = {{"Options", sbk_aggregate_option_table}, {0}};

static int check_combinations(const sbk_command *command, sbk_error *error)
{
    static const struct {
        const char *option, *needs, *or_else;
    } rules[] = {{"clients", "listen"},
                 {"max-clients", "listen"},
                 {"wait-seconds", "listen"},
                 {"keyfile", "listen", "connect"},
                 {"tee", "connect"},
                 {"connect-seconds", "connect"},
                 {"rank", "child-control-fd", "child-job"},
                 {"ranks", "child-control-fd", "child-job"}};
    const sbk_pairs *given = &command->options;
    for (size_t i = 0; i < SBK_COUNT_OF(rules); i++) {
        const char *other = rules[i].or_else;
        if (sbk_pairs_get(given, rules[i].option) && !sbk_pairs_get(given, rules[i].needs) &&
            !(other && sbk_pairs_get(given, other)))
            return sbk_fail(error, "-%s needs -%s%s%s", rules[i].option, rules[i].needs,
                            other ? " or -" : "", other ? other : "");
    }
    return 0;
}

static int check_descriptor(const char *option, uint64_t fd, sbk_error *error)
{
    if (fd && fcntl((int)fd, F_SETFD, FD_CLOEXEC) != 0)
        return sbk_fail(error, "-%s: descriptor %" PRIu64 " is not open", option, fd);
    return 0;
}

static void add_path(sbk_texts *paths, const char *path)
{
    paths->items = sbk_resize(paths->items, paths->count + 1, sizeof *paths->items);
    paths->items[paths->count++] = path;
}

static int gather_paths(const sbk_command *command, const sbk_aggregate_options *options,
                        sbk_texts *paths, sbk_error *error)
{
    for (size_t i = 0; i < command->operands.count; i++)
        add_path(paths, command->operands.items[i]);
    for (size_t i = 0; i < command->rest.count; i++)
        add_path(paths, command->rest.items[i]);
    if (options->child_jobs.count > 0)
        return paths->count > 0 || options->listen || options->child_control_fd
                   ? sbk_fail(error, "-child-job allows only the jobs' streams as input")
                   : 0;
    if (options->listen && (paths->count > 0 || options->child_control_fd))
        return sbk_fail(error,
                        "-listen takes streams from clients only; send others with -connect");
    if (paths->count == 0 && !options->listen)
        add_path(paths, "-");
    if (paths->count > SBK_MAX_NODES)
        return sbk_fail(error, "there are more than %d inputs", SBK_MAX_NODES);
    if (paths->count > 1 && options->child_control_fd)
        return sbk_fail(error, "-child-control-fd allows only the child's stream as input");
    size_t from_stdin = 0;
    for (size_t i = 0; i < paths->count; i++)
        from_stdin += strcmp(paths->items[i], "-") == 0;
    if (from_stdin > 1)
        return sbk_fail(error, "standard input is named more than once");
    if (from_stdin > 0 && isatty(STDIN_FILENO))
        return sbk_fail(error, "name the streams, pipe one in, or give -listen; see -help");
    return 0;
}

static int settle_options(const sbk_command *command, sbk_aggregate_options *options,
                          sbk_error *error)
{
    if (sbk_options_apply(sbk_aggregate_option_table, &command->options, options, error) != 0 ||
        check_combinations(command, error) != 0 ||
        check_descriptor("control-fd", options->control_fd, error) != 0 ||
        check_descriptor("child-control-fd", options->child_control_fd, error) != 0)
        return -1;
    if (!sbk_pairs_get(&command->options, "rank"))
        options->rank = SBK_NO_RANK;
    if (options->clients && !sbk_pairs_get(&command->options, "wait-seconds"))
        options->wait_ns = BARRIER_WAIT_NS;
    return 0;
}

static int aggregate(const sbk_command *command)
{
    sbk_aggregate_options options = {0};
    sbk_texts paths = {0};
    sbk_error error;
    const bool usable = settle_options(command, &options, &error) == 0 &&
                        gather_paths(command, &options, &paths, &error) == 0;
    const int status = usable ? agg_hub_run(&options, &paths) : sbk_report(&error, SBK_EXIT_USAGE);
    free(paths.items);
    sbk_options_release(sbk_aggregate_option_table, &options);
    return status;
}

int main(int argc, char **argv)
{
    sbk_program_start("sbk-aggregate");
    sbk_home_start(argv[0]);
    sbk_raise_file_limit();
    sbk_command command = {0};
    sbk_error error;
    if (sbk_filter_parse(&command, argc, argv, groups, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status =
        sbk_command_answer(&command, usage, groups) ? SBK_EXIT_OK : aggregate(&command);
    sbk_command_free(&command);
    return sbk_program_finish(status);
}
