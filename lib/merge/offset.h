/* How far another host's wall clock is from ours, judged from Pings and their Pongs. */
#ifndef SBK_OFFSET_H
#define SBK_OFFSET_H

#include <stdint.h>

/* A zeroed one has had no sample. */
typedef struct sbk_offset {
    int64_t offset_ns; /* theirs minus ours */
    uint64_t error_ns; /* the truth lies within this of it */
    uint64_t taken_ns;
} sbk_offset;

/* From one exchange. The first two times are on our wall clock, the last on theirs. */
sbk_offset sbk_offset_sample(uint64_t sent_ns, uint64_t received_ns, uint64_t their_ns);
/* Keeps the better of the two, allowing for clocks that drift. */
void sbk_offset_improve(sbk_offset *best, const sbk_offset *sample);
/* Leaves clocks alone that may well agree, since they usually do better than we can measure. */
void sbk_offset_settle(sbk_offset *best);
/* By how much two estimates are further apart than their errors explain. */
uint64_t sbk_offset_disagreement(const sbk_offset *a, const sbk_offset *b);

#endif
