#include "search.h"

#include <math.h>

enum {
    AGREEING_RUNS = 2
};

/* The answer is usually near the first rate, so the first step from it is short. */
#define FIRST_STEP 1.25
#define LATER_STEP 2.0

static const tried_rate *lowest_missed(const search *state)
{
    const tried_rate *found = NULL;
    for (const tried_rate *at = state->tried; at < state->tried + state->count; at++)
        if (at->failures > at->passes && (!found || at->rate < found->rate))
            found = at;
    return found;
}

static const tried_rate *highest_met(const search *state, int passes)
{
    const tried_rate *found = NULL, *missed = lowest_missed(state);
    for (const tried_rate *at = state->tried; at < state->tried + state->count; at++)
        if (at->passes >= passes && at->passes > at->failures &&
            (!missed || at->rate < missed->rate) && (!found || at->rate > found->rate))
            found = at;
    return found;
}

/* Four significant digits are easier to read, and finer than any precision that is allowed. */
static double within_bounds(const search *state, double rate)
{
    const double unit = pow(10, floor(log10(rate)) - 3);
    return fmax(state->lowest, fmin(state->highest, round(rate / unit) * unit));
}

/* A rate that narrows the interval, or 0 if none is left. */
static double new_rate(const search *state, const tried_rate *met, const tried_rate *missed)
{
    const double step = state->count == 1 ? FIRST_STEP : LATER_STEP;
    if (!missed)
        return met->rate < state->highest ? within_bounds(state, met->rate * step) : 0;
    if (!met)
        return missed->rate > state->lowest ? within_bounds(state, missed->rate / step) : 0;
    if (missed->rate > met->rate * (1 + state->precision))
        return within_bounds(state, sqrt(met->rate * missed->rate));
    return 0;
}

double search_next(const search *state)
{
    if (state->runs >= SEARCH_MOST_RUNS)
        return 0;
    for (const tried_rate *at = state->tried; at < state->tried + state->count; at++)
        if (at->passes == at->failures)
            return at->rate;
    const tried_rate *met = highest_met(state, 1), *missed = lowest_missed(state);
    if (!met && !missed)
        return state->first < state->highest ? within_bounds(state, state->first) : state->highest;
    const double rate = new_rate(state, met, missed);
    if (rate > 0)
        return rate;
    if (missed && missed->failures < AGREEING_RUNS)
        return missed->rate;
    return met && met->passes < AGREEING_RUNS ? met->rate : 0;
}

void search_record(search *state, double rate, bool passed)
{
    tried_rate *at = state->tried;
    while (at < state->tried + state->count && at->rate != rate)
        at++;
    if (at == state->tried + state->count)
        state->tried[state->count++].rate = rate;
    at->passes += passed;
    at->failures += !passed;
    state->runs++;
}

double search_result(const search *state)
{
    const tried_rate *met = highest_met(state, AGREEING_RUNS);
    return met ? met->rate : 0;
}

double search_limit(const search *state)
{
    const tried_rate *missed = lowest_missed(state);
    return missed ? missed->rate : 0;
}
