#include "sbk-run/command.h"

#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"
#include "base/units.h"
#include "merge/counts.h"
#include "pipeline/filter.h"
#include "sbk-run/cpus.h"
#include "sbk-run/host.h"
#include "sbk-run/journal.h"
#include "sbk-run/timer.h"
#include "stream/control.h"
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

static int export_options(sbk_run *run, sbk_error *error)
{
    const sbk_driver *driver = &run->driver.hooks;
    if (!driver->export_options)
        return 0;
    /* The store points into the options, which exporting replaces. */
    void *store = sbk_alloc(1, driver->store_size);
    sbk_pairs typed = {0};
    sbk_pairs_add_all(&typed, &run->given);
    int result = sbk_options_apply(driver->options, &typed, store, error);
    if (result == 0)
        result = driver->export_options(store, set_option, &run->given, error);
    sbk_options_release(driver->options, store);
    sbk_pairs_free(&typed);
    free(store);
    return result;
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

/* Turns run->settings into the plan and the driver's store. */
static int make_plan(sbk_run *run, sbk_error *error)
{
    sbk_plan *plan = &run->plan;
    const sbk_driver *driver = &run->driver.hooks;
    run->store = sbk_alloc(1, driver->store_size);
    if (sbk_options_apply(driver->options, &run->settings, run->store, error) != 0 ||
        sbk_options_apply(sbk_run_option_table, &run->settings, &plan->options, error) != 0)
        return -1;
    plan->job.host = &sbk_engine_host;
    plan->job.class_name = run->driver.class_name;
    if (sbk_plan_make(plan, driver, &run->given, error) != 0)
        return -1;
    plan->can =
        (sbk_capabilities){sizeof plan->can, .async = plan->job.async, .depth = plan->job.depth};
    if (driver->configure && driver->configure(run->store, &plan->job, &plan->can, error) != 0)
        return -1;
    run->configured = true;
    /* A driver may have put its own default in the place of a depth of 1. */
    if (plan->options.async_depth == 1)
        plan->can.depth = 1;
    return sbk_plan_check(plan, driver, error);
}

static bool needs_own_dataset(const sbk_plan *plan)
{
    const sbk_job *job = &plan->job;
    return plan->options.own_keys && job->name && plan->can.addressing == SBK_KEYS &&
           !job->dataset && !job->keys && job->access == SBK_SEQUENTIAL &&
           !(plan->groups[SBK_WRITERS].effects & SBK_EFFECTS_ON_ITEMS);
}

/* Some defaults depend on what the driver has answered, and it must then be asked again. */
static int take_late_defaults(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const bool counts_workers = plan->can.default_workers > 1 && !plan->job.cleanup_only &&
                                plan->options.writers + plan->options.readers == 0;
    sbk_pairs defaults = {0};
    if (counts_workers && plan->job.writers > 0)
        sbk_counts_add(&defaults, "writers", plan->can.default_workers);
    if (counts_workers && plan->job.readers > 0)
        sbk_counts_add(&defaults, "readers", plan->can.default_workers);
    if (needs_own_dataset(plan)) {
        char *name = sbk_format("job.%s", plan->job.name);
        sbk_pairs_add(&defaults, "dataset", name);
        free(name);
    }
    if (defaults.count == 0)
        return 0;
    run->configured = false;
    int result = run->driver.hooks.close ? run->driver.hooks.close(run->store, error) : 0;
    if (result == 0)
        result = sbk_command_reconfigure(run, &defaults, error);
    sbk_pairs_free(&defaults);
    return result;
}

static int configure(sbk_run *run, const sbk_pairs *more, sbk_error *error)
{
    const sbk_run_options *options = &run->plan.options;
    if (take_options(run, more, error) != 0 || export_options(run, error) != 0)
        return -1;
    sbk_options_secrets(sbk_run_option_table, &run->given, &run->secrets);
    sbk_options_secrets(run->driver.hooks.options, &run->given, &run->secrets);
    sbk_pairs_add_all(&run->settings, &run->given);
    run->sizes_given =
        sbk_pairs_get(&run->given, "size") || sbk_pairs_get(&run->given, "size-distribution");
    if (sbk_options_apply(sbk_run_option_table, &run->settings, &run->plan.options, error) != 0)
        return -1;
    sbk_journal_configure(&run->secrets, options->job, (size_t)options->slowest);
    if ((options->cpus && sbk_cpus_parse(options->cpus, &run->cpus, &run->cpu_count, error) != 0) ||
        sbk_timer_start(options->clock, error) != 0)
        return -1;
    sbk_payload_start();
    return make_plan(run, error) == 0 ? take_late_defaults(run, error) : -1;
}

int sbk_command_reconfigure(sbk_run *run, const sbk_pairs *defaults, sbk_error *error)
{
    sbk_options_release(run->driver.hooks.options, run->store);
    free(run->store);
    sbk_plan_free(&run->plan);
    sbk_pairs_add_all(&run->settings, defaults);
    return make_plan(run, error);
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
