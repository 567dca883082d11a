#include "scatter.h"

#include <math.h>

#include "base/random.h"

uint64_t sbk_shuffled(uint64_t item, uint64_t count, uint64_t key)
{
    if (count < 2)
        return 0;
    const int bits = 64 - __builtin_clzll(count - 1);
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    /* Each step is one to one on `bits` bits; repeating until in range keeps it so on `count`. */
    do {
        uint64_t round_key = key;
        for (int round = 0; round < 4; round++) {
            item = (item + sbk_random(&round_key)) * SBK_GOLDEN & mask;
            item ^= item >> (bits + 1) / 2;
        }
    } while (item >= count);
    return item;
}

/* The integral of x^-theta from 1, and its inverse. */
static double area_to(double x, double theta)
{
    return theta == 1 ? log(x) : expm1((1 - theta) * log(x)) / (1 - theta);
}

static double where_area_is(double area, double theta)
{
    return theta == 1 ? exp(area) : exp(log1p(fmax((1 - theta) * area, -1)) / (1 - theta));
}

sbk_zipf sbk_zipf_of(uint64_t count, double theta)
{
    return (sbk_zipf){theta, (double)count, area_to(1.5, theta) - 1,
                      area_to((double)count + 0.5, theta)};
}

/* Rejection-inversion (Hoermann and Derflinger): exact, in constant time, without a table. */
uint64_t sbk_zipf_draw(const sbk_zipf *zipf, uint64_t *random)
{
    for (;;) {
        const double area = zipf->low + sbk_random_fraction(random) * (zipf->high - zipf->low);
        const double x = where_area_is(area, zipf->theta);
        const double rank = fmin(fmax(floor(x + 0.5), 1), zipf->count);
        /* What is rejected lies at the low end of a rank's strip, never above its middle. */
        if (x >= rank || area >= area_to(rank + 0.5, zipf->theta) - pow(rank, -zipf->theta))
            return (uint64_t)rank - 1;
    }
}
