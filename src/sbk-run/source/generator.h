/* The source for a target whose places are known from the start, or that has none. */
#ifndef SBK_GENERATOR_H
#define SBK_GENERATOR_H

#include "sbk-run/source/picker.h"
#include "sbk-run/source/source.h"

typedef struct sbk_generator {
    sbk_source source;
    sbk_items *items;     /* NULL on a range of bytes */
    sbk_picker pickers[]; /* for each choice; zeroed for an operation that has no place */
} sbk_generator;

/* The caller then starts the pickers. */
sbk_generator *sbk_generator_new(const sbk_source *base, uint32_t choices, sbk_items *items,
                                 bool placed);

/* Gives the request the picker's next place, and perhaps a smaller size. False if there is none. */
SBK_HOT bool sbk_generator_place(const sbk_items *items, sbk_picker *picker, sbk_request *request)
{
    uint64_t place;
    if (!sbk_picker_next(picker, &request->size, &place))
        return false;
    if (items) {
        place = picker->space.existing ? sbk_items_at(items, place) : items->catalog.count + place;
        sbk_items_address(items, place, request->size, request);
    } else {
        request->offset = place;
        request->bytes = request->size;
    }
    return true;
}

#endif
