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

/* What is rejected lies at the low end of a rank's strip, below this area. */
static double least_area_of(double rank, double theta)
{
    return area_to(rank + 0.5, theta) - pow(rank, -theta);
}

sbk_zipf sbk_zipf_of(uint64_t count, double theta)
{
    /* No strip loses more than that of rank 2. */
    const double sure = fmax(2 - where_area_is(least_area_of(2, theta), theta), 0);
    return (sbk_zipf){theta, (double)count, least_area_of(1, theta),
                      area_to((double)count + 0.5, theta), sure};
}

/* Rejection-inversion (Hoermann and Derflinger): exact, in constant time, without a table. */
uint64_t sbk_zipf_draw(const sbk_zipf *zipf, uint64_t *random)
{
    for (;;) {
        const double area = zipf->low + sbk_random_fraction(random) * (zipf->high - zipf->low);
        const double x = where_area_is(area, zipf->theta);
        const double rank = fmin(fmax(floor(x + 0.5), 1), zipf->count);
        if (rank - x <= zipf->sure || area >= least_area_of(rank, zipf->theta))
            return (uint64_t)rank - 1;
    }
}
