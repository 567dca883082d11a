#include "sbk-run/items/distinct.h"

#include <math.h>

#include "base/memory.h"

double sbk_distinct_estimate(const sbk_distinct *distinct)
{
    const double registers = 1 << SBK_DISTINCT_BITS;
    double sum = 0, untouched = 0;
    for (size_t i = 0; i < SBK_COUNT_OF(distinct->registers); i++) {
        const uint8_t rank = atomic_load_explicit(&distinct->registers[i], memory_order_relaxed);
        sum += 1 / (double)(UINT64_C(1) << rank);
        untouched += rank == 0;
    }
    /* Few things are better counted by the registers that they have left alone. */
    if (untouched > registers / 20)
        return registers * log(registers / untouched);
    return registers * registers / (2 * M_LN2) / sum;
}
