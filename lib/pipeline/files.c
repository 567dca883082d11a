#include "pipeline/files.h"

#include "base/diag.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "stats/settings.h"

static void note_written(sbk_stages *plan, const char *name, const char *path)
{
    bool on_stdout = false;
    if (strcmp(name, "csvfile") == 0 || strcmp(name, "jsonfile") == 0)
        sbk_settings_resolve_file(&path, &on_stdout);
    if (path && *path)
        sbk_pairs_add(&plan->written, name, path);
}

/* A path may stand in an address, as in jdbc:sqlite:test.db and file:test.db?cache=shared. */
static void note_used(sbk_stages *plan, const char *name, const char *value)
{
    char *address = sbk_strndup(value, strcspn(value, "?"));
    const char *colon = strrchr(address, ':');
    sbk_pairs_add(&plan->used, name, value);
    if (colon)
        sbk_pairs_add(&plan->used, name, colon + 1);
    free(address);
    sbk_paths paths;
    sbk_paths_expand(&paths, value, &(sbk_error){""}); /* the driver names a bad range */
    for (size_t i = 0; i < paths.count; i++)
        if (strcmp(paths.items[i], value) != 0)
            sbk_pairs_add(&plan->used, name, paths.items[i]);
    sbk_paths_free(&paths);
}

void sbk_plan_files_note(sbk_stages *plan, const sbk_option *table, const sbk_pairs *options)
{
    for (const sbk_option *option = table; option->name; option++) {
        const char *given = sbk_pairs_get(options, option->name);
        const char *value = given ? given : option->fallback;
        if (value && option->flags & SBK_OPT_OUTPUT)
            note_written(plan, option->name, value);
        else if (value && option->flags & (SBK_OPT_INPUT | SBK_OPT_TARGET))
            note_used(plan, option->name, value);
    }
}

static int claim_written(sbk_plan_files *files, const sbk_stages *plan, sbk_outfile **save,
                         sbk_error *error)
{
    for (size_t i = 0; i < plan->written.count; i++) {
        const sbk_pair *named = &plan->written.items[i];
        const sbk_outfile_terms terms = {.may_replace = plan->may_replace};
        sbk_outfile *file;
        const int status = sbk_outfile_claim(&file, named->name, named->value, terms, error);
        if (status != SBK_EXIT_OK)
            return status;
        files->claimed = sbk_resize((void *)files->claimed, files->count + 1, sizeof(void *));
        files->claimed[files->count++] = file;
        if (strcmp(named->name, "save") == 0)
            *save = file;
    }
    return SBK_EXIT_OK;
}

int sbk_plan_files_claim(sbk_plan_files *files, const sbk_stages *plans, size_t count,
                         sbk_error *error)
{
    *files = (sbk_plan_files){.saves = sbk_alloc(count, sizeof(void *))};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sbk_stages_share_output(&plans[i - 1], &plans[i]))
            continue;
        const int status = claim_written(files, &plans[i], &files->saves[i], error);
        if (status != SBK_EXIT_OK)
            return status;
    }
    for (const sbk_stages *plan = plans; plan < plans + count; plan++) {
        const sbk_pair *used = plan->used.items;
        for (size_t i = 0; i < plan->used.count; i++)
            if (sbk_outfiles_exclude(used[i].name, used[i].value, error) != 0)
                return SBK_EXIT_USAGE;
    }
    return SBK_EXIT_OK;
}

void sbk_plan_files_release(sbk_plan_files *files)
{
    while (files->count > 0)
        sbk_outfile_release(files->claimed[--files->count]);
    free((void *)files->claimed);
    free((void *)files->saves);
}

int sbk_plan_files_check(const sbk_stages *plans, size_t count, sbk_error *error)
{
    sbk_plan_files files;
    const int status = sbk_plan_files_claim(&files, plans, count, error);
    sbk_plan_files_release(&files);
    return status == SBK_EXIT_OK ? 0 : -1;
}
