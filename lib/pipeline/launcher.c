/* Which options a launcher knows. */
#include "pipeline/launcher.h"

#include "base/memory.h"
#include "cli/aggregate.h"
#include "cli/gem.h"
#include "cli/launch.h"
#include "cli/publish.h"
#include "cli/report.h"
#include "cli/run.h"

/* What the stages tell each other through, and so no user's to give. */
static const char *const plumbing[] = {"control-fd",
                                       "child-control-fd",
                                       "child-job",
                                       "own-keys",
                                       "stop-fd",
                                       "quiet",
                                       "locked",
                                       "tee",
                                       "rank",
                                       "ranks",
                                       "until-steady",
                                       "until-steady-seconds",
                                       NULL};

static bool is_among(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}

static void set_group(sbk_launcher *launcher, sbk_group_index index, const char *heading,
                      const sbk_option *table, const char *const *without)
{
    size_t count = 0, kept = 0;
    while (table && table[count].name)
        count++;
    sbk_option *copy = sbk_alloc(count + 1, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        if (!is_among(plumbing, table[i].name) && !is_among(without, table[i].name))
            copy[kept++] = table[i];
    free(launcher->tables[index]);
    launcher->tables[index] = copy;
    launcher->groups[index] = (sbk_option_group){heading, copy};
}

static void open_common(sbk_launcher *launcher, const sbk_option_group *own)
{
    *launcher = (sbk_launcher){0};
    for (sbk_group_index index = 0; index < SBK_GROUP_COUNT; index++)
        set_group(launcher, index, NULL, NULL, NULL);
    if (own)
        set_group(launcher, SBK_GROUP_OWN, own->heading, own->table, NULL);
    set_group(launcher, SBK_GROUP_REPORT, "The report (sbk-perl)", sbk_report_option_table,
              (const char *const[]){"replace", NULL});
    set_group(launcher, SBK_GROUP_PUBLISH, "Pages and metrics (sbk-perl)", sbk_publish_option_table,
              NULL);
}

int sbk_launcher_open(sbk_launcher *launcher, const char *class_name, const sbk_option_group *own,
                      sbk_error *error)
{
    static const char *const listener_only[] = {
        "listen", "clients", "max-clients", "expect-class", "lag-seconds", "wait-seconds", NULL};
    open_common(launcher, own);
    set_group(launcher, SBK_GROUP_RUN, "The load (sbk-run)", sbk_run_option_table, NULL);
    set_group(launcher, SBK_GROUP_LAUNCH, "The stream and the files", sbk_launch_option_table,
              NULL);
    set_group(launcher, SBK_GROUP_AGGREGATE, "Sending it to a listener (sbk-aggregate)",
              sbk_aggregate_option_table, listener_only);
    set_group(launcher, SBK_GROUP_GEM, "Many hosts (sbk-gem)", sbk_gem_option_table,
              (const char *const[]){"sbmport", NULL});
    if (!class_name)
        return 0;
    if (sbk_driver_load(&launcher->driver, class_name, error) != 0)
        return -1;
    set_group(launcher, SBK_GROUP_DRIVER, "The driver", launcher->driver.hooks.options, NULL);
    return 0;
}

void sbk_launcher_open_listener(sbk_launcher *launcher, const sbk_option_group *own)
{
    open_common(launcher, own);
    set_group(launcher, SBK_GROUP_LAUNCH, "The stream and the files", sbk_launch_option_table,
              (const char *const[]){"sbm", "sbmport", NULL});
    set_group(launcher, SBK_GROUP_AGGREGATE, "Listening (sbk-aggregate)",
              sbk_aggregate_option_table,
              (const char *const[]){"connect", "connect-seconds", NULL});
}

void sbk_launcher_close(sbk_launcher *launcher)
{
    for (sbk_group_index index = 0; index < SBK_GROUP_COUNT; index++)
        free(launcher->tables[index]);
    free(launcher->driver.path);
    *launcher = (sbk_launcher){0};
}

static bool runs_load(const sbk_launcher *launcher)
{
    return launcher->groups[SBK_GROUP_RUN].table->name != NULL;
}

static int mention_class(const sbk_launcher *launcher, sbk_error *error)
{
    if (runs_load(launcher) && !launcher->driver.path && strstr(error->text, "unknown option"))
        sbk_fail(error, "%s (a driver's options need -class NAME)", error->text);
    return -1;
}

int sbk_launcher_unknown(const sbk_launcher *launcher, const char *name, sbk_error *error)
{
    sbk_option_unknown(&launcher->groups[SBK_GROUP_OWN + 1], name, error);
    return mention_class(launcher, error);
}

int sbk_launcher_parse(const sbk_launcher *launcher, sbk_command *command, int argc, char **argv,
                       sbk_error *error)
{
    if (runs_load(launcher) && sbk_command_peek(argc, argv, "job"))
        return sbk_jobs_parse(command, argc, argv, launcher->groups, SBK_GROUP_DRIVER, error) == 0
                   ? 0
                   : mention_class(launcher, error);
    if (sbk_command_parse(command, argc, argv, launcher->groups, error) == 0)
        return sbk_command_refuse_operands(command, error);
    return mention_class(launcher, error);
}

bool sbk_launcher_answer(const sbk_launcher *launcher, const sbk_command *command,
                         const char *usage)
{
    sbk_option_group groups[SBK_GROUP_COUNT + 1];
    memcpy(groups, launcher->groups, sizeof groups);
    for (sbk_group_index index = 0; index < SBK_GROUP_COUNT; index++)
        if (command->question == SBK_ASK_MAN && index != SBK_GROUP_OWN &&
            index != SBK_GROUP_LAUNCH && index != SBK_GROUP_AGGREGATE)
            groups[index].heading = NULL;
    if (!sbk_command_answer(command, usage, groups))
        return false;
    if (runs_load(launcher) && command->question == SBK_ASK_HELP && !launcher->driver.path) {
        puts("\nClasses:");
        sbk_driver_list(false);
    }
    if (runs_load(launcher) &&
        command->question == SBK_ASK_NAMES) /* bare names, after the options */
        sbk_driver_list(true);
    return true;
}
