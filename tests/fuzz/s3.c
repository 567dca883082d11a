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

typedef struct catalog {
    sbk_listing listing; /* first, so that it leads back to the rest */
    sbk_pairs names;     /* and their versions */
    uint64_t size;       /* of the last object, which stands for all */
} catalog;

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

static bool given(const char *option)
{
    return strcmp(option, "size") == 0;
}

static const sbk_host host = {sizeof host,
                              now,
                              fail,
                              fill,
                              receive,
                              .is_ours = sbk_payload_is_ours,
                              .count = count,
                              .fact = note,
                              .finding = note,
                              .progress = progress,
                              .stopping = replay_exhausted,
                              .cancelled = replay_exhausted,
                              .cleaned = cleaned,
                              .given = given};

static void add_scenario(char *line)
{
    const sbk_option_group groups[] = {{"", sbk_run_option_table}, {"", driver->options}, {0}};
    fuzz_words words = fuzz_split(line, " \n");
    struct scenario *each = &scenarios[scenario_count++];
    const sbk_pairs *options = &each->command.options;
    sbk_error error;
    each->plan.job = (sbk_job){sizeof(sbk_job), &host, "minio"};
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
    sbk_label label = {0};
    driver->identify(worker, request);
    driver->submit(worker, request);
    const uint32_t reaped = driver->reap(worker, done, SBK_SECOND);
    assert(reaped == 1 && done[0] == request);
    driver->describe(worker, request, &label);
}

static bool add(sbk_listing *listing, const sbk_item *item)
{
    if (item->name)
        sbk_pairs_add(&((catalog *)listing)->names, item->name, item->version ? item->version : "");
    ((catalog *)listing)->size = item->size;
    return true;
}

static bool wants(const sbk_listing *listing, const sbk_item *item)
{
    return listing && item;
}

static int survey(void *store, const sbk_plan *plan, catalog *found, sbk_error *error)
{
    if (plan->job.dataset) {
        char *text = sbk_alloc(SBK_DESCRIPTION_BYTES + 1, 1);
        const int result = driver->load_description(store, text, error);
        free(text);
        if (result < 0)
            return -1;
    }
    sbk_target target = {sizeof target};
    if (driver->prepare(store, error) != 0 || driver->open(store, &target, error) != 0)
        return -1;
    const sbk_group_plan *group = &plan->groups[plan->job.writers ? SBK_WRITERS : SBK_READERS];
    const sbk_effect effect = driver->operations[group->ops[0]].effect;
    const bool lists = plan->job.dataset ? effect == SBK_REMOVES : sbk_needs_item(effect);
    return lists ? driver->list(store, &found->listing, error) : 0;
}

/* One worker with one operation in flight, so that the replies come in the order recorded. */
static void load(void *store, const sbk_plan *plan, const catalog *found)
{
    const bool writes = plan->job.writers > 0;
    const sbk_group_plan *group = &plan->groups[writes ? SBK_WRITERS : SBK_READERS];
    const sbk_pairs *names = &found->names;
    sbk_worker_info info = {sizeof info, writes, !writes};
    sbk_error error;
    void *worker;
    if (driver->open_worker(store, &info, &worker, &error) != 0)
        return;
    for (size_t i = 0; i < plan->records && (names->count == 0 || i < names->count); i++) {
        const sbk_pair *object = names->count ? &names->items[i] : NULL;
        issue(worker, &(sbk_request){.op = group->ops[0],
                                     .index = i,
                                     .name = object ? object->name : NULL,
                                     .version = object && *object->value ? object->value : NULL,
                                     .stored_size = found->size,
                                     .size = plan->job.size,
                                     .bytes = plan->job.size,
                                     .records = 1});
    }
    driver->close_worker(worker, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct scenario *scenario = &scenarios[data[0] % scenario_count];
    sbk_plan plan = scenario->plan;
    plan.can = (sbk_capabilities){sizeof plan.can, .depth = plan.job.depth};
    catalog found = {{sizeof(sbk_listing), add, wants}};
    sbk_error error;
    void *store = sbk_alloc(1, driver->store_size);
    if (sbk_options_apply(driver->options, &scenario->command.options, store, &error) != 0 ||
        driver->configure(store, &plan.job, &plan.can, &error) != 0)
        fuzz_give_up(&error);
    replay_start((const char *)data + 1, size - 1);
    if (survey(store, &plan, &found, &error) >= 0)
        load(store, &plan, &found);
    sbk_pairs_free(&found.names);
    if (plan.job.cleanup)
        driver->cleanup(store, &error);
    driver->close(store, &error);
    sbk_options_release(driver->options, store);
    free(store);
    return 0;
}
