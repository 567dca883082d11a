/* Each pick_ function returns the first place, and may shorten *span to stay inside the space. */
#include "sbk-run/source/picker.h"

#include "base/memory.h"
#include "base/portion.h"

static uint64_t pick_in_turn(sbk_picker *picker, uint64_t *span)
{
    const uint64_t places = picker->space.places;
    const uint64_t place =
        atomic_fetch_add_explicit(picker->turn, *span, memory_order_relaxed) % places;
    *span = SBK_MIN(*span, places - place);
    return place;
}

static uint64_t pick_sequential(sbk_picker *picker, uint64_t *span)
{
    if (picker->position == picker->share)
        picker->position = 0;
    const uint64_t place = picker->start + picker->position * picker->stride;
    *span = SBK_MIN(*span, picker->share - picker->position);
    picker->position += *span;
    return place;
}

static uint64_t fit(const sbk_picker *picker, uint64_t place, uint64_t *span)
{
    *span = SBK_MIN(*span, picker->space.places);
    return SBK_MIN(place, picker->space.places - *span);
}

static uint64_t pick_random(sbk_picker *picker, uint64_t *span)
{
    return fit(picker, sbk_random_below(&picker->random, picker->space.places), span);
}

static uint64_t pick_random_in_share(sbk_picker *picker, uint64_t *span)
{
    const uint64_t position = sbk_random_below(&picker->random, picker->share);
    return fit(picker, picker->start + position * picker->stride, span);
}

/* The ranks are shuffled, so that the popular places are not also neighbours. */
static uint64_t pick_zipf(sbk_picker *picker, uint64_t *span)
{
    const uint64_t rank = sbk_zipf_draw(picker->zipf, &picker->random);
    return fit(picker, sbk_shuffled(&picker->order, rank), span);
}

/* Workers are at different passes, so exclusive ones keep their places and change only the order.
 */
static uint64_t pick_shuffled(sbk_picker *picker, uint64_t *span)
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
    return fit(picker, sbk_shuffled(&picker->order, picker->start + position * picker->stride),
               span);
}

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, const sbk_picker_setup *setup)
{
    *picker = (sbk_picker){.space = *space,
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
    picker->left = picker->share;
    if (space->access == SBK_SEQUENTIAL)
        picker->pick = space->in_turn ? pick_in_turn : pick_sequential;
    else if (space->access == SBK_RANDOM)
        picker->pick = space->exclusive ? pick_random_in_share : pick_random;
    else
        picker->pick = space->access == SBK_ZIPF ? pick_zipf : pick_shuffled;
}
