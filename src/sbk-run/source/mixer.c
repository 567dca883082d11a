#include "sbk-run/source/mixer.h"

#include "base/memory.h"

#define LONGEST_CYCLE (UINT64_C(4) * SBK_CYCLE_LENGTH)

sbk_turns sbk_turns_of(const sbk_cycle *mix, const sbk_sizes *sizes)
{
    const uint64_t rounds = sizes->kind == SBK_SIZE_WEIGHTED ? sizes->cycle.length : 1;
    const bool sized = sizes->kind == SBK_SIZE_WEIGHTED && rounds * mix->length <= LONGEST_CYCLE;
    const size_t length = (size_t)(sized ? rounds * mix->length : mix->length);
    sbk_turn *turns = sbk_alloc(length, sizeof *turns);
    /* Each kind of operation goes through the sizes by itself. */
    uint64_t done[SBK_MAX_OPERATIONS] = {0};
    for (size_t i = 0; i < length; i++) {
        const uint8_t choice = mix->order[i % mix->length];
        turns[i] = (sbk_turn){choice, sized ? sizes->cycle.order[done[choice]++ % rounds] : 0};
    }
    return (sbk_turns){turns, length, sized};
}

static sbk_walk walk_of(uint64_t length, const sbk_seat *seat)
{
    sbk_walk walk = {.length = length, .step = 1 % length, .lap = UINT64_MAX};
    if (seat->paced) {
        const uint64_t common = sbk_common_divisor(seat->workers, length);
        walk.position = seat->worker % length;
        walk.step = seat->workers % length;
        if (common > 1)
            walk.lap = length / common;
    } else if (seat->records_before % length > 0 || seat->records % length > 0) {
        walk.position = seat->records_before % length;
    } else {
        /* Multiples of the golden ratio are spread evenly, however many of them are taken. */
        walk.position = sbk_multiply_high(seat->worker * SBK_GOLDEN, length);
    }
    walk.left = walk.lap;
    return walk;
}

void sbk_mixer_start(sbk_mixer *mixer, const sbk_turns *turns, const sbk_sizes *sizes,
                     const sbk_seat *seat, uint64_t seed)
{
    *mixer = (sbk_mixer){.size = sizes->min,
                         .turns = turns->turns,
                         .sizes = sizes,
                         .sizing = sizes->kind == SBK_SIZE_FIXED     ? SBK_SIZED_ALIKE
                                   : sizes->kind == SBK_SIZE_UNIFORM ? SBK_SIZED_UNIFORMLY
                                   : sizes->kind == SBK_SIZE_SWEEP   ? SBK_SIZED_BY_SWEEP
                                   : turns->sized                    ? SBK_SIZED_BY_TURN
                                                                     : SBK_SIZED_BY_WEIGHT,
                         .walk = walk_of(turns->length, seat),
                         .sweep = walk_of(sizes->max - sizes->min + 1, seat),
                         .random = seed};
    sbk_mixer_advance(mixer);
}

void sbk_mixer_skip(sbk_mixer *mixer, uint64_t count, uint64_t *counts)
{
    /* Either walk takes every turn once in as many steps as the cycle is long. */
    const uint64_t length = mixer->walk.length, rounds = count / length;
    for (uint64_t i = 0; rounds > 0 && i < length; i++)
        counts[mixer->turns[i].choice] += rounds;
    for (uint64_t i = 0; i < count % length; i++) {
        counts[mixer->choice]++;
        sbk_mixer_advance(mixer);
    }
}
