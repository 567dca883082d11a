#include "sbk-run/source/generator.h"

#include "base/clock.h"

static sbk_supply next_placed(sbk_source *source, sbk_slot *slot)
{
    sbk_generator *self = (sbk_generator *)source;
    sbk_picker *picker = &self->pickers[source->mixer.choice];
    sbk_source_shape(source, source->mixer.choice, slot);
    const sbk_supply supply = sbk_source_claim(source, slot);
    if (supply != SBK_SUPPLIED)
        return supply;
    slot->sequence = picker->picked;
    if (picker->pick && !sbk_generator_place(self->items, picker, &slot->request)) {
        sbk_source_unclaim(source, slot);
        source->ran_dry = true;
        return SBK_NONE_LEFT;
    }
    sbk_mixer_advance(&source->mixer);
    return SBK_SUPPLIED;
}

static sbk_supply next_unplaced(sbk_source *source, sbk_slot *slot)
{
    sbk_source_shape(source, source->mixer.choice, slot);
    const sbk_supply supply = sbk_source_claim(source, slot);
    if (supply == SBK_SUPPLIED)
        sbk_mixer_advance(&source->mixer);
    return supply;
}

/* Every slot starts out with the first operation, and here all are like it. */
static sbk_supply next_alike(sbk_source *source, sbk_slot *slot)
{
    return sbk_source_claim(source, slot);
}

static void wait_for_quota(sbk_source *source)
{
    sbk_nap_for(source->nap, SBK_MILLISECOND);
}

sbk_generator *sbk_generator_new(const sbk_source *base, uint32_t choices, sbk_items *items,
                                 bool placed)
{
    const bool alike = choices == 1 && base->mixer.sizing == SBK_SIZED_ALIKE;
    sbk_generator *self = sbk_alloc_aligned(
        SBK_CACHE_LINE, sizeof *self + choices * sizeof(sbk_picker) + SBK_CACHE_LINE);
    self->source = *base;
    self->source.next = placed ? next_placed : alike ? next_alike : next_unplaced;
    self->source.wait = wait_for_quota;
    self->items = items;
    return self;
}
