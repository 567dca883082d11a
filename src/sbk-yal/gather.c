#include "gather.h"

#include "base/memory.h"
#include "cli/run.h"
#include "values.h"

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

/* A class that is typed after a -job is that job's alone. */
static const char *typed_class(const run_source *source)
{
    int count = 1;
    while (count < source->argc && !sbk_word_begins_job(source->argv[count]))
        count++;
    return sbk_command_peek(count, source->argv, "class");
}

static int open_launcher(const run_reader *reader, size_t index, sbk_error *error)
{
    const run_source *source = reader->source;
    const run_layout *run = reader->run;
    sbk_launcher *launcher = &reader->launchers[index];
    const char *typed = typed_class(source);
    const entry *item = run->job_count > 0 ? find_class(&run->jobs[index].options) : NULL;
    if (!item)
        item = find_class(&run->options);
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

int reader_open(run_reader *reader, const run_source *source, size_t index, sbk_error *error)
{
    const run_layout *run = &source->layout->runs[index];
    const size_t count = SBK_MAX(run->job_count, 1);
    *reader = (run_reader){source, run, sbk_alloc(count, sizeof(sbk_launcher)), count,
                           sbk_alloc(SBK_GROUP_COUNT + count, sizeof(sbk_option_group))};
    for (size_t i = 0; i < count; i++)
        if (open_launcher(reader, i, error) != 0)
            return -1;
    memcpy(reader->groups, reader->launchers->groups, SBK_GROUP_COUNT * sizeof *reader->groups);
    for (size_t i = 1; i < count; i++)
        reader->groups[SBK_GROUP_COUNT + i - 1] = reader->launchers[i].groups[SBK_GROUP_DRIVER];
    if (count == 1)
        return sbk_launcher_parse(reader->launchers, &reader->typed, source->argc, source->argv,
                                  error);
    if (sbk_command_parse(&reader->typed, source->argc, source->argv, reader->groups, error) != 0)
        return -1;
    return sbk_command_refuse_operands(&reader->typed, error);
}

void reader_close(run_reader *reader)
{
    for (size_t i = 0; i < reader->count; i++)
        sbk_launcher_close(&reader->launchers[i]);
    free(reader->launchers);
    free(reader->groups);
    sbk_command_free(&reader->typed);
    *reader = (run_reader){0};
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

/* A map of the file, and what it is read with. */
typedef struct layer {
    const entries *map;
    const sbk_launcher *launcher;
    const sbk_option_group *groups;
    const entries *later;   /* whose entries replace its own, or NULL */
    const sbk_pairs *typed; /* these do too */
} layer;

static const sbk_option *look_up(const layer *from, size_t index, sbk_error *error)
{
    const entries *map = from->map;
    const entry *item = &map->items[index];
    const sbk_option_group *groups = &from->groups[SBK_GROUP_OWN + 1];
    const sbk_option *option = sbk_option_find_in(groups, key_name(item));
    const entry *earlier = option ? find_option(map, index, option) : NULL;
    if (option && strcmp(option->name, "job") == 0) {
        sbk_fail(error, "jobs are written as a map, as in jobs: {NAME: {readers: 4}}");
        return NULL;
    }
    if (option && (!earlier || earlier->mapping != item->mapping))
        return option;
    if (earlier)
        sbk_fail(error, "the key %s is repeated from line %zu", option->name,
                 earlier->key->start_mark.line + 1);
    else if (node_is_blank(item->value)) /* perhaps the rest of a secret that held a comma */
        sbk_fail(error, "an unknown key without a value; expected 'name: value'");
    else
        sbk_launcher_unknown(from->launcher, key_name(item), error);
    return NULL;
}

/* A value that another replaces is not read, so its variables may be unset. */
static int add_layer(const document *file, const layer *from, sbk_pairs *into, sbk_error *error)
{
    const entries *map = from->map, *later = from->later;
    for (size_t i = 0; i < map->count; i++) {
        const sbk_option *option = look_up(from, i, error);
        if (option && (sbk_pairs_get(from->typed, option->name) || find_option(map, i, option) ||
                       (later && find_option(later, later->count, option))))
            continue;
        if (!option || values_add(file, option, map->items[i].value, into, error) != 0)
            return document_locate(file, map->items[i].key, error);
    }
    return 0;
}

/* Appends what was typed for a job, or with NULL what was typed before the first -job. */
static void add_typed(const run_reader *reader, const char *job, sbk_pairs *into)
{
    const sbk_pairs *typed = &reader->typed.options;
    bool is_meant = job == NULL;
    for (const sbk_pair *pair = typed->items; pair && pair < typed->items + typed->count; pair++) {
        if (strcmp(pair->name, "job") == 0)
            is_meant = job && strcmp(pair->value, job) == 0;
        else if (is_meant && !sbk_option_find(reader->source->own->table, pair->name))
            sbk_pairs_add(into, pair->name, pair->value);
    }
}

/* Whether a job's map has the option, if only to withdraw it with null. */
static bool mentions(const job_layout *job, const sbk_option *option)
{
    return find_option(&job->options, job->options.count, option) != NULL;
}

/* A shared option that some job withdraws moves into the jobs that keep it. */
static void withdraw(const run_reader *reader, const sbk_pairs *typed, sbk_pairs *shared,
                     sbk_pairs *moved)
{
    const run_layout *run = reader->run;
    for (const job_layout *job = run->jobs; job && job < run->jobs + run->job_count; job++) {
        for (size_t i = 0; i < job->options.count; i++) {
            const entry *item = &job->options.items[i];
            const sbk_option *option = sbk_option_find_in(reader->groups, key_name(item));
            if (!option || !values_withdraws(option, item->value) ||
                sbk_pairs_get(typed, option->name))
                continue;
            for (size_t at = 0; at < shared->count; at++)
                if (strcmp(shared->items[at].name, option->name) == 0)
                    sbk_pairs_add(moved, option->name, shared->items[at].value);
            sbk_pairs_set(shared, option->name, NULL);
        }
    }
}

static int add_job(const run_reader *reader, size_t index, const sbk_pairs *moved, sbk_pairs *into,
                   sbk_error *error)
{
    const job_layout *job = &reader->run->jobs[index];
    const sbk_launcher *launcher = &reader->launchers[index];
    sbk_pairs typed = {0};
    add_typed(reader, NULL, &typed);
    add_typed(reader, job->name, &typed);
    sbk_pairs_add(into, "job", job->name);
    for (size_t i = 0; i < moved->count; i++) {
        const sbk_option *option = sbk_option_find_in(launcher->groups, moved->items[i].name);
        if (option && !mentions(job, option))
            sbk_pairs_add(into, option->name, moved->items[i].value);
    }
    const layer own = {&job->options, launcher, launcher->groups, NULL, &typed};
    const int result = add_layer(reader->source->file, &own, into, error);
    add_typed(reader, job->name, into);
    sbk_pairs_free(&typed);
    return result;
}

static bool has_job(const run_layout *run, const char *name)
{
    for (size_t i = 0; i < run->job_count; i++)
        if (strcmp(run->jobs[i].name, name) == 0)
            return true;
    return false;
}

/* In a file without jobs, the command line may bring its own. Otherwise it amends the file's. */
static int add_typed_jobs(const run_reader *reader, sbk_pairs *into, sbk_error *error)
{
    const layout *found = reader->source->layout;
    const sbk_pairs *typed = &reader->typed.options;
    for (size_t i = 0; i < typed->count; i++) {
        const char *name = typed->items[i].value;
        if (strcmp(typed->items[i].name, "job") != 0)
            continue;
        bool any_jobs = false, is_known = false;
        for (size_t run = 0; run < found->run_count; run++) {
            any_jobs |= found->runs[run].job_count > 0;
            is_known |= has_job(&found->runs[run], name);
        }
        if (any_jobs && !is_known)
            return sbk_fail(error, "-job: the file has no job called '%.80s'", name);
        if (any_jobs)
            continue;
        sbk_pairs_add(into, "job", name);
        add_typed(reader, name, into);
    }
    return 0;
}

static int add_shared(const run_reader *reader, const sbk_pairs *typed, sbk_pairs *into,
                      sbk_error *error)
{
    const run_source *source = reader->source;
    const run_layout *run = reader->run;
    const layer shared = {&source->layout->shared, reader->launchers, reader->groups, &run->options,
                          typed},
                own = {&run->options, reader->launchers, reader->groups, NULL, typed};
    if (run->name && !sbk_pairs_get(typed, "run-name"))
        sbk_pairs_add(into, "run-name", run->name);
    if (add_layer(source->file, &shared, into, error) != 0 ||
        add_layer(source->file, &own, into, error) != 0)
        return -1;
    sbk_pairs_add_all(into, typed);
    if (source->layout->for_gem && !sbk_pairs_get(into, "nodes"))
        sbk_pairs_add(into, "nodes", "localhost");
    return 0;
}

int reader_gather(const run_reader *reader, sbk_pairs *into, sbk_error *error)
{
    sbk_pairs typed = {0}, moved = {0};
    add_typed(reader, NULL, &typed);
    int result = add_shared(reader, &typed, into, error);
    withdraw(reader, &typed, into, &moved);
    for (size_t i = 0; i < reader->run->job_count && result == 0; i++)
        result = add_job(reader, i, &moved, into, error);
    sbk_pairs_free(&typed);
    sbk_pairs_free(&moved);
    return result == 0 ? add_typed_jobs(reader, into, error) : -1;
}
