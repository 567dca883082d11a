#include "sections.h"

#include <stdbool.h>
#include <string.h>

static bool begins_job(const sbk_pair *pair)
{
    return strcmp(pair->name, "job") == 0;
}

section section_of(const sbk_pairs *options, const char *job)
{
    section found = {0};
    for (size_t i = 0; *job && i < options->count && found.first == 0; i++)
        if (begins_job(&options->items[i]) && strcmp(options->items[i].value, job) == 0)
            found.first = i + 1;
    found.end = found.first;
    while (found.end < options->count && !begins_job(&options->items[found.end]))
        found.end++;
    return found;
}

const char *section_get(const sbk_pairs *options, const char *job, const char *name)
{
    const section own = section_of(options, job);
    if (own.first == own.end)
        return NULL;
    return sbk_pairs_get(&(sbk_pairs){options->items + own.first, own.end - own.first}, name);
}

void section_set(sbk_pairs *options, const char *job, const char *name, const char *value)
{
    const section own = section_of(options, job);
    sbk_pairs changed = {0};
    for (size_t i = 0; i <= options->count; i++) {
        if (i == own.end && value)
            sbk_pairs_add(&changed, name, value);
        if (i < options->count &&
            (i < own.first || i >= own.end || strcmp(options->items[i].name, name) != 0))
            sbk_pairs_add(&changed, options->items[i].name, options->items[i].value);
    }
    sbk_pairs_free(options);
    *options = changed;
}

int section_end_in_words(int argc, char *const *argv, const char *job)
{
    bool inside = !*job;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i] + (strncmp(argv[i], "--", 2) == 0);
        const bool is_apart = strcmp(word, "-job") == 0;
        if (!is_apart && strncmp(word, "-job=", strlen("-job=")) != 0)
            continue;
        if (inside)
            return i;
        inside = is_apart ? i + 1 < argc && strcmp(argv[i + 1], job) == 0
                          : strcmp(word + strlen("-job="), job) == 0;
    }
    return inside ? argc : -1;
}
