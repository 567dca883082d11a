#include "runs.h"

#include "base/memory.h"
#include "base/units.h"
#include "cli/run.h"
#include "values.h"

/* Every run gets a copy of the shared options. */
#define MOST_OPTION_BYTES (64 * SBK_MIB)

/* What is gathered from all the runs. */
typedef struct planner {
    const run_source *source;
    run_list *runs;
    size_t option_bytes;
} planner;

static const char *key_name(const entry *item)
{
    return node_text(item->key) + strspn(node_text(item->key), "-");
}

static const entry *find_class(const entries *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (strcmp(key_name(&map->items[i]), "class") == 0)
            return &map->items[i];
    return NULL;
}

static int open_launcher(const run_source *source, size_t index, sbk_launcher *launcher,
                         sbk_error *error)
{
    const char *typed = sbk_command_peek(source->argc, source->argv, "class");
    const entry *item = find_class(&source->layout->runs[index]);
    if (!item)
        item = find_class(&source->layout->shared);
    if (typed || !item)
        return sbk_launcher_open(launcher, typed, source->own, error);
    sbk_pairs named = {0};
    int result = values_add(source->file, sbk_option_find(sbk_run_option_table, "class"),
                            item->value, &named, error);
    if (result == 0)
        result = sbk_launcher_open(launcher, sbk_pairs_get(&named, "class"), source->own, error);
    sbk_pairs_free(&named);
    return result == 0 ? 0 : document_locate(source->file, item->key, error);
}

int runs_open(const run_source *source, size_t index, sbk_launcher *launcher, sbk_command *command,
              sbk_error *error)
{
    if (open_launcher(source, index, launcher, error) != 0)
        return -1;
    return sbk_launcher_parse(launcher, command, source->argc, source->argv, error);
}

/* The first of `count` entries that sets the option, under any of its names. */
static const entry *find_option(const entries *map, size_t count, const sbk_option *option)
{
    const sbk_option table[] = {*option, {0}};
    for (size_t i = 0; i < count; i++)
        if (sbk_option_find(table, key_name(&map->items[i])))
            return &map->items[i];
    return NULL;
}

static const sbk_option *look_up(const sbk_launcher *launcher, const entries *map, size_t index,
                                 sbk_error *error)
{
    const entry *item = &map->items[index];
    const sbk_option_group *groups = &launcher->groups[SBK_GROUP_OWN + 1];
    const sbk_option *option = sbk_option_find_in(groups, key_name(item));
    const entry *earlier = option ? find_option(map, index, option) : NULL;
    if (option && (!earlier || earlier->mapping != item->mapping))
        return option;
    if (earlier)
        sbk_fail(error, "the key %s is repeated from line %zu", option->name,
                 earlier->key->start_mark.line + 1);
    else if (node_is_blank(item->value)) /* perhaps the rest of a secret that held a comma */
        sbk_fail(error, "an unknown key without a value; expected 'name: value'");
    else
        sbk_launcher_unknown(launcher, key_name(item), error);
    return NULL;
}

/* A value that another replaces is not read, so its variables may be unset. */
static int add_entries(const document *file, const sbk_launcher *launcher, const entries *map,
                       const entries *later, const sbk_pairs *typed, sbk_pairs *into,
                       sbk_error *error)
{
    for (size_t i = 0; i < map->count; i++) {
        const sbk_option *option = look_up(launcher, map, i, error);
        if (option && (sbk_pairs_get(typed, option->name) || find_option(map, i, option) ||
                       find_option(later, later->count, option)))
            continue;
        if (!option || values_add(file, option, map->items[i].value, into, error) != 0)
            return document_locate(file, map->items[i].key, error);
    }
    return 0;
}

static int gather_options(const run_source *source, size_t index, const sbk_launcher *launcher,
                          const sbk_pairs *typed, sbk_pairs *into, sbk_error *error)
{
    const entries *shared = &source->layout->shared, *own = &source->layout->runs[index];
    if (add_entries(source->file, launcher, shared, own, typed, into, error) != 0 ||
        add_entries(source->file, launcher, own, &(entries){0}, typed, into, error) != 0)
        return -1;
    for (size_t i = 0; i < typed->count; i++)
        if (!sbk_option_find(source->own->table, typed->items[i].name))
            sbk_pairs_add(into, typed->items[i].name, typed->items[i].value);
    if (source->layout->for_gem && !sbk_pairs_get(into, "nodes"))
        sbk_pairs_add(into, "nodes", "localhost");
    return 0;
}

static int plan_run(planner *work, size_t index, const sbk_launcher *launcher, sbk_error *error)
{
    run_list *runs = work->runs;
    const sbk_pairs *options = &runs->options[index];
    sbk_stages *plan = &runs->plans[index];
    for (size_t i = 0; i < options->count; i++)
        work->option_bytes += strlen(options->items[i].value);
    if (work->option_bytes > MOST_OPTION_BYTES)
        return sbk_fail(error, "the options of all the runs take more than 64 MiB");
    if (sbk_launcher_plan(launcher, options, plan, error) != 0)
        return runs->count > 1 ? sbk_fail(error, "run %zu: %s", index + 1, error->text) : -1;
    runs->shown[index] = sbk_options_show("", options, launcher->groups);
    runs->as_launcher |= plan->report.count > 0 || plan->aggregate.count > 0 || plan->save;
    sbk_pairs_add(&plan->used, "f", work->source->file->path);
    return 0;
}

int runs_plan(run_list *runs, const run_source *source, sbk_error *error)
{
    const size_t count = source->layout->run_count;
    *runs = (run_list){count, sbk_alloc(count, sizeof *runs->options),
                       sbk_alloc(count, sizeof *runs->plans), sbk_alloc(count, sizeof(char *))};
    planner work = {source, runs};
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        sbk_launcher launcher = {0};
        sbk_command typed = {0};
        if (runs_open(source, i, &launcher, &typed, error) != 0 ||
            gather_options(source, i, &launcher, &typed.options, &runs->options[i], error) != 0 ||
            plan_run(&work, i, &launcher, error) != 0)
            result = -1;
        sbk_command_free(&typed);
        sbk_launcher_close(&launcher);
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
