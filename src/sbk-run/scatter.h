/* Orders of visiting n items that need no memory: a shuffle, and Zipf's law. */
#ifndef SBK_SCATTER_H
#define SBK_SCATTER_H

#include <stdint.h>

/* For each key, a permutation of 0 to count - 1. */
uint64_t sbk_shuffled(uint64_t item, uint64_t count, uint64_t key);

typedef struct sbk_zipf {
    double theta, count, low, high;
    double sure; /* a point no further than this below its rank needs no test */
} sbk_zipf;

sbk_zipf sbk_zipf_of(uint64_t count, double theta);
/* A rank from 0, drawn with probability proportional to (rank + 1)^-theta. */
uint64_t sbk_zipf_draw(const sbk_zipf *zipf, uint64_t *random);

#endif
