/* Chooses the places of one worker's operations of one kind, in a space that does not change. */
#ifndef SBK_PICKER_H
#define SBK_PICKER_H

#include <stdatomic.h>

#include "sbk-run/source/scatter.h"
#include "sbk-run/source/share.h"

/* What the pickers of one space have in common. */
typedef struct sbk_picker_setup {
    uint32_t worker, workers;
    uint64_t own_seed;
    uint64_t order_seed;    /* the same for all workers; for Zipf, on all nodes too */
    const sbk_zipf *zipf;   /* over the space's places, if its access is Zipf */
    _Atomic uint64_t *turn; /* starts at 0, if the space is used in turn */
} sbk_picker_setup;

/* Plain data: a copy makes the same choices again, unless the space is used in turn. */
typedef struct sbk_picker {
    uint64_t (*pick)(struct sbk_picker *picker);
    uint64_t span; /* the places that the operation being placed takes */
    sbk_space space;
    uint64_t start, stride, share; /* this worker's places */
    uint64_t position, pass;       /* in its share */
    uint64_t left;                 /* of the places that it may still use */
    uint64_t picked;
    uint64_t random, order_seed;
    sbk_shuffle order, own_order;
    sbk_spread ranks;
    const sbk_zipf *zipf;
    _Atomic uint64_t *turn;
    uint64_t drawn[16]; /* places by Zipf's law, of which the first `ahead` are still to be used */
    size_t ahead;
} sbk_picker;

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, const sbk_picker_setup *setup);

/* The place of an operation that spans several, and its size, which may have to be shortened. */
uint64_t sbk_picker_span(sbk_picker *picker, uint64_t *size);

/* Returns false when the one pass is over. */
SBK_HOT bool sbk_picker_next(sbk_picker *picker, uint64_t *size, uint64_t *place)
{
    if (SBK_UNLIKELY(picker->left == 0))
        return false;
    picker->left--;
    picker->picked++;
    const uint64_t picked =
        picker->space.spans ? sbk_picker_span(picker, size) : picker->pick(picker);
    *place = picker->space.first + picked * picker->space.spacing;
    return true;
}

#endif
