/*
 * When one worker's paced operations are due. Each time is computed from the start, never from the
 * previous operation, so the schedule cannot slip.
 */
#ifndef SBK_SCHEDULE_H
#define SBK_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* A rate for all the workers of a group in the whole cluster. */
typedef struct sbk_pace {
    double per_second; /* 0: not paced */
    bool by_bytes;     /* else operations */
    bool poisson;
    double mean_size;
} sbk_pace;

typedef struct sbk_schedule {
    sbk_pace pace;
    uint64_t origin_ns;
    double interval_ns; /* the mean */
    double ns_per_unit; /* for this worker */
    double units;       /* operations or bytes that are due ahead of the next operation */
    uint64_t random;
    uint64_t due_ns; /* of the next operation */
} sbk_schedule;

void sbk_schedule_start(sbk_schedule *schedule, const sbk_pace *pace, uint64_t origin_ns,
                        uint64_t worker, uint64_t workers, uint64_t seed);
/* Moves on, past an operation of `size` bytes. */
void sbk_schedule_advance(sbk_schedule *schedule, uint64_t size);
/* Corrects that when it turns out to have moved another amount. */
void sbk_schedule_correct(sbk_schedule *schedule, uint64_t size, uint64_t moved);
/* The mean time between the operations of one of so many workers. */
double sbk_pace_interval_ns(const sbk_pace *pace, double workers);
/* How many operations, the first being due at `due_ns`, are due before `until_ns`. */
uint64_t sbk_schedule_count_due(double interval_ns, uint64_t due_ns, uint64_t until_ns);

#endif
