/*
 * Decides the kind and the size of each of a worker's operations.
 *
 * The mix and any weighted sizes form one cycle of turns, in which each pairing is spread evenly.
 * The workers of all nodes walk through that cycle so that together they follow it too:
 *
 * - Paced operations fall due in a fixed order of the workers. Of W workers, worker w takes turn w
 *   and then every W-th, so the operations follow the cycle in the order in which they are due.
 *   Whenever a worker comes back to where it started, all move on by one turn, so that each of them
 *   does every turn in the end and none is left with only the slow kind.
 * - Unpaced workers each go at their own speed, so each takes every turn, from a start of its own.
 *   Under a count limit each starts where the one before it will end, so that the totals are exact.
 */
#ifndef SBK_MIXER_H
#define SBK_MIXER_H

#include "base/hot.h"
#include "base/random.h"
#include "workload/plan.h"

/* A position in the group's operations, and one in the weighted sizes. */
typedef struct sbk_turn {
    uint8_t choice, size;
} sbk_turn;

/* The cycle that the workers of a group share. */
typedef struct sbk_turns {
    sbk_turn *turns;
    uint64_t length;
    bool sized; /* false if the sizes would have made it too long, and are drawn at random */
} sbk_turns;

/* A worker's place among those of all nodes. */
typedef struct sbk_seat {
    uint64_t worker, workers;
    bool paced;
    uint64_t records_before, records; /* of the earlier workers, and its own; 0 without a count */
} sbk_seat;

typedef struct sbk_walk {
    uint64_t position, length, step;
    uint64_t lap, left; /* the steps that bring it back to its start, and how many are to come */
} sbk_walk;

/* Plain data: a copy makes the same choices again. */
typedef struct sbk_mixer {
    uint32_t choice; /* of the next operation */
    uint64_t size;
    const sbk_turn *turns;
    const sbk_sizes *sizes;
    enum {
        SBK_SIZED_ALIKE,
        SBK_SIZED_BY_TURN,
        SBK_SIZED_UNIFORMLY,
        SBK_SIZED_BY_SWEEP,
        SBK_SIZED_BY_WEIGHT
    } sizing;
    sbk_walk walk, sweep;
    uint64_t random;
} sbk_mixer;

/* The caller frees turns.turns. */
sbk_turns sbk_turns_of(const sbk_cycle *mix, const sbk_sizes *sizes);
void sbk_mixer_start(sbk_mixer *mixer, const sbk_turns *turns, const sbk_sizes *sizes,
                     const sbk_seat *seat, uint64_t seed);
/* Passes over `count` operations, and adds up how many of each choice they are. */
void sbk_mixer_skip(sbk_mixer *mixer, uint64_t count, uint64_t *counts);

SBK_HOT uint64_t sbk_walk_next(sbk_walk *walk)
{
    const uint64_t here = walk->position;
    uint64_t next = here + walk->step;
    if (--walk->left == 0) {
        walk->left = walk->lap;
        next++;
    }
    walk->position = next >= walk->length ? next - walk->length : next;
    return here;
}

SBK_HOT void sbk_mixer_advance(sbk_mixer *mixer)
{
    const sbk_sizes *sizes = mixer->sizes;
    const sbk_turn turn = mixer->turns[mixer->walk.length > 1 ? sbk_walk_next(&mixer->walk) : 0];
    mixer->choice = turn.choice;
    if (mixer->sizing == SBK_SIZED_ALIKE)
        return;
    if (mixer->sizing == SBK_SIZED_BY_TURN)
        mixer->size = sizes->weighted[turn.size];
    else if (mixer->sizing == SBK_SIZED_UNIFORMLY)
        mixer->size = sizes->min + sbk_random_below(&mixer->random, mixer->sweep.length);
    else if (mixer->sizing == SBK_SIZED_BY_SWEEP)
        mixer->size = sizes->min + sbk_walk_next(&mixer->sweep);
    else
        mixer->size =
            sizes->weighted[sizes->cycle
                                .order[sbk_random_below(&mixer->random, sizes->cycle.length)]];
}

#endif
