#include "stats/names.h"

#include "base/memory.h"
#include "base/random.h"

static size_t *slot_of(const sbk_names *names, const char *name)
{
    const size_t mask = names->slot_count - 1;
    size_t at = (size_t)sbk_hash(name, strlen(name)) & mask;
    while (names->slots[at] && strcmp(names->items[names->slots[at] - 1], name) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

static void enlarge(sbk_names *names)
{
    free(names->slots);
    names->slot_count = SBK_MAX(names->slot_count * 2, 16);
    names->slots = sbk_alloc(names->slot_count, sizeof *names->slots);
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, names->items[i]) = i + 1;
}

size_t sbk_names_number(sbk_names *names, const char *name)
{
    if (names->count * 2 >= names->slot_count)
        enlarge(names);
    size_t *slot = slot_of(names, name);
    if (!*slot) {
        names->items = sbk_grow(names->items, &names->capacity, names->count + 1, sizeof(char *));
        names->items[names->count] = sbk_strdup(name);
        *slot = ++names->count;
    }
    return *slot - 1;
}

const char *sbk_names_keep(sbk_names *names, const char *name)
{
    const size_t number = sbk_names_number(names, name);
    return names->items[number];
}

void sbk_names_free(sbk_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    free(names->slots);
    *names = (sbk_names){0};
}
