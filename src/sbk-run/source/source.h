/*
 * Where a worker's operations come from. Each worker has one source, chosen at the start, which
 * gives every operation its kind, size and place within the worker's quota:
 *
 *   generator   messages, byte ranges, and sets of items that do not change
 *   churner     a set of items that the job itself adds to or removes from
 *   follower    what the writers of the same job have written
 */
#ifndef SBK_SOURCE_H
#define SBK_SOURCE_H

#include "base/memory.h"
#include "sbk-run/source/quota.h"
#include "sbk-run/worker/nap.h"
#include "sbk-run/worker/slot.h"

typedef struct sbk_source sbk_source;

struct sbk_source {
    /*
     * Fills an idle slot with the next operation. NULL if each is one record just like the first,
     * which every slot starts out with.
     */
    sbk_supply (*next)(sbk_source *source, sbk_slot *slot);
    /* Takes an operation back, with its outcome. NULL if only the quota cares. */
    void (*done)(sbk_source *source, sbk_slot *slot, bool succeeded);
    /* Waits a little after SBK_NOT_YET. */
    void (*wait)(sbk_source *source);

    const sbk_kind *kinds; /* for each choice of the mixer */
    sbk_mixer mixer;
    sbk_quota quota;
    bool metered;   /* its claims are not simply one record each */
    sbk_nap *nap;   /* the worker's */
    bool ran_dry;   /* it ended for lack of data */
    bool exhausted; /* what it lacked was items to remove */
};

/* For the sources themselves. */

SBK_HOT void sbk_source_shape(const sbk_source *source, uint32_t choice, sbk_slot *slot)
{
    const sbk_kind *kind = slot->kind = &source->kinds[choice];
    const uint64_t size = slot->request.size = slot->request.bytes = source->mixer.size;
    slot->request.op = kind->op;
    atomic_store_explicit(&slot->shape, size * SBK_DIRECTIONS + kind->role, memory_order_relaxed);
}

sbk_supply sbk_source_claim_metered(sbk_source *source, sbk_slot *slot);

SBK_HOT sbk_supply sbk_source_claim_one(sbk_source *source)
{
    if (SBK_UNLIKELY(source->quota.records == 0))
        return SBK_NONE_LEFT;
    source->quota.records--;
    return SBK_SUPPLIED;
}

/* Claims the quota for the operation that sbk_source_shape has put in the slot. */
SBK_HOT sbk_supply sbk_source_claim(sbk_source *source, sbk_slot *slot)
{
    return SBK_UNLIKELY(source->metered) ? sbk_source_claim_metered(source, slot)
                                         : sbk_source_claim_one(source);
}

/* Undoes that for an operation that has no place. */
static inline void sbk_source_unclaim(sbk_source *source, const sbk_slot *slot)
{
    sbk_quota_settle(&source->quota, slot->claim, (sbk_claim){0});
}

#endif
