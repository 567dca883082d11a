#include "runs.h"

#include "base/memory.h"
#include "base/units.h"

/* Every run gets a copy of the shared options. */
#define MOST_OPTION_BYTES (64 * SBK_MIB)

/* What is gathered from all the runs. */
typedef struct planner {
    const run_source *source;
    run_list *runs;
    size_t option_bytes;
} planner;

static int plan_run(planner *work, size_t index, const run_reader *reader, sbk_error *error)
{
    run_list *runs = work->runs;
    const size_t at = runs->count++;
    const sbk_pairs *options = &runs->options[at];
    sbk_stages *plan = &runs->plans[at];
    if (reader_gather(reader, &runs->options[at], error) != 0)
        return -1;
    for (size_t i = 0; i < options->count; i++)
        work->option_bytes += strlen(options->items[i].value) * reader->count;
    if (work->option_bytes > MOST_OPTION_BYTES)
        return sbk_fail(error, "the options of all the runs take more than 64 MiB");
    if (sbk_launcher_plan(reader->launchers, options, plan, error) != 0 ||
        sbk_job_try(plan->jobs.items, false, error) != 0) {
        if (reader->run->name)
            return sbk_fail(error, "run %s: %s", reader->run->name, error->text);
        return work->source->layout->run_count > 1
                   ? sbk_fail(error, "run %zu: %s", index + 1, error->text)
                   : -1;
    }
    runs->shown[at] = sbk_jobs_show("", &plan->jobs, options, reader->groups);
    runs->as_launcher |= plan->report.count > 0 || plan->aggregate.count > 0 || plan->save;
    sbk_pairs_add(&plan->used, "f", work->source->file->path);
    return 0;
}

static bool names_run(const sbk_pair *pair, const run_layout *run)
{
    return strcmp(pair->name, "run") == 0 && run->name && strcmp(pair->value, run->name) == 0;
}

static bool is_chosen(const sbk_pairs *typed, const run_layout *run)
{
    for (size_t i = 0; i < typed->count; i++)
        if (names_run(&typed->items[i], run))
            return true;
    return !sbk_pairs_get(typed, "run");
}

static int check_chosen(const sbk_pairs *typed, const layout *found, sbk_error *error)
{
    for (size_t i = 0; i < typed->count; i++) {
        bool is_good = strcmp(typed->items[i].name, "run") != 0;
        for (size_t run = 0; run < found->run_count; run++)
            is_good |= names_run(&typed->items[i], &found->runs[run]);
        if (!is_good)
            return sbk_fail(error, "-run: the file has no run called '%.80s'",
                            typed->items[i].value);
    }
    return 0;
}

int runs_plan(run_list *runs, const run_source *source, const sbk_pairs *typed, sbk_error *error)
{
    const size_t count = source->layout->run_count;
    *runs = (run_list){0, sbk_alloc(count, sizeof *runs->options),
                       sbk_alloc(count, sizeof *runs->plans), sbk_alloc(count, sizeof(char *))};
    planner work = {source, runs};
    int result = check_chosen(typed, source->layout, error);
    for (size_t i = 0; i < count && result == 0; i++) {
        if (!is_chosen(typed, &source->layout->runs[i]))
            continue;
        run_reader reader;
        result =
            reader_open(&reader, source, i, error) == 0 ? plan_run(&work, i, &reader, error) : -1;
        reader_close(&reader);
    }
    return result;
}

void runs_free(run_list *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        sbk_pairs_free(&runs->options[i]);
        sbk_stages_free(&runs->plans[i]);
        free(runs->shown[i]);
    }
    free(runs->options);
    free(runs->plans);
    free((void *)runs->shown);
}
