/* sbk-web: live graphs of the runs that publish to it. */
#include <inttypes.h>
#include <signal.h>

#include "base/diag.h"
#include "base/memory.h"
#include "cli/publish.h"
#include "desktop.h"
#include "intake.h"
#include "options/options.h"

#define CHECK_EVERY_MS 250

static const char usage[] =
    "Usage: sbk-web [OPTION]...\n"
    "Serve live graphs of the runs that use -out WebLogger, which starts this on demand.";
static const sbk_option_group groups[] = {{"Options", sbk_console_option_table}, {0}};

static volatile sig_atomic_t stopping;

static void note_stop(int signal_number)
{
    (void)signal_number;
    stopping = 1;
}

static void serve_until_idle(intake *door, double timeout_minutes)
{
    const struct sigaction stop = {.sa_handler = note_stop};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    for (uint64_t busy_ns = sbk_monotonic_ns(); !stopping;) {
        intake_poll(door, CHECK_EVERY_MS);
        desktop_reap();
        const uint64_t now = sbk_monotonic_ns();
        const bool running = door->count > 0 && now - door->heard_ns < BOARD_SILENCE_NS;
        if (atomic_exchange(&door->console->visited, false) || running)
            busy_ns = now;
        if (timeout_minutes > 0 && sbk_seconds(now - busy_ns) > timeout_minutes * 60)
            return;
    }
}

static int announce(const site *console, bool background, sbk_error *error)
{
    puts(console->url);
    fflush(stdout);
    return background ? desktop_detach(error) : 0;
}

static int run_console(const sbk_publish_options *options, sbk_error *error)
{
    static intake door;
    static site console;
    const int claimed = intake_claim(&door, options->web_port, error);
    if (claimed == 0 && !options->web_background)
        return sbk_fail(error, "you already have a console on port %" PRIu64, options->web_port);
    if (claimed <= 0)
        return claimed;
    if (site_open(&console, options->web_address, (uint16_t)options->web_port, error) < 0)
        return sbk_fail(error, "%s (see -webaddress and -webport)", error->text);
    if (intake_listen(&door, &console, error) < 0 ||
        announce(&console, options->web_background, error) < 0 ||
        sbk_http_serve(&console.server, error) < 0)
        return -1;
    serve_until_idle(&door, options->web_timeout_minutes);
    intake_close(&door);
    site_close(&console);
    return 0;
}

static int obey(const sbk_command *command)
{
    sbk_publish_options options = {0};
    sbk_error error;
    if (sbk_command_answer(command, usage, groups))
        return SBK_EXIT_OK;
    if (command->operands.count + command->rest.count > 0) {
        sbk_diag("takes no files; to see a saved stream, use: sbk-perl -out WebLogger FILE");
        return SBK_EXIT_USAGE;
    }
    if (sbk_options_apply(sbk_console_option_table, &command->options, &options, &error) < 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    if (options.web_background)
        desktop_close_inherited();
    return run_console(&options, &error) < 0 ? sbk_report(&error, SBK_EXIT_FAILED) : SBK_EXIT_OK;
}

int main(int argc, char **argv)
{
    sbk_command command;
    sbk_error error;
    sbk_program_start("sbk-web");
    if (sbk_command_parse(&command, argc, argv, groups, &error) < 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status = obey(&command);
    sbk_command_free(&command);
    return sbk_program_finish(status);
}
