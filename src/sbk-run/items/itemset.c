#include "sbk-run/items/itemset.h"

#include "base/memory.h"

#define PAGE_WORDS 32
#define PAGE_ITEMS (UINT64_C(64) * PAGE_WORDS)

typedef struct sbk_itemset_page {
    uint64_t *words; /* NULL if the page is full or empty */
    uint64_t tree;   /* the members of the pages that this node of the Fenwick tree covers */
    uint32_t count;
} page;

static size_t lowest_bit(size_t value)
{
    return value & -value;
}

static void rebuild_tree(sbk_itemset *set)
{
    for (size_t i = 0; i < set->page_count; i++)
        set->pages[i].tree = set->pages[i].count;
    for (size_t node = 1; node < set->page_count; node++)
        set->pages[node + lowest_bit(node) - 1].tree += set->pages[node - 1].tree;
}

static void make_room(sbk_itemset *set, uint64_t item)
{
    size_t count = SBK_MAX(set->page_count, 1);
    while (count <= item / PAGE_ITEMS)
        count *= 2;
    if (count == set->page_count)
        return;
    set->pages = sbk_resize(set->pages, count, sizeof(page));
    memset(set->pages + set->page_count, 0, (count - set->page_count) * sizeof(page));
    set->page_count = count;
    rebuild_tree(set);
}

static uint64_t word_of(const page *holder, size_t word)
{
    return holder->words ? holder->words[word] : holder->count ? UINT64_MAX : 0;
}

bool sbk_itemset_has(const sbk_itemset *set, uint64_t item)
{
    return item < set->top &&
           word_of(&set->pages[item / PAGE_ITEMS], (size_t)(item % PAGE_ITEMS / 64)) >> item % 64 &
               1;
}

/* `change` is 1, or -1 in two's complement. */
static void flip(sbk_itemset *set, uint64_t item, uint64_t change)
{
    const size_t number = (size_t)(item / PAGE_ITEMS);
    page *holder = &set->pages[number];
    if (!holder->words) {
        holder->words = sbk_alloc(PAGE_WORDS, sizeof(uint64_t));
        memset(holder->words, holder->count ? 0xFF : 0, PAGE_WORDS * sizeof(uint64_t));
    }
    holder->words[item % PAGE_ITEMS / 64] ^= UINT64_C(1) << item % 64;
    holder->count += (uint32_t)change;
    if (holder->count % PAGE_ITEMS == 0) {
        free(holder->words);
        holder->words = NULL;
    }
    for (size_t node = number + 1; node <= set->page_count; node += lowest_bit(node))
        set->pages[node - 1].tree += change;
    set->count += change;
}

void sbk_itemset_add(sbk_itemset *set, uint64_t item)
{
    if (sbk_itemset_has(set, item))
        return;
    make_room(set, item);
    flip(set, item, 1);
    set->top = SBK_MAX(set->top, item + 1);
}

void sbk_itemset_remove(sbk_itemset *set, uint64_t item)
{
    if (sbk_itemset_has(set, item))
        flip(set, item, UINT64_MAX);
}

void sbk_itemset_fill(sbk_itemset *set, uint64_t count)
{
    make_room(set, count);
    for (size_t i = 0; i < count / PAGE_ITEMS; i++)
        set->pages[i].count = PAGE_ITEMS;
    set->count = set->top = count - count % PAGE_ITEMS;
    rebuild_tree(set);
    while (set->count < count)
        sbk_itemset_add(set, set->count);
}

void sbk_itemset_free(sbk_itemset *set)
{
    for (size_t i = 0; i < set->page_count; i++)
        free(set->pages[i].words);
    free(set->pages);
    *set = (sbk_itemset){0};
}

static uint64_t bits_in(uint64_t word)
{
    return (uint64_t)__builtin_popcountll(word);
}

static uint64_t position_in_page(const page *holder, uint64_t position)
{
    if (!holder->words)
        return position;
    size_t at = 0;
    for (; bits_in(holder->words[at]) <= position; at++)
        position -= bits_in(holder->words[at]);
    uint64_t word = holder->words[at];
    while (position-- > 0)
        word &= word - 1;
    return at * 64 + (uint64_t)__builtin_ctzll(word);
}

uint64_t sbk_itemset_at(const sbk_itemset *set, uint64_t position)
{
    if (set->count == set->top)
        return position;
    size_t number = 0;
    for (size_t step = set->page_count / 2; step > 0; step /= 2) {
        if (set->pages[number + step - 1].tree <= position) {
            position -= set->pages[number + step - 1].tree;
            number += step;
        }
    }
    return number * PAGE_ITEMS + position_in_page(&set->pages[number], position);
}

uint64_t sbk_itemset_from(const sbk_itemset *set, uint64_t item)
{
    if (item >= set->top)
        return sbk_itemset_at(set, 0);
    const size_t number = (size_t)(item / PAGE_ITEMS);
    uint64_t mask = UINT64_MAX << item % 64;
    for (size_t at = (size_t)(item % PAGE_ITEMS / 64); at < PAGE_WORDS; at++, mask = UINT64_MAX) {
        const uint64_t word = word_of(&set->pages[number], at) & mask;
        if (word)
            return number * PAGE_ITEMS + at * 64 + (uint64_t)__builtin_ctzll(word);
    }
    uint64_t below = 0;
    for (size_t node = number + 1; node > 0; node -= lowest_bit(node))
        below += set->pages[node - 1].tree;
    return sbk_itemset_at(set, below < set->count ? below : 0);
}
