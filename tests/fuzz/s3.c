/*
 * A server's replies, through a whole run of the S3 driver. The first byte picks the run's options
 * from the lines of the file "commands".
 */
#include "base/clock.h"
#include "fuzz.h"
#include "options/options.h"
#include "replay.h"
#include "workload/payload.h"
#include "workload/plan.h"

#define MOST_COMMANDS 64

static struct scenario {
    sbk_command command;
    sbk_plan plan;
} scenarios[MOST_COMMANDS];
static size_t scenario_count;
static const sbk_driver *driver;

static uint64_t now(void)
{
    static uint64_t time_ns;
    return time_ns += SBK_MILLISECOND;
}

SBK_PRINTF(3, 4) static void fail(sbk_request *request, const char *cause, const char *format, ...)
{
    assert(strlen(cause) > 0 && format);
    request->status = SBK_FAILED;
}

static void fill(const sbk_request *request, uint64_t position, void *into, size_t size)
{
    assert(position + size <= request->size);
    memset(into, 0, size);
}

static void receive(sbk_request *request, const void *data, size_t size, bool last)
{
    (void)request, (void)last;
    if (size > 0)
        free(fuzz_copy(data, size));
}

static void discard(sbk_request *request)
{
    (void)request;
}

static void count(const char *name, uint64_t amount)
{
    (void)name, (void)amount;
}

SBK_PRINTF(2, 3) static void note(const char *name, const char *format, ...)
{
    (void)name;
    va_list arguments;
    va_start(arguments, format);
    free(sbk_vformat(format, arguments));
    va_end(arguments);
}

static void progress(const char *step, uint64_t done, uint64_t total)
{
    (void)step, (void)done, (void)total;
}

static void cleaned(const char *things, uint64_t removed, uint64_t left)
{
    (void)things, (void)removed, (void)left;
}

static const sbk_host host = {now,
                              fail,
                              fill,
                              receive,
                              discard,
                              .is_ours = sbk_payload_is_ours,
                              .count = count,
                              .fact = note,
                              .finding = note,
                              .progress = progress,
                              .stopping = replay_exhausted,
                              .cancelled = replay_exhausted,
                              .cleaned = cleaned};

static void add_scenario(char *line)
{
    const sbk_option_group groups[] = {{"", sbk_run_option_table}, {"", driver->options}, {0}};
    fuzz_words words = fuzz_split(line, " \n");
    struct scenario *each = &scenarios[scenario_count++];
    const sbk_pairs *options = &each->command.options;
    sbk_error error;
    each->plan.job = (sbk_job){&host, "minio"};
    if (sbk_command_parse(&each->command, words.argc, words.argv, groups, &error) != 0 ||
        sbk_options_apply(sbk_run_option_table, options, &each->plan.options, &error) != 0 ||
        sbk_plan_make(&each->plan, driver, options, &error) != 0)
        fuzz_give_up(&error);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    sbk_payload_start();
    driver = sbk_driver_entry();
    FILE *file = fopen("commands", "r");
    assert(file);
    for (char line[1024]; scenario_count < MOST_COMMANDS && fgets(line, sizeof line, file);)
        add_scenario(line);
    fclose(file);
    return 0;
}

static void issue(void *worker, sbk_request *request)
{
    sbk_request *done[1];
    sbk_description description = {0};
    driver->identify(worker, request);
    driver->submit(worker, request);
    const uint32_t reaped = driver->reap(worker, done, SBK_SECOND);
    assert(reaped == 1 && done[0] == request);
    driver->describe(worker, request, &description);
}

/* One worker with one operation in flight, so that the replies come in the order recorded. */
static void load(void *store, const sbk_plan *plan, const sbk_target *target)
{
    const bool writes = plan->job.writers > 0;
    const sbk_group_plan *group = &plan->groups[writes ? SBK_WRITERS : SBK_READERS];
    sbk_error error;
    void *worker;
    if (driver->open_worker(store, &(sbk_worker_info){writes, !writes}, &worker, &error) != 0)
        return;
    for (uint64_t i = 0; i < plan->records && (!target->listed || i < target->listed_keys); i++)
        issue(worker, &(sbk_request){.op = group->ops[0],
                                     .index = i,
                                     .size = plan->job.size,
                                     .sequence = i,
                                     .bytes = plan->job.size,
                                     .records = 1});
    driver->close_worker(worker, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct scenario *scenario = &scenarios[data[0] % scenario_count];
    sbk_plan plan = scenario->plan;
    sbk_target target = {0};
    sbk_error error;
    void *store = sbk_alloc(1, driver->store_size);
    if (sbk_options_apply(driver->options, &scenario->command.options, store, &error) != 0 ||
        driver->configure(store, &plan.job, &error) != 0)
        fuzz_give_up(&error);
    replay_start((const char *)data + 1, size - 1);
    if (driver->prepare(store, &error) == 0 && driver->open(store, &target, &error) == 0)
        load(store, &plan, &target);
    if (plan.job.cleanup)
        driver->cleanup(store, &error);
    driver->close(store, &error);
    sbk_options_release(driver->options, store);
    free(store);
    return 0;
}
