/* Finding an option by its name, or by a misspelling of it. */
#include "options/options.h"

#include "base/memory.h"
#include "base/text.h"

enum {
    LONGEST_NAME = 63
};

const sbk_option *sbk_option_find(const sbk_option *table, const char *name)
{
    for (const sbk_option *option = table; option && option->name; option++)
        if (strcmp(option->name, name) == 0 || (option->alias && strcmp(option->alias, name) == 0))
            return option;
    return NULL;
}

const sbk_option *sbk_option_find_in(const sbk_option_group *groups, const char *name)
{
    for (; groups->table; groups++) {
        const sbk_option *option = sbk_option_find(groups->table, name);
        if (option)
            return option;
    }
    return NULL;
}

typedef struct guess {
    const char *name;
    size_t distance;
} guess;

static void consider(guess *best, const char *typed, const char *name)
{
    size_t distance = 2 * sbk_text_distance(typed, name);
    /* A part of a name ranks just behind a slip of one letter. */
    if (strlen(typed) >= 3 && strstr(name, typed))
        distance = SBK_MIN(distance, 3);
    if (distance < best->distance)
        *best = (guess){name, distance};
}

static const char *nearest_name(const sbk_option_group *groups, const char *typed)
{
    guess best = {NULL, 2 * (strlen(typed) / 3 + 1) + 1};
    for (; groups->table; groups++) {
        for (const sbk_option *option = groups->table; option->name; option++) {
            consider(&best, typed, option->name);
            if (option->alias)
                consider(&best, typed, option->alias);
        }
    }
    consider(&best, typed, "help");
    consider(&best, typed, "version");
    return best.name;
}

/* The secret option that `typed` may be, with its value run on, as in -passwordVALUE. */
static const sbk_option *secret_run_on(const sbk_option_group *groups, const char *typed)
{
    for (; groups->table; groups++)
        for (const sbk_option *option = groups->table; option->name; option++)
            if (option->flags & SBK_OPT_SECRET &&
                strncmp(typed, option->name, strlen(option->name)) == 0)
                return option;
    return NULL;
}

int sbk_option_unknown(const sbk_option_group *groups, const char *name, sbk_error *error)
{
    /* Whatever follows the name itself may be a secret. */
    char typed[LONGEST_NAME + 1] = "";
    for (size_t i = 0; i < LONGEST_NAME && name[i] && !strchr("=: \t", name[i]); i++)
        typed[i] = name[i];
    const char *nearest = nearest_name(groups, typed);
    const sbk_option *secret = secret_run_on(groups, typed);
    if (sbk_option_find_in(groups, typed))
        return sbk_fail(error, "give -%s and its value as two words", typed);
    if (secret)
        return sbk_fail(error, "unknown option -%s...; did you mean -%s?", secret->name,
                        nearest ? nearest : secret->name);
    if (nearest)
        return sbk_fail(error, "unknown option -%s; did you mean -%s?", typed, nearest);
    return sbk_fail(error, "unknown option -%s; -help lists the options", typed);
}
