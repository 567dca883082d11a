#include "sbk-run/source/generator.h"

#include "base/clock.h"

/* The arguments are constants: whether operations differ in kind or size, and have a place. */
SBK_HOT sbk_supply generate(sbk_source *source, sbk_slot *slot, bool varied, bool placed)
{
    sbk_generator *self = (sbk_generator *)source;
    sbk_picker *picker = &self->pickers[varied ? source->mixer.choice : 0];
    if (varied)
        sbk_source_shape(source, source->mixer.choice, slot);
    const sbk_supply supply =
        varied ? sbk_source_claim(source, slot) : sbk_source_claim_one(source);
    if (supply != SBK_SUPPLIED)
        return supply;
    if (placed && (!varied || picker->pick)) {
        slot->sequence = picker->picked;
        if (!sbk_generator_place(self->items, picker, &slot->request)) {
            sbk_source_unclaim(source, slot);
            source->ran_dry = true;
            return SBK_NONE_LEFT;
        }
    }
    if (varied)
        sbk_mixer_advance(&source->mixer);
    return SBK_SUPPLIED;
}

static sbk_supply next_placed(sbk_source *source, sbk_slot *slot)
{
    return generate(source, slot, false, true);
}

static sbk_supply next_varied(sbk_source *source, sbk_slot *slot)
{
    return generate(source, slot, true, false);
}

static sbk_supply next_varied_and_placed(sbk_source *source, sbk_slot *slot)
{
    return generate(source, slot, true, true);
}

static void wait_for_quota(sbk_source *source)
{
    sbk_nap_for(source->nap, SBK_MILLISECOND);
}

sbk_generator *sbk_generator_new(const sbk_source *base, uint32_t choices, sbk_items *items,
                                 bool placed)
{
    const bool alike = choices == 1 && !base->metered && base->mixer.sizing == SBK_SIZED_ALIKE;
    sbk_generator *self = sbk_alloc_aligned(
        SBK_CACHE_LINE, sizeof *self + choices * sizeof(sbk_picker) + SBK_CACHE_LINE);
    self->source = *base;
    placed &= choices > 1 || base->kinds->effect != SBK_NO_EFFECT;
    if (alike)
        self->source.next = placed ? next_placed : NULL;
    else
        self->source.next = placed ? next_varied_and_placed : next_varied;
    self->source.wait = wait_for_quota;
    self->items = items;
    return self;
}
