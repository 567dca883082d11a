#include "sbk-run/items/keyspace.h"

/*
 * Writers that stop at different points leave gaps near the top, one in every round of writers. So
 * a stretch this long without a gap is taken to mean that there is none below it.
 */
#define STRETCH 256
#define MOST_KEYS (UINT64_C(1) << 62)

typedef struct search {
    const sbk_prober *prober;
    sbk_error *error;
    bool failed;
} search;

static bool exists(search *state, uint64_t index)
{
    if (state->failed)
        return false;
    const int result = state->prober->probe(state->prober->store, index, NULL, state->error);
    state->failed = result < 0;
    return result > 0;
}

/* Looks past a single lost key. */
static bool goes_on(search *state, uint64_t index)
{
    return exists(state, index) || exists(state, index + 1);
}

static uint64_t find_top(search *state, uint64_t low)
{
    uint64_t high = low;
    for (; high < MOST_KEYS && goes_on(state, high); high = 2 * high + 1)
        low = high + 1;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (goes_on(state, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first gap in the stretch below `end` but not below `floor`; `end` if there is none. */
static uint64_t gap_below(search *state, uint64_t floor, uint64_t end)
{
    uint64_t index = end - floor > STRETCH ? end - STRETCH : floor;
    while (index < end && exists(state, index))
        index++;
    return index;
}

static uint64_t find_first_gap(search *state, uint64_t low, uint64_t top)
{
    uint64_t high = gap_below(state, low, top);
    if (high == top)
        return top;
    while (high - low > STRETCH) {
        const uint64_t middle = low + (high - low) / 2, gap = gap_below(state, low, middle);
        if (gap == middle)
            low = middle;
        else
            high = gap;
    }
    return gap_below(state, low, high);
}

/* One node may have gone on alone, so that its items lie a whole round of nodes apart. */
static uint64_t straggler_above(search *state, uint64_t top)
{
    for (uint64_t index = top + 2; index < top + STRETCH; index++)
        if (exists(state, index))
            return index + 1;
    return top;
}

int sbk_keyspace_find(const sbk_prober *prober, uint64_t expected, sbk_keyspace *found,
                      sbk_error *error)
{
    search state = {prober, error, false};
    const uint64_t known = expected > 0 && exists(&state, expected - 1) ? expected : 0;
    found->top = find_top(&state, known);
    found->count = find_first_gap(&state, known, found->top);
    if (found->count == found->top && (known == 0 || found->top > known))
        found->top = straggler_above(&state, found->top);
    return state.failed ? -1 : 0;
}

int sbk_keyspace_collect(const sbk_prober *prober, const sbk_keyspace *space, sbk_itemset *set,
                         sbk_error *error)
{
    search state = {prober, error, false};
    sbk_itemset_fill(set, space->count);
    for (uint64_t index = space->count, top = space->top; index < top + STRETCH; index++) {
        if (exists(&state, index)) {
            sbk_itemset_add(set, index);
            top = index < top ? top : index + 1;
        }
        if (state.failed || !prober->proceed(index - space->count, top + STRETCH - space->count))
            break;
    }
    return state.failed ? -1 : 0;
}
