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
    uint64_t (*pick)(struct sbk_picker *picker, uint64_t *span);
    sbk_space space;
    uint64_t start, stride, share; /* this worker's places */
    uint64_t position, pass;       /* in its share */
    uint64_t left;                 /* of the places that it may still use */
    uint64_t picked;
    uint64_t random, order_seed;
    sbk_shuffle order, own_order;
    const sbk_zipf *zipf;
    _Atomic uint64_t *turn;
} sbk_picker;

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, const sbk_picker_setup *setup);

/* May shorten the size to stay inside the space. Returns false when the one pass is over. */
static inline bool sbk_picker_next(sbk_picker *picker, uint64_t *size, uint64_t *place)
{
    const sbk_space *space = &picker->space;
    if (picker->left == 0)
        return false;
    uint64_t span = space->spans ? *size / space->spacing : 1;
    *place = space->first + picker->pick(picker, &span) * space->spacing;
    if (space->spans)
        *size = span * space->spacing;
    if (space->once)
        picker->left -= span < picker->left ? span : picker->left;
    picker->picked++;
    return true;
}

#endif
