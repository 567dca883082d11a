#include "sbk-run/source/picker.h"

#include "base/memory.h"
#include "base/portion.h"

static uint64_t pick_in_turn(sbk_picker *picker)
{
    const uint64_t places = picker->space.places;
    const uint64_t place =
        atomic_fetch_add_explicit(picker->turn, picker->span, memory_order_relaxed) % places;
    picker->span = SBK_MIN(picker->span, places - place);
    return place;
}

static uint64_t pick_sequential(sbk_picker *picker)
{
    if (picker->position == picker->share)
        picker->position = 0;
    const uint64_t place = picker->start + picker->position * picker->stride;
    picker->span = SBK_MIN(picker->span, picker->share - picker->position);
    picker->position += picker->span;
    return place;
}

static uint64_t pick_random(sbk_picker *picker)
{
    return sbk_random_below(&picker->random, picker->space.places);
}

static uint64_t pick_random_in_share(sbk_picker *picker)
{
    const uint64_t position = sbk_random_below(&picker->random, picker->share);
    return picker->start + position * picker->stride;
}

/* A draw is a long chain of dependent steps, so several are made together, which overlaps them. */
static uint64_t pick_zipf(sbk_picker *picker)
{
    if (picker->ahead == 0) {
        const sbk_spread ranks = picker->ranks;
        uint64_t random = picker->random;
        for (size_t i = 0; i < SBK_COUNT_OF(picker->drawn); i++)
            picker->drawn[i] = sbk_spread_out(&ranks, sbk_zipf_draw(picker->zipf, &random));
        picker->random = random;
        picker->ahead = SBK_COUNT_OF(picker->drawn);
    }
    return picker->drawn[--picker->ahead];
}

/* A draw goes to the nearest place of the worker's own, so a hot spot is one place for each worker.
 */
static uint64_t pick_zipf_in_share(sbk_picker *picker)
{
    const uint64_t position = pick_zipf(picker) / picker->stride;
    return picker->start + SBK_MIN(position, picker->share - 1) * picker->stride;
}

/* Workers are at different passes, so exclusive ones keep their places and change only the order.
 */
static uint64_t pick_shuffled(sbk_picker *picker)
{
    const sbk_space *space = &picker->space;
    if (picker->position == picker->share) {
        const uint64_t seed = picker->order_seed + ++picker->pass;
        picker->position = 0;
        if (space->exclusive)
            picker->own_order = sbk_shuffle_of(picker->share, seed);
        else
            picker->order = sbk_shuffle_of(space->places, seed);
    }
    uint64_t position = picker->position++;
    if (space->exclusive && picker->pass > 0)
        position = sbk_shuffled(&picker->own_order, position);
    return sbk_shuffled(&picker->order, picker->start + position * picker->stride);
}

uint64_t sbk_picker_span(sbk_picker *picker, uint64_t *size)
{
    const sbk_space *space = &picker->space;
    picker->span = SBK_MIN(*size / space->spacing, space->places);
    const uint64_t place = picker->pick(picker);
    *size = picker->span * space->spacing;
    if (space->once)
        picker->left -= SBK_MIN(picker->span - 1, picker->left);
    return SBK_MIN(place, space->places - picker->span);
}

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, const sbk_picker_setup *setup)
{
    *picker = (sbk_picker){.space = *space,
                           .span = 1,
                           .ranks = sbk_spread_of(space->places, setup->order_seed),
                           .start = setup->worker,
                           .stride = setup->workers,
                           .share = sbk_portion(space->places, setup->workers, setup->worker),
                           .random = setup->own_seed,
                           .order_seed = setup->order_seed,
                           .order = sbk_shuffle_of(space->places, setup->order_seed),
                           .zipf = setup->zipf,
                           .turn = setup->turn};
    if (space->contiguous) {
        picker->start = sbk_portions_before(space->places, setup->workers, setup->worker);
        picker->stride = 1;
    }
    if (picker->share == 0 && space->places > 0 && !space->once) {
        picker->start =
            setup->worker % space->places; /* more workers than places: some double up */
        picker->share = 1;
    }
    picker->left = space->once || picker->share == 0 ? picker->share : UINT64_MAX;
    if (space->access == SBK_SEQUENTIAL)
        picker->pick = space->in_turn ? pick_in_turn : pick_sequential;
    else if (space->access == SBK_RANDOM)
        picker->pick = space->exclusive ? pick_random_in_share : pick_random;
    else if (space->access == SBK_ZIPF)
        picker->pick = space->exclusive && space->existing ? pick_zipf_in_share : pick_zipf;
    else
        picker->pick = pick_shuffled;
}
