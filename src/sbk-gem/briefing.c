#include "briefing.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "cli/run.h"
#include "files.h"
#include "merge/counts.h"
#include "pipeline/orders.h"
#include "workload/plan.h"

#define MAX_INPUT_FILE SBK_GIB
#define FILE_PIECE (256 * SBK_KIB)

static bool is_forwarded(const gem_job *job, const char *name)
{
    static const char *const per_node[] = {"control-fd", "partition-index", "partition-count"};
    for (size_t i = 0; i < SBK_COUNT_OF(per_node); i++)
        if (strcmp(name, per_node[i]) == 0)
            return false;
    return sbk_option_find(sbk_run_option_table, name) ||
           sbk_option_find(job->driver.hooks.options, name);
}

/* Makes the plan that each node will, so that no host is reached with options that clash. */
static int try_plan(const gem_job *job, const sbk_run_options *run, sbk_error *error)
{
    static sbk_plan plan; /* has no destructor */
    plan.options = *run;
    return sbk_plan_make(&plan, &job->driver.hooks, &job->forwarded, error);
}

/* A controller that is itself one of several partitions divides its own among its nodes. */
static int read_run_options(gem_job *job, sbk_error *error)
{
    sbk_run_options run = {0};
    if (sbk_options_apply(sbk_run_option_table, &job->command.options, &run, error) < 0)
        return -1;
    sbk_options_release(sbk_run_option_table, &run);
    if (run.node_name)
        return sbk_fail(error, "-node-name cannot be given: nodes have the names in -nodes");
    if (try_plan(job, &run, error) < 0)
        return -1;
    job->first_partition = run.partition_index * job->nodes.count;
    job->partition_count = run.partition_count * job->nodes.count;
    if (job->partition_count > SBK_MAX_NODES)
        return sbk_fail(error, "-partition-count times the nodes is more than %d", SBK_MAX_NODES);
    job->run_id = run.run_id ? run.run_id : sbk_random_id();
    return 0;
}

static void set_option(void *options, const char *name, const char *value)
{
    sbk_pairs_set(options, name, value);
}

/* Credentials from this machine's environment and files become options. */
static int export_driver_options(gem_job *job, sbk_error *error)
{
    const sbk_driver *hooks = &job->driver.hooks;
    void *store = sbk_alloc(1, hooks->store_size + 1);
    int result = sbk_options_apply(hooks->options, &job->command.options, store, error);
    if (result == 0 && hooks->export_options)
        result = hooks->export_options(store, set_option, &job->forwarded, error);
    sbk_options_release(hooks->options, store);
    free(store);
    return result;
}

static int put_file(sbk_buffer *briefing, const char *option, const char *path, sbk_error *error)
{
    sbk_buffer contents = {0};
    const int result = gem_read_file(path, MAX_INPUT_FILE, &contents, error);
    const uint8_t *at = (const uint8_t *)sbk_buffer_text(&contents), *end = at + contents.size;
    for (bool more = result == 0; more; more = at < end) {
        const size_t size = SBK_MIN((size_t)(end - at), (size_t)FILE_PIECE);
        sbk_put_message(briefing, SBK_FRAME_FILE, SBK_WHOLE_STREAM,
                        &(sbk_file_frame){option, {at, at + size}});
        at += size;
    }
    sbk_buffer_free(&contents);
    return result < 0 ? sbk_fail(error, "-%s: %s", option, error->text) : 0;
}

static int put_input_files(gem_job *job, const sbk_option *table, sbk_error *error)
{
    for (const sbk_option *option = table; option->name; option++) {
        const char *path = sbk_pairs_get(&job->forwarded, option->name);
        if (option->flags & SBK_OPT_INPUT && path && *path &&
            put_file(&job->briefing, option->name, path, error) < 0)
            return -1;
    }
    return 0;
}

/* The workload and the nodes, as typed. How to log in is left out: -rsh could hold a password. */
static char *show_command(const gem_job *job)
{
    const sbk_option_group groups[] = {{NULL, sbk_gem_option_table},
                                       {NULL, sbk_run_option_table},
                                       {NULL, job->driver.hooks.options},
                                       {0}};
    const sbk_pairs *given = &job->command.options;
    sbk_pairs shown = {0};
    sbk_pairs_add(&shown, "nodes", job->options.nodes);
    for (size_t i = 0; i < given->count; i++)
        if (!sbk_option_find(sbk_gem_option_table, given->items[i].name))
            sbk_pairs_add(&shown, given->items[i].name, given->items[i].value);
    sbk_pairs_set(&shown, "control-fd", NULL);
    char *command = sbk_options_show("sbk", &shown, groups);
    sbk_pairs_free(&shown);
    return command;
}

int gem_briefing_make(gem_job *job, sbk_error *error)
{
    const sbk_pairs *given = &job->command.options;
    for (size_t i = 0; i < given->count; i++)
        if (is_forwarded(job, given->items[i].name))
            sbk_pairs_add(&job->forwarded, given->items[i].name, given->items[i].value);
    char *command = show_command(job);
    sbk_pairs_add(&job->forwarded, SBK_CONTROL_COMMAND, command);
    free(command);
    if (read_run_options(job, error) < 0 || export_driver_options(job, error) < 0 ||
        sbk_orders_check(&job->forwarded, error) < 0)
        return -1;
    sbk_options_secrets(job->driver.hooks.options, &job->forwarded, &job->secrets);

    sbk_put_message(&job->briefing, SBK_FRAME_OPTIONS, SBK_WHOLE_STREAM,
                    &(sbk_options_frame){job->forwarded});
    if (put_input_files(job, sbk_run_option_table, error) < 0 ||
        put_input_files(job, job->driver.hooks.options, error) < 0)
        return -1;
    /* Its answer shows that the files are through. No clock probe can have this token. */
    sbk_put_message(&job->briefing, SBK_FRAME_PING, SBK_WHOLE_STREAM,
                    &(sbk_ping_frame){.token = UINT64_MAX});
    return 0;
}

void gem_briefing_address(const gem_job *job, size_t node, sbk_buffer *into)
{
    sbk_options_frame frame = {0};
    sbk_pairs_add(&frame.options, "node-name", job->nodes.items[node].name);
    sbk_counts_add(&frame.options, "partition-index", job->first_partition + node);
    sbk_counts_add(&frame.options, "partition-count", job->partition_count);
    sbk_put_preamble(into);
    sbk_put_message(into, SBK_FRAME_OPTIONS, SBK_WHOLE_STREAM, &frame);
    sbk_pairs_free(&frame.options);
}

bool gem_briefing_answered(const sbk_buffer *output)
{
    if (output->size == 0)
        return false;
    sbk_deframer deframer = {0};
    sbk_deframer_feed(&deframer, output->data, output->size);
    sbk_frame frame;
    sbk_error damage;
    int found;
    do
        found = sbk_deframer_next(&deframer, &frame, &damage);
    while (found > 0 && frame.type != SBK_FRAME_PONG && frame.type != SBK_FRAME_END);
    sbk_deframer_free(&deframer);
    return found != 0;
}
