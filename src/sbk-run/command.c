#include "command.h"

#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"
#include "base/units.h"
#include "cpus.h"
#include "host.h"
#include "journal.h"
#include "pipeline/filter.h"
#include "stream/control.h"
#include "timer.h"
#include "workload/payload.h"

static const char usage[] =
    "Usage: sbk-run -class NAME [OPTION]... | sbk-perl\n"
    "Drives a storage system, and writes a record of every operation to standard output.\n";

static char *shown;

typedef struct group_list {
    sbk_option_group groups[3];
} group_list;

static group_list groups_of(const sbk_run *run)
{
    return (group_list){
        {{"Options", sbk_run_option_table}, {"Options of the driver", run->driver.hooks.options}}};
}

static void print_driver(const sbk_loaded_driver *driver)
{
    printf("\n%s: %s\nOperations:", driver->class_name,
           driver->hooks.summary ? driver->hooks.summary : driver->hooks.title);
    for (const sbk_operation *each = driver->hooks.operations; each->name; each++)
        printf(" %s", each->name);
    putchar('\n');
}

static bool answer(const sbk_run *run, const sbk_command *command)
{
    group_list list = groups_of(run);
    if (command->question == SBK_ASK_MAN && run->driver.path)
        list.groups[0].heading = NULL;
    if (!sbk_command_answer(command, usage, list.groups))
        return false;
    if (command->question == SBK_ASK_HELP && run->driver.path) {
        print_driver(&run->driver);
    } else if (command->question == SBK_ASK_HELP) {
        puts("\nClasses (-class NAME -help adds the options of each):");
        sbk_driver_list(false);
    }
    return true;
}

int sbk_command_read(sbk_run *run, int argc, char **argv, sbk_error *error)
{
    const char *class_name = sbk_command_peek(argc, argv, "class");
    if (class_name && sbk_driver_load(&run->driver, class_name, error) != 0)
        return -1;
    sbk_command command = {0};
    int result = sbk_filter_parse(&command, argc, argv, groups_of(run).groups, error);
    if (result == 0)
        result = answer(run, &command) ? 1 : sbk_command_refuse_operands(&command, error);
    sbk_pairs_add_all(&run->given, &command.options);
    sbk_command_free(&command);
    return result;
}

int sbk_command_control_fd(const sbk_run *run, int *fd, sbk_error *error)
{
    const char *text = sbk_pairs_get(&run->given, "control-fd");
    uint64_t number;
    *fd = -1;
    if (!text)
        return 0;
    if (!sbk_parse_count(text, &number) || number > INT32_MAX ||
        fcntl((int)number, F_SETFD, FD_CLOEXEC) != 0)
        return sbk_fail(error, "-control-fd %s is not an open descriptor", text);
    *fd = (int)number;
    return 0;
}

static void set_option(void *options, const char *name, const char *value)
{
    sbk_pairs_set(options, name, value);
}

static int fill_store(sbk_run *run, sbk_error *error)
{
    const sbk_driver *driver = &run->driver.hooks;
    run->store = sbk_alloc(1, driver->store_size);
    if (driver->export_options) {
        /* The store points into the options, which exporting replaces. */
        sbk_pairs typed = {0};
        sbk_pairs_add_all(&typed, &run->given);
        int result = sbk_options_apply(driver->options, &typed, run->store, error);
        if (result == 0)
            result = driver->export_options(run->store, set_option, &run->given, error);
        sbk_options_release(driver->options, run->store);
        sbk_pairs_free(&typed);
        memset(run->store, 0, driver->store_size);
        if (result != 0)
            return -1;
    }
    sbk_options_secrets(sbk_run_option_table, &run->given, &run->secrets);
    sbk_options_secrets(driver->options, &run->given, &run->secrets);
    return sbk_options_apply(driver->options, &run->given, run->store, error);
}

static int take_options(sbk_run *run, const sbk_pairs *more, sbk_error *error)
{
    sbk_control_take_options(&run->given, &(sbk_options_frame){*more});
    sbk_pairs_set(&run->given, "control-fd", NULL);
    sbk_pairs_set(&run->given, SBK_CONTROL_COMMAND, NULL);
    const char *class_name = sbk_pairs_get(&run->given, "class");
    if (!class_name)
        return sbk_fail(error, "-class is required; -help lists the classes");
    if (!run->driver.path && sbk_driver_load(&run->driver, class_name, error) != 0)
        return -1;
    const group_list list = groups_of(run);
    for (size_t i = 0; i < run->given.count; i++)
        if (!sbk_option_find_in(list.groups, run->given.items[i].name))
            return sbk_option_unknown(list.groups, run->given.items[i].name, error);
    const char *typed = sbk_pairs_get(more, SBK_CONTROL_COMMAND);
    shown = typed ? sbk_strdup(typed) : sbk_options_show("sbk", &run->given, list.groups);
    return 0;
}

static int configure(sbk_run *run, const sbk_pairs *more, sbk_error *error)
{
    sbk_plan *plan = &run->plan;
    const sbk_driver *driver = &run->driver.hooks;
    if (take_options(run, more, error) != 0 || fill_store(run, error) != 0 ||
        sbk_options_apply(sbk_run_option_table, &run->given, &plan->options, error) != 0)
        return -1;
    sbk_journal_configure(&run->secrets, (size_t)plan->options.slowest);
    plan->job.host = &sbk_engine_host;
    plan->job.class_name = run->driver.class_name;
    const char *cpus = plan->options.cpus;
    if (sbk_plan_make(plan, driver, &run->given, error) != 0 ||
        (cpus && sbk_cpus_parse(cpus, &run->cpus, &run->cpu_count, error) != 0) ||
        sbk_timer_start(plan->options.clock, error) != 0)
        return -1;
    sbk_payload_start();
    if (driver->configure && driver->configure(run->store, &plan->job, error) != 0)
        return -1;
    /* A driver cannot tell -async-depth 1 from no option, and may have put its own default. */
    if (plan->options.async_depth == 1)
        plan->job.depth = 1;
    /* Whether the driver streams is not known yet, so this is the least that it could need. */
    return sbk_plan_check_depth(plan, driver, error) != 0
               ? -1
               : sbk_plan_check_memory(plan, true, error);
}

int sbk_command_configure(sbk_run *run, const sbk_pairs *more, sbk_error *error)
{
    if (configure(run, more, error) == 0)
        return 0;
    char *text = sbk_options_scrub(error->text, &run->secrets);
    sbk_fail(error, "%s", text);
    free(text);
    return -1;
}

const char *sbk_command_shown(void)
{
    return shown;
}
