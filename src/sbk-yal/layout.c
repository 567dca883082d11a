#include "layout.h"

#include "base/memory.h"

typedef struct sections {
    const yaml_node_t *args, *gem_args, *runs;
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
    } else if (strncmp(name, "x-", 2) != 0) {
        sbk_fail(error,
                 "unknown key %.*s; the file holds sbkArgs or sbkGemArgs, with the options "
                 "indented below it, and runs",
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
    if (result == 0 && !found->args && !found->gem_args && !found->runs)
        return sbk_fail(error, "%s has no sbkArgs, sbkGemArgs or runs", file->path);
    return result;
}

/* runs: may also stand among the shared options. */
static int take_inner_runs(const document *file, entries *shared, sections *found, sbk_error *error)
{
    for (size_t i = 0; i < shared->count; i++) {
        entry *item = &shared->items[i];
        if (strcmp(node_text(item->key), "runs") != 0)
            continue;
        if (found->runs)
            return refuse(file, item->key, "the key runs is repeated at the top level", error);
        found->runs = item->value;
        memmove(item, item + 1, (--shared->count - i) * sizeof *item);
        break;
    }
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
        if (document_entries(file, run, &found->runs[i], error) != 0)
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
                   take_inner_runs(file, &found->shared, &top, error) != 0))
        return -1;
    return read_runs(found, file, top.runs, error);
}

void layout_free(layout *found)
{
    for (size_t i = 0; i < found->run_count; i++)
        free(found->runs[i].items);
    free(found->runs);
    free(found->shared.items);
}
