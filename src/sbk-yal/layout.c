#include "layout.h"

#include "base/memory.h"
#include "merge/roster.h"

typedef struct sections {
    const yaml_node_t *args, *gem_args, *runs, *jobs;
} sections;

static int refuse(const document *file, const yaml_node_t *node, const char *text, sbk_error *error)
{
    sbk_fail(error, "%s", text);
    return document_locate(file, node, error);
}

static int note_section(const document *file, const entry *top, sections *found, sbk_error *error)
{
    const char *name = node_text(top->key);
    if (strcmp(name, "sbkArgs") == 0) {
        found->args = top->value;
    } else if (strcmp(name, "sbkGemArgs") == 0) {
        found->gem_args = top->value;
    } else if (strcmp(name, "runs") == 0) {
        found->runs = top->value;
    } else if (strcmp(name, "jobs") == 0) {
        found->jobs = top->value;
    } else if (strncmp(name, "x-", 2) != 0) {
        sbk_fail(error,
                 "unknown key %.*s; the file holds sbkArgs or sbkGemArgs, with the options "
                 "indented below it, and runs or jobs",
                 (int)SBK_MIN(strcspn(name, ":= "), 64), name);
        return document_locate(file, top->key, error);
    }
    return 0;
}

static int find_sections(const document *file, sections *found, sbk_error *error)
{
    const yaml_node_t *root = document_root(file);
    entries top = {0};
    int result = root ? document_entries(file, root, &top, error) : 0;
    for (size_t i = 0; i < top.count && result == 0; i++)
        result = note_section(file, &top.items[i], found, error);
    free(top.items);
    if (result == 0 && !found->args && !found->gem_args && !found->runs && !found->jobs)
        return sbk_fail(error, "%s has no sbkArgs, sbkGemArgs or runs, and no jobs", file->path);
    return result;
}

/* Takes every entry with this key out of a map, and returns the one that counts, or a zeroed one.
 */
static entry take_entry(entries *map, const char *key)
{
    entry taken = {0};
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (strcmp(node_text(map->items[i].key), key) != 0)
            map->items[kept++] = map->items[i];
        else if (!taken.key)
            taken = map->items[i];
    }
    map->count = kept;
    return taken;
}

/* runs: and jobs: may also stand among the shared options. */
static int take_inner(const document *file, entries *shared, const char *key,
                      const yaml_node_t **section, sbk_error *error)
{
    const entry inner = take_entry(shared, key);
    if (inner.key && *section) {
        sbk_fail(error, "the key %s is repeated at the top level", key);
        return document_locate(file, inner.key, error);
    }
    *section = inner.key ? inner.value : *section;
    return 0;
}

static int read_job(job_layout *job, const document *file, const entry *item, sbk_error *error)
{
    job->name = node_text(item->key);
    if (node_is_blank(item->value))
        return refuse(file, item->key, "an empty job; {} gives it the shared options alone", error);
    return document_entries(file, item->value, &job->options, error);
}

static int read_jobs(run_layout *run, const document *file, const yaml_node_t *jobs,
                     sbk_error *error)
{
    if (jobs->type != YAML_MAPPING_NODE)
        return refuse(file, jobs, "jobs must be a map from each job's name to its options", error);
    entries named = {0};
    int result = document_entries(file, jobs, &named, error);
    if (result == 0 && named.count > SBK_MAX_JOBS) {
        sbk_fail(error, "a run can have at most %d jobs", SBK_MAX_JOBS);
        result = document_locate(file, jobs, error);
    }
    run->jobs = sbk_alloc(named.count, sizeof *run->jobs);
    while (result == 0 && named.count > 0) {
        const entry item = named.items[0];
        take_entry(&named, node_text(item.key)); /* with any that a merge key brought in */
        result = read_job(&run->jobs[run->job_count++], file, &item, error);
    }
    free(named.items);
    return result;
}

static int read_name(layout *found, size_t index, const document *file, sbk_error *error)
{
    const entry item = take_entry(&found->runs[index].options, "name");
    if (!item.key)
        return 0;
    if (item.value->type != YAML_SCALAR_NODE || !*node_text(item.value))
        return refuse(file, item.key, "the name of a run must be one word or phrase", error);
    found->runs[index].name = node_text(item.value);
    for (size_t i = 0; i < index; i++)
        if (found->runs[i].name && strcmp(found->runs[i].name, node_text(item.value)) == 0)
            return refuse(file, item.key, "an earlier run has the same name", error);
    return 0;
}

static int read_runs(layout *found, const document *file, const yaml_node_t *runs, sbk_error *error)
{
    if (runs && (runs->type != YAML_SEQUENCE_NODE ||
                 runs->data.sequence.items.top == runs->data.sequence.items.start))
        return refuse(file, runs, "runs must be a list, each run beginning with '- '", error);
    found->run_count =
        runs ? (size_t)(runs->data.sequence.items.top - runs->data.sequence.items.start) : 1;
    found->runs = sbk_alloc(found->run_count, sizeof *found->runs);
    for (size_t i = 0; runs && i < found->run_count; i++) {
        const yaml_node_t *run = document_node(file, runs->data.sequence.items.start[i]);
        if (node_is_blank(run))
            return refuse(file, run, "an empty run; {} runs the shared options alone", error);
        if (document_entries(file, run, &found->runs[i].options, error) != 0 ||
            read_name(found, i, file, error) != 0)
            return -1;
    }
    return 0;
}

int layout_read(layout *found, const document *file, bool for_gem, sbk_error *error)
{
    *found = (layout){0};
    sections top = {0};
    if (find_sections(file, &top, error) != 0)
        return -1;
    found->for_gem = for_gem || (top.gem_args && !top.args);
    const yaml_node_t *shared = found->for_gem && top.gem_args ? top.gem_args : top.args;
    if (shared && (document_entries(file, shared, &found->shared, error) != 0 ||
                   take_inner(file, &found->shared, "runs", &top.runs, error) != 0 ||
                   take_inner(file, &found->shared, "jobs", &top.jobs, error) != 0))
        return -1;
    if (read_runs(found, file, top.runs, error) != 0)
        return -1;
    for (run_layout *run = found->runs; run < found->runs + found->run_count; run++) {
        const entry own = take_entry(&run->options, "jobs");
        if ((own.key || top.jobs) &&
            read_jobs(run, file, own.key ? own.value : top.jobs, error) != 0)
            return -1;
    }
    return 0;
}

void layout_free(layout *found)
{
    for (size_t i = 0; i < found->run_count; i++) {
        run_layout *run = &found->runs[i];
        for (size_t job = 0; job < run->job_count; job++)
            free(run->jobs[job].options.items);
        free(run->jobs);
        free(run->options.items);
    }
    free(found->runs);
    free(found->shared.items);
}
