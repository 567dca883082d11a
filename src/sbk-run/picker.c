#include "picker.h"

#include "base/memory.h"

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, uint32_t worker, uint32_t workers,
                      uint64_t seed)
{
    *picker = (sbk_picker){.space = *space, .start = worker, .stride = workers};
    picker->random = sbk_random(&seed);
    picker->size_cursor.random = sbk_random(&seed);
    picker->share = sbk_portion(space->items, workers, worker);
    if (space->contiguous) {
        picker->start = sbk_portions_before(space->items, workers, worker);
        picker->stride = 1;
    }
    if (picker->share == 0 && space->items > 0 && !space->once) {
        picker->start = worker % space->items; /* more workers than items: some must double up */
        picker->share = 1;
    }
    if (space->access == SBK_ZIPF)
        picker->zipf = sbk_zipf_of(space->items, space->theta);
}

/* The functions below return the first item, and may shorten *span to stay inside the space. */
static uint64_t next_in_turn(const sbk_space *space, uint64_t *span)
{
    const uint64_t item =
        atomic_fetch_add_explicit(space->turn, *span, memory_order_relaxed) % space->items;
    *span = SBK_MIN(*span, space->items - item);
    return item;
}

static uint64_t next_in_share(sbk_picker *picker, uint64_t *span)
{
    const uint64_t item = picker->start + picker->position * picker->stride;
    *span = SBK_MIN(*span, picker->share - picker->position);
    picker->position += *span;
    return item;
}

/* Workers are at different passes, so exclusive ones keep their items and change only the order. */
static uint64_t next_shuffled(sbk_picker *picker)
{
    const sbk_space *space = &picker->space;
    const bool same_items = space->exclusive && picker->pass > 0;
    uint64_t position = picker->position++;
    if (same_items)
        position = sbk_shuffled(position, picker->share, space->seed + picker->pass);
    return sbk_shuffled(picker->start + position * picker->stride, space->items,
                        space->seed + (same_items ? 0 : picker->pass));
}

static uint64_t next_scattered(sbk_picker *picker, uint64_t *span)
{
    const sbk_space *space = &picker->space;
    uint64_t item;
    if (space->access == SBK_SHUFFLE) {
        item = next_shuffled(picker);
    } else if (space->access == SBK_ZIPF) {
        /* Shuffled, so that the popular items are not also neighbours. */
        const uint64_t rank = sbk_zipf_draw(&picker->zipf, &picker->random);
        item = sbk_shuffled(SBK_MIN(rank, space->items - 1), space->items, space->seed);
    } else if (space->exclusive) {
        item = picker->start + sbk_random_below(&picker->random, picker->share) * picker->stride;
    } else {
        item = sbk_random_below(&picker->random, space->items);
    }
    *span = SBK_MIN(*span, space->items);
    return SBK_MIN(item, space->items - *span);
}

bool sbk_picker_place(sbk_picker *picker, sbk_request *request)
{
    const sbk_space *space = &picker->space;
    if (space->items == 0 || (space->once && picker->covered >= picker->share))
        return false;
    if (picker->position == picker->share) {
        picker->position = 0;
        picker->pass++;
    }
    const bool spans = space->addressing == SBK_BYTES && space->sizes->kind != SBK_SIZE_FIXED;
    uint64_t span = spans ? request->size / space->spacing : 1;
    const uint64_t item = space->access != SBK_SEQUENTIAL ? next_scattered(picker, &span)
                          : space->turn                   ? next_in_turn(space, &span)
                                                          : next_in_share(picker, &span);
    picker->covered += span;
    if (spans)
        request->size = span * space->spacing;
    if (space->addressing == SBK_BYTES)
        request->offset = space->first + item * space->spacing;
    else
        request->index = space->first + item * space->spacing;
    return true;
}
