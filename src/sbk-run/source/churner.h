/*
 * The source for a job that adds to or removes from its own items, which it takes from a live set.
 *
 * A small set can run empty although the mix creates as much as it removes. A worker that then
 * finds no item does one of its later creates at once, and the operation that it put off takes the
 * place of that create, so the mix stays exact.
 */
#ifndef SBK_CHURNER_H
#define SBK_CHURNER_H

#include "sbk-run/source/source.h"

/*
 * `refill` is the choice that creates, if the group's own mix keeps the set from running out, or
 * else -1. `suppliers` counts the workers of another group that may still create items.
 */
sbk_source *sbk_churner_new(const sbk_source *base, sbk_live *live, int refill,
                            const _Atomic uint32_t *suppliers, uint64_t seed);

#endif
