/* How a total is shared out, the same for workers, nodes and files. */
#ifndef SBK_PORTION_H
#define SBK_PORTION_H

#include <stdint.h>

/* Part `index` of `parts`; the first ones take the remainder. */
static inline uint64_t sbk_portion(uint64_t total, uint64_t parts, uint64_t index)
{
    return total / parts + (index < total % parts);
}

static inline uint64_t sbk_portions_before(uint64_t total, uint64_t parts, uint64_t index)
{
    return total / parts * index + (index < total % parts ? index : total % parts);
}

#endif
