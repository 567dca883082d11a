#include "keyspace.h"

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
    const int result = state->prober->probe(state->prober->worker, index, state->error);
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

int sbk_keyspace_find(const sbk_prober *prober, uint64_t expected, sbk_keyspace *found,
                      sbk_error *error)
{
    search state = {prober, error, false};
    const uint64_t known = expected > 0 && exists(&state, expected - 1) ? expected : 0;
    found->top = find_top(&state, known);
    found->count = find_first_gap(&state, known, found->top);
    return state.failed ? -1 : 0;
}
