#include "plan.h"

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

/* The launcher sends the options, and then Go. */
static int hear_parent(gem_plan *plan, sbk_error *error)
{
    const char *text = sbk_pairs_get(&plan->command.options, "control-fd");
    uint64_t fd;
    if (!text)
        return 0;
    if (!sbk_parse_count(text, &fd) || fd > INT32_MAX || fcntl((int)fd, F_SETFD, FD_CLOEXEC) < 0)
        return sbk_fail(error, "-control-fd %s is not an open descriptor", text);
    plan->parent.fd = (int)fd;
    sbk_pairs_set(&plan->command.options, "control-fd", NULL);
    for (uint8_t type = 0; type != SBK_FRAME_GO && !plan->withdrawn;) {
        sbk_message order;
        const sbk_control_event event = sbk_control_next(&plan->parent, -1, &order, error);
        if (event == SBK_CONTROL_BROKEN)
            return -1;
        type = event == SBK_CONTROL_MESSAGE ? order.type : SBK_FRAME_STOP;
        if (type == SBK_FRAME_OPTIONS)
            sbk_control_take_options(&plan->command.options, &order.options);
        if (event == SBK_CONTROL_MESSAGE)
            sbk_message_free(&order);
        plan->withdrawn = type == SBK_FRAME_STOP;
    }
    return 0;
}

static int choose_transport(gem_plan *plan, sbk_error *error)
{
    static const char *const built_in_only[] = {"gempass", "identity", "knownhosts",
                                                "hostkeycheck"};
    if (!plan->options.rsh) {
#ifdef HAVE_SSH2
        plan->transport = &gem_ssh_transport;
        return plan->transport->set_up(&plan->options, error);
#else
        return sbk_fail(error, "this SBK has no built-in SSH: use -rsh ssh, or install "
                               "libssh2-1-dev, then configure and make SBK again");
#endif
    }
    for (size_t i = 0; i < SBK_COUNT_OF(built_in_only); i++)
        if (sbk_pairs_get(&plan->command.options, built_in_only[i]))
            return sbk_fail(error, "-%s is for the built-in SSH; with -rsh, tell that command",
                            built_in_only[i]);
    if (!plan->options.rsh[strspn(plan->options.rsh, " \t\n")])
        return sbk_fail(error, "-rsh names no command");
    plan->transport = &gem_rsh_transport;
    return 0;
}

static int read_nodes(gem_plan *plan, sbk_error *error)
{
    const sbk_gem_options *options = &plan->options;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        const char *own = sbk_pairs_get(&plan->jobs.items[i].options, "nodes");
        if (gem_nodes_add(&plan->nodes, i, own ? own : options->nodes, options->user,
                          (uint16_t)options->port, error) < 0)
            return sbk_job_blame(&plan->jobs.items[i], error);
    }
    return 0;
}

static int read_own_options(gem_plan *plan, sbk_error *error)
{
    sbk_pairs *given = &plan->command.options;
    const char *password = getenv(PASSWORD_VARIABLE);
    if (password && !sbk_pairs_get(given, "gempass") && !sbk_pairs_get(given, "rsh"))
        sbk_pairs_add(given, "gempass", password);
    unsetenv(PASSWORD_VARIABLE);
    password = sbk_pairs_get(given, "gempass");
    if (password && !*password)
        sbk_pairs_set(given, "gempass", NULL);

    sbk_gem_options *options = &plan->options;
    if (sbk_options_apply(sbk_gem_option_table, given, options, error) < 0 ||
        read_nodes(plan, error) < 0 || gem_script_check_directory(options->remote_dir, error) < 0)
        return -1;
    sbk_options_secrets(sbk_gem_option_table, given, &plan->secrets);
    return choose_transport(plan, error);
}

/* Returns 1 if the words were only a question, now answered. */
static int read_words(gem_plan *plan, int argc, char **argv, const sbk_option_group *groups,
                      sbk_error *error)
{
    sbk_command *command = &plan->command;
    if (sbk_command_peek(argc, argv, "job") ? sbk_jobs_parse(command, argc, argv, groups, 2, error)
                                            : sbk_filter_parse(command, argc, argv, groups, error))
        return -1;
    if (command->question == SBK_ASK_MAN)
        return sbk_command_answer(command, usage, (sbk_option_group[]){groups[0], {0}});
    if (sbk_command_answer(command, usage, groups))
        return 1;
    return sbk_command_refuse_operands(command, error) < 0 ? -1 : hear_parent(plan, error);
}

static int read_jobs(gem_plan *plan, const sbk_option_group *groups, sbk_error *error)
{
    sbk_pairs rest = {0};
    int result = sbk_jobs_split(&plan->jobs, &plan->command.options, &rest, error);
    for (size_t i = 0; i < plan->jobs.count && result == 0; i++)
        if (!plan->jobs.items[i].driver.path)
            result = sbk_fail(error, "-class is required; sbk-run -help lists the classes");
    for (size_t i = 0; i < rest.count && result == 0; i++)
        if (!sbk_option_find(sbk_gem_option_table, rest.items[i].name))
            result = sbk_option_unknown(groups, rest.items[i].name, error);
    sbk_pairs_free(&rest);
    plan->sent = sbk_alloc(plan->jobs.count, sizeof *plan->sent);
    return result == 0 ? sbk_jobs_check(&plan->jobs, error) : -1;
}

int gem_plan_read(gem_plan *plan, int argc, char **argv, sbk_error *error)
{
    plan->parent.fd = -1;
    sbk_loaded_driver driver = {0};
    const char *class_name = sbk_command_peek(argc, argv, "class");
    if (class_name && sbk_driver_load(&driver, class_name, error) < 0)
        return -1;
    free(driver.path);
    const sbk_option_group groups[] = {{"Options", sbk_gem_option_table},
                                       {"Options for each node", sbk_run_option_table},
                                       {"Driver options", driver.hooks.options},
                                       {0}};
    const int result = read_words(plan, argc, argv, groups, error);
    if (result != 0)
        return result;
    if (read_jobs(plan, groups, error) < 0 || read_own_options(plan, error) < 0)
        return -1;
    return gem_briefing_make(plan, error);
}

int gem_plan_prepare(gem_plan *plan, sbk_error *error)
{
    gem_bundle *bundle = plan->options.remote_path ? NULL : &plan->bundle;
    if (bundle && gem_bundle_collect(bundle, &plan->options, &plan->jobs, error) < 0)
        return -1;
    for (size_t i = 0; i < plan->jobs.count; i++)
        plan->sent[i].script =
            gem_script(&plan->options, plan->jobs.items[i].driver.class_name, bundle);
    return 0;
}

void gem_plan_free(gem_plan *plan)
{
    for (size_t i = 0; i < plan->jobs.count; i++) {
        free(plan->sent[i].script);
        sbk_buffer_free(&plan->sent[i].briefing);
    }
    free(plan->sent);
    sbk_jobs_free(&plan->jobs);
    gem_bundle_free(&plan->bundle);
    sbk_pairs_free(&plan->secrets);
    gem_nodes_free(&plan->nodes);
    sbk_control_free(&plan->parent);
    sbk_options_release(sbk_gem_option_table, &plan->options);
    sbk_command_free(&plan->command);
}
