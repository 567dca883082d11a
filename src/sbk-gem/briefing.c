#include "briefing.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "cli/run.h"
#include "files.h"
#include "merge/counts.h"
#include "pipeline/orders.h"

#define MAX_INPUT_FILE SBK_GIB
#define FILE_PIECE (256 * SBK_KIB)

static uint64_t count_nodes(const gem_plan *plan, size_t job)
{
    uint64_t count = 0;
    for (size_t i = 0; i < plan->nodes.count; i++)
        count += plan->nodes.items[i].job == job;
    return count;
}

/* A controller that is itself one of several partitions divides its own among its nodes. */
static int read_partitions(gem_job *sent, sbk_pairs *options, uint64_t nodes, sbk_error *error)
{
    sent->first_partition = sbk_counts_get(options, "partition-index", 0) * nodes;
    sent->partition_count = sbk_counts_get(options, "partition-count", 1) * nodes;
    sbk_pairs_set(options, "partition-index", NULL);
    sbk_pairs_set(options, "partition-count", NULL);
    if (sent->partition_count > SBK_MAX_NODES)
        return sbk_fail(error, "-partition-count times the nodes is more than %d", SBK_MAX_NODES);
    return 0;
}

static void set_option(void *options, const char *name, const char *value)
{
    sbk_pairs_set(options, name, value);
}

/* Credentials from this machine's environment and files become options. */
static int export_driver_options(sbk_job_plan *job, sbk_error *error)
{
    const sbk_driver *hooks = &job->driver.hooks;
    void *store = sbk_alloc(1, hooks->store_size + 1);
    sbk_pairs typed = {0}; /* the store points into these, while exporting changes the job's */
    sbk_pairs_add_all(&typed, &job->options);
    int result = sbk_options_apply(hooks->options, &typed, store, error);
    if (result == 0 && hooks->export_options)
        result = hooks->export_options(store, set_option, &job->options, error);
    sbk_options_release(hooks->options, store);
    sbk_pairs_free(&typed);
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

static int put_input_files(gem_job *sent, const sbk_pairs *options, const sbk_option *table,
                           sbk_error *error)
{
    for (const sbk_option *option = table; option->name; option++) {
        const char *path = sbk_pairs_get(options, option->name);
        if (option->flags & SBK_OPT_INPUT && path && *path &&
            put_file(&sent->briefing, option->name, path, error) < 0)
            return -1;
    }
    return 0;
}

/* The workload and the nodes, as typed. How to log in is left out: -rsh could hold a password. */
static char *show_command(const gem_plan *plan)
{
    const sbk_pairs *given = &plan->command.options;
    if (sbk_pairs_get(given, SBK_CONTROL_COMMAND))
        return sbk_strdup(sbk_pairs_get(given, SBK_CONTROL_COMMAND));
    if (sbk_jobs_are_named(&plan->jobs))
        return sbk_jobs_show_load(&plan->jobs, given);
    sbk_pairs shown = {0};
    sbk_pairs_add(&shown, "nodes", plan->options.nodes);
    for (size_t i = 0; i < given->count; i++)
        if (strcmp(given->items[i].name, "nodes") != 0)
            sbk_pairs_add(&shown, given->items[i].name, given->items[i].value);
    char *command = sbk_jobs_show_load(&plan->jobs, &shown);
    sbk_pairs_free(&shown);
    return command;
}

/* The job is planned here first, so that no host is reached with options that clash. */
static int brief_job(gem_plan *plan, size_t index, const char *command, sbk_error *error)
{
    sbk_job_plan *job = &plan->jobs.items[index];
    gem_job *sent = &plan->sent[index];
    sbk_pairs *options = &job->options;
    if (sbk_pairs_get(options, "node-name"))
        return sbk_fail(error, "-node-name cannot be given: nodes have the names in -nodes");
    sbk_pairs_set(options, "nodes", NULL);
    sbk_pairs_set(options, SBK_CONTROL_COMMAND, command);
    if (sbk_job_try(job, true, error) < 0 ||
        read_partitions(sent, options, count_nodes(plan, index), error) < 0 ||
        export_driver_options(job, error) < 0 || sbk_orders_check(options, error) < 0)
        return -1;
    sbk_options_secrets(job->driver.hooks.options, options, &plan->secrets);

    sbk_put_message(&sent->briefing, SBK_FRAME_OPTIONS, SBK_WHOLE_STREAM,
                    &(sbk_options_frame){*options});
    if (put_input_files(sent, options, sbk_run_option_table, error) < 0 ||
        put_input_files(sent, options, job->driver.hooks.options, error) < 0)
        return -1;
    /* Its answer shows that the files are through. No clock probe can have this token. */
    sbk_put_message(&sent->briefing, SBK_FRAME_PING, SBK_WHOLE_STREAM,
                    &(sbk_ping_frame){.token = UINT64_MAX});
    return 0;
}

int gem_briefing_make(gem_plan *plan, sbk_error *error)
{
    plan->run_id = sbk_counts_get(&plan->command.options, "run-id", 0);
    if (plan->run_id == 0)
        plan->run_id = sbk_random_id();
    char *command = show_command(plan);
    int result = 0;
    for (size_t i = 0; i < plan->jobs.count && result == 0; i++)
        if (brief_job(plan, i, command, error) < 0)
            result = sbk_job_blame(&plan->jobs.items[i], error);
    free(command);
    return result;
}

void gem_briefing_address(const gem_plan *plan, const gem_address *node, sbk_buffer *into)
{
    const gem_job *sent = &plan->sent[node->job];
    sbk_options_frame frame = {0};
    sbk_pairs_add(&frame.options, "node-name", node->name);
    sbk_counts_add(&frame.options, "partition-index", sent->first_partition + node->place);
    sbk_counts_add(&frame.options, "partition-count", sent->partition_count);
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
