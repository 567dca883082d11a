/* Chooses the size and the key or offset of one worker's operations of one kind. */
#ifndef SBK_PICKER_H
#define SBK_PICKER_H

#include <stdatomic.h>

#include <sbk/driver.h>

#include "base/portion.h"
#include "scatter.h"
#include "workload/sizes.h"

/* The items that a group of workers shares out. On a byte range, an item is one size granule. */
typedef struct sbk_space {
    sbk_addressing addressing;
    sbk_access access;
    double theta;
    const sbk_sizes *sizes;
    uint64_t items;
    uint64_t first, spacing; /* item i is key, or offset, first + i * spacing */
    bool contiguous;         /* each worker's share is one run of items, not every n-th */
    bool exclusive;          /* random and shuffled picks stay in the worker's own share */
    bool once;               /* one pass only */
    uint64_t seed;           /* the same for the whole group */
    /* Where workers take the next item in turn, so that however far each gets no gap is left. */
    _Atomic uint64_t *turn;
} sbk_space;

/* Plain data: a copy makes the same choices again. */
typedef struct sbk_picker {
    sbk_space space;
    uint64_t start, stride, share; /* this worker's items */
    uint64_t position, pass;       /* in its share */
    uint64_t random;
    sbk_size_cursor size_cursor;
    sbk_zipf zipf;
    uint64_t picked, covered; /* operations, and the items under them */
} sbk_picker;

void sbk_picker_start(sbk_picker *picker, const sbk_space *space, uint32_t worker, uint32_t workers,
                      uint64_t seed);
bool sbk_picker_place(sbk_picker *picker, sbk_request *request);

/* Sets size, index, offset and sequence. Returns false when the one pass is over. */
static inline bool sbk_picker_next(sbk_picker *picker, sbk_request *request)
{
    request->size = sbk_sizes_next(picker->space.sizes, &picker->size_cursor);
    if (picker->space.addressing != SBK_MESSAGES && !sbk_picker_place(picker, request))
        return false;
    request->sequence = picker->picked++;
    return true;
}

#endif
