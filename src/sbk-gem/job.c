#include "job.h"

#include <fcntl.h>

#include "base/memory.h"
#include "base/units.h"
#include "briefing.h"
#include "cli/run.h"
#include "pipeline/filter.h"
#include "script.h"

#define PASSWORD_VARIABLE "SBK_GEM_SSH_PASSWD"

static const char usage[] =
    "Usage: sbk-gem -nodes LIST -class NAME [OPTION]... | sbk-perl\n"
    "Run sbk-run on many hosts together, and write their merged record stream.\n"
    "Counts and rates are per node, except those of the -total options.\n";

static int load_driver(gem_job *job, int argc, char **argv, sbk_error *error)
{
    const char *class_name = sbk_command_peek(argc, argv, "class");
    return class_name ? sbk_driver_load(&job->driver, class_name, error) : 0;
}

/* The launcher sends the options, and then Go. */
static int hear_parent(gem_job *job, sbk_error *error)
{
    const char *text = sbk_pairs_get(&job->command.options, "control-fd");
    uint64_t fd;
    if (!text)
        return 0;
    if (!sbk_parse_count(text, &fd) || fd > INT32_MAX || fcntl((int)fd, F_SETFD, FD_CLOEXEC) < 0)
        return sbk_fail(error, "-control-fd %s is not an open descriptor", text);
    job->parent.fd = (int)fd;
    for (uint8_t type = 0; type != SBK_FRAME_GO && !job->withdrawn;) {
        sbk_message order;
        const sbk_control_event event = sbk_control_next(&job->parent, -1, &order, error);
        if (event == SBK_CONTROL_BROKEN)
            return -1;
        type = event == SBK_CONTROL_MESSAGE ? order.type : SBK_FRAME_STOP;
        if (type == SBK_FRAME_OPTIONS)
            sbk_control_take_options(&job->command.options, &order.options);
        if (event == SBK_CONTROL_MESSAGE)
            sbk_message_free(&order);
        job->withdrawn = type == SBK_FRAME_STOP;
    }
    return 0;
}

static int choose_transport(gem_job *job, sbk_error *error)
{
    static const char *const built_in_only[] = {"gempass", "identity", "knownhosts",
                                                "hostkeycheck"};
    if (!job->options.rsh) {
#ifdef HAVE_SSH2
        job->transport = &gem_ssh_transport;
        return job->transport->set_up(&job->options, error);
#else
        return sbk_fail(error, "this SBK has no built-in SSH: use -rsh ssh, or install "
                               "libssh2-1-dev, then configure and make SBK again");
#endif
    }
    for (size_t i = 0; i < SBK_COUNT_OF(built_in_only); i++)
        if (sbk_pairs_get(&job->command.options, built_in_only[i]))
            return sbk_fail(error, "-%s is for the built-in SSH; with -rsh, tell that command",
                            built_in_only[i]);
    if (!job->options.rsh[strspn(job->options.rsh, " \t\n")])
        return sbk_fail(error, "-rsh names no command");
    job->transport = &gem_rsh_transport;
    return 0;
}

static int read_own_options(gem_job *job, sbk_error *error)
{
    sbk_pairs *given = &job->command.options;
    const char *password = getenv(PASSWORD_VARIABLE);
    if (password && !sbk_pairs_get(given, "gempass") && !sbk_pairs_get(given, "rsh"))
        sbk_pairs_add(given, "gempass", password);
    unsetenv(PASSWORD_VARIABLE);
    password = sbk_pairs_get(given, "gempass");
    if (password && !*password)
        sbk_pairs_set(given, "gempass", NULL);

    sbk_gem_options *options = &job->options;
    if (sbk_options_apply(sbk_gem_option_table, given, options, error) < 0 ||
        gem_nodes_parse(&job->nodes, options->nodes, options->user, (uint16_t)options->port,
                        error) < 0 ||
        gem_script_check_directory(options->remote_dir, error) < 0)
        return -1;
    sbk_options_secrets(sbk_gem_option_table, given, &job->secrets);
    return choose_transport(job, error);
}

int gem_job_read(gem_job *job, int argc, char **argv, sbk_error *error)
{
    job->parent.fd = -1;
    if (load_driver(job, argc, argv, error) < 0)
        return -1;
    const sbk_option_group groups[] = {{"Options", sbk_gem_option_table},
                                       {"Options for each node", sbk_run_option_table},
                                       {"Driver options", job->driver.hooks.options},
                                       {0}};
    if (sbk_filter_parse(&job->command, argc, argv, groups, error) < 0)
        return -1;
    if (job->command.question == SBK_ASK_MAN)
        return sbk_command_answer(&job->command, usage, (sbk_option_group[]){groups[0], {0}});
    if (sbk_command_answer(&job->command, usage, groups))
        return 1;
    if (sbk_command_refuse_operands(&job->command, error) < 0 || hear_parent(job, error) < 0)
        return -1;
    if (!job->driver.path)
        return sbk_fail(error, "-class is required; sbk-run -help lists the classes");
    for (size_t i = 0; i < job->command.options.count; i++)
        if (!sbk_option_find_in(groups, job->command.options.items[i].name))
            return sbk_option_unknown(groups, job->command.options.items[i].name, error);
    return read_own_options(job, error) < 0 ? -1 : gem_briefing_make(job, error);
}

int gem_job_prepare(gem_job *job, sbk_error *error)
{
    gem_bundle *bundle = job->options.remote_path ? NULL : &job->bundle;
    if (bundle && gem_bundle_collect(bundle, &job->options, job->driver.path, error) < 0)
        return -1;
    job->script = gem_script(&job->options, job->driver.class_name, bundle);
    return 0;
}

void gem_job_free(gem_job *job)
{
    free(job->script);
    free(job->driver.path);
    gem_bundle_free(&job->bundle);
    sbk_buffer_free(&job->briefing);
    sbk_pairs_free(&job->secrets);
    sbk_pairs_free(&job->forwarded);
    gem_nodes_free(&job->nodes);
    sbk_control_free(&job->parent);
    sbk_options_release(sbk_gem_option_table, &job->options);
    sbk_command_free(&job->command);
}
