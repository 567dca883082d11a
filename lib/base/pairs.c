#include "base/pairs.h"

#include "base/memory.h"

void sbk_pairs_add(sbk_pairs *pairs, const char *name, const char *value)
{
    const sbk_pair pair = {sbk_strdup(name), sbk_strdup(value)};
    pairs->items = sbk_grow(pairs->items, &pairs->capacity, pairs->count + 1, sizeof pair);
    pairs->items[pairs->count++] = pair;
}

void sbk_pairs_add_all(sbk_pairs *pairs, const sbk_pairs *more)
{
    for (size_t i = 0; i < more->count; i++)
        sbk_pairs_add(pairs, more->items[i].name, more->items[i].value);
}

void sbk_pairs_set(sbk_pairs *pairs, const char *name, const char *value)
{
    /* Built anew, since the arguments may point into the pairs being replaced. */
    sbk_pairs kept = {0};
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->items[i].name, name) != 0)
            sbk_pairs_add(&kept, pairs->items[i].name, pairs->items[i].value);
    if (value)
        sbk_pairs_add(&kept, name, value);
    sbk_pairs_free(pairs);
    *pairs = kept;
}

const char *sbk_pairs_get(const sbk_pairs *pairs, const char *name)
{
    for (size_t i = pairs->count; i-- > 0;)
        if (strcmp(pairs->items[i].name, name) == 0)
            return pairs->items[i].value;
    return NULL;
}

void sbk_pairs_free(sbk_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].name);
        free(pairs->items[i].value);
    }
    free(pairs->items);
    *pairs = (sbk_pairs){0};
}
