#include "sbk-run/source/churner.h"

#include "base/clock.h"

#define POLL_NS (100 * SBK_MICROSECOND)

typedef struct churner {
    sbk_source source;
    sbk_live *live;
    sbk_live_user user;
    int refill;
    const _Atomic uint32_t *suppliers;
    uint64_t postponed[SBK_MAX_OPERATIONS], postponed_count;
    uint32_t resumed; /* the choice that was last taken up again */
} churner;

/* The mixer's choice, unless that is a create which was done early. */
static uint32_t choose(churner *self)
{
    if ((int)self->source.mixer.choice != self->refill || self->postponed_count == 0)
        return self->source.mixer.choice;
    while (self->postponed[self->resumed] == 0)
        self->resumed = (self->resumed + 1) % SBK_MAX_OPERATIONS;
    return self->resumed;
}

static sbk_live_answer lease(churner *self, sbk_slot *slot)
{
    return slot->kind->effect == SBK_NO_EFFECT
               ? SBK_LIVE_LEASED
               : sbk_live_lease(self->live, &self->user, &slot->lease, &slot->request);
}

static sbk_supply next(sbk_source *source, sbk_slot *slot)
{
    churner *self = (churner *)source;
    const uint32_t scheduled = source->mixer.choice;
    uint32_t choice = choose(self);
    sbk_source_shape(source, choice, slot);
    const sbk_supply supply = sbk_source_claim(source, slot);
    if (supply != SBK_SUPPLIED)
        return supply;
    /* Read first: a supplier's last item is in the set before that supplier is gone. */
    const bool supplied = self->suppliers && atomic_load(self->suppliers) > 0;
    sbk_live_answer answer = lease(self, slot);
    if (answer == SBK_LIVE_EMPTY && self->refill >= 0) {
        choice = (uint32_t)self->refill;
        sbk_source_shape(source, choice, slot);
        answer = lease(self, slot);
    }
    if (answer != SBK_LIVE_LEASED) {
        sbk_source_unclaim(source, slot);
        source->exhausted = answer == SBK_LIVE_EMPTY && !supplied;
        source->ran_dry = source->exhausted || answer == SBK_LIVE_PASS_OVER;
        return source->ran_dry ? SBK_NONE_LEFT : SBK_NOT_YET;
    }
    if (choice != scheduled) {
        const bool resumes = (int)scheduled == self->refill;
        self->postponed[resumes ? choice : scheduled] += resumes ? UINT64_MAX : 1;
        self->postponed_count += resumes ? UINT64_MAX : 1;
    }
    sbk_mixer_advance(&source->mixer);
    return SBK_SUPPLIED;
}

static void done(sbk_source *source, sbk_slot *slot, bool succeeded)
{
    if (slot->kind->effect != SBK_NO_EFFECT)
        sbk_live_return(((churner *)source)->live, &slot->lease, &slot->request, succeeded);
}

static void wait_for_item(sbk_source *source)
{
    sbk_nap_for(source->nap, POLL_NS);
}

sbk_source *sbk_churner_new(const sbk_source *base, sbk_live *live, int refill,
                            const _Atomic uint32_t *suppliers, uint64_t seed)
{
    churner *self = sbk_alloc_aligned(SBK_CACHE_LINE, sizeof *self + SBK_CACHE_LINE);
    *self = (churner){*base, live, {seed}, refill, suppliers};
    self->source.next = next;
    self->source.done = done;
    self->source.wait = wait_for_item;
    return &self->source;
}
