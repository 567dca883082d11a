#include "sbk-run/source/follower.h"

#include "base/portion.h"
#include "sbk-run/timer.h"

/* Going to sleep and being woken takes about this long, and would count as end-to-end latency. */
#define SPIN_NS (20 * SBK_MICROSECOND)

struct sbk_feed {
    _Atomic uint64_t readable; /* how many of the writer's first writes may be followed */
    _Atomic bool awaited;      /* a reader sleeps until that grows */
    _Atomic bool closed;
    _Alignas(SBK_CACHE_LINE) const sbk_generator *writer;
    uint32_t choice;
    sbk_nap **readers;
    size_t reader_count, reader_capacity;
};

/* A reader's view of one writer: every `step`-th of its writes, starting with `next`. */
typedef struct lane {
    sbk_feed *feed;
    sbk_mixer mixer;
    sbk_picker picker;
    uint64_t next, step;
    uint32_t writer;
} lane;

typedef struct follower {
    sbk_source source;
    const sbk_items *items;
    bool may_skip;
    uint32_t lane_count, turn;
    lane lanes[];
} follower;

sbk_feed *sbk_feed_new(const sbk_generator *writer, uint32_t choice)
{
    sbk_feed *feed = sbk_alloc_aligned(SBK_CACHE_LINE, sizeof *feed);
    feed->writer = writer;
    feed->choice = choice;
    return feed;
}

static void wake_readers(const sbk_feed *feed)
{
    for (size_t i = 0; i < feed->reader_count; i++)
        sbk_nap_wake(feed->readers[i]);
}

void sbk_feed_publish(sbk_feed *feed, const sbk_slot *slots, uint32_t depth)
{
    const sbk_kind *followed = &feed->writer->source.kinds[feed->choice];
    uint64_t readable = feed->writer->pickers[feed->choice].picked;
    for (const sbk_slot *slot = slots; slot < slots + depth; slot++)
        if (sbk_slot_is_busy(slot) && slot->kind == followed)
            readable = SBK_MIN(readable, slot->sequence);
    /* Sequentially consistent, like the reader's side: one of the two must see the other. */
    atomic_store(&feed->readable, readable);
    if (atomic_load(&feed->awaited) && atomic_exchange(&feed->awaited, false))
        wake_readers(feed);
}

void sbk_feed_close(sbk_feed *feed)
{
    atomic_store(&feed->closed, true);
    wake_readers(feed);
}

/* Gives the request the place and size of the lane's next write. */
static void repeat_write(const follower *self, lane *from, uint64_t readable, sbk_request *request)
{
    sbk_picker *picker = &from->picker;
    const bool laps = picker->space.access == SBK_SEQUENTIAL && !picker->space.spans;
    if (self->may_skip && laps && readable - from->next > picker->share)
        from->next += (readable - from->next - picker->share) / from->step * from->step;
    for (; picker->picked <= from->next; sbk_mixer_advance(&from->mixer)) {
        if (from->mixer.choice == from->feed->choice) {
            request->size = request->bytes = from->mixer.size;
            sbk_generator_place(self->items, picker, request);
        }
    }
    from->next += from->step;
    request->writer = from->writer;
}

static sbk_supply follow(follower *self, sbk_request *request)
{
    sbk_supply supply = SBK_NONE_LEFT;
    for (uint32_t tried = 0; tried < self->lane_count; tried++) {
        lane *from = &self->lanes[self->turn];
        self->turn = self->turn + 1 == self->lane_count ? 0 : self->turn + 1;
        /* In this order: a writer publishes its last write before it closes its feed. */
        if (!atomic_load(&from->feed->closed))
            supply = SBK_NOT_YET;
        const uint64_t readable = atomic_load(&from->feed->readable);
        if (from->next < readable) {
            repeat_write(self, from, readable, request);
            return SBK_SUPPLIED;
        }
    }
    return supply;
}

/* Only time limits a follower, so it claims nothing. */
static sbk_supply next(sbk_source *source, sbk_slot *slot)
{
    sbk_source_shape(source, source->mixer.choice, slot);
    const sbk_supply supply = slot->kind->effect == SBK_NO_EFFECT
                                  ? SBK_SUPPLIED
                                  : follow((follower *)source, &slot->request);
    if (supply == SBK_SUPPLIED) {
        source->quota.records--;
        sbk_mixer_advance(&source->mixer);
    }
    return supply;
}

static bool has_work(const follower *self)
{
    for (const lane *each = self->lanes; each < self->lanes + self->lane_count; each++)
        if (each->next < atomic_load(&each->feed->readable))
            return true;
    return false;
}

static void wait_for_writes(sbk_source *source)
{
    const follower *self = (follower *)source;
    for (const uint64_t until = sbk_now() + SPIN_NS; !sbk_nap_is_crowded() && sbk_now() < until;)
        if (has_work(self))
            return;
    for (uint32_t i = 0; i < self->lane_count; i++)
        atomic_store(&self->lanes[i].feed->awaited, true);
    if (!has_work(self))
        sbk_nap_for(source->nap, SBK_SECOND);
}

sbk_source *sbk_follower_new(const sbk_source *base, sbk_feed *const *feeds, uint32_t writers,
                             uint32_t number, uint32_t readers, bool may_skip)
{
    /* Writer w and reader r belong together when they are equal modulo this. */
    const uint32_t period = SBK_MIN(writers, readers), first = number % period;
    const uint32_t lanes = (uint32_t)sbk_portion(writers, period, first);
    follower *self =
        sbk_alloc_aligned(SBK_CACHE_LINE, sizeof *self + lanes * sizeof(lane) + SBK_CACHE_LINE);
    *self = (follower){*base, feeds[0]->writer->items, may_skip, lanes};
    self->source.next = next;
    self->source.wait = wait_for_writes;
    for (uint32_t i = 0; i < lanes; i++) {
        sbk_feed *feed = feeds[first + i * period];
        self->lanes[i] = (lane){feed,
                                feed->writer->source.mixer,
                                feed->writer->pickers[feed->choice],
                                number / period,
                                sbk_portion(readers, period, first),
                                first + i * period};
        feed->readers = sbk_grow((void *)feed->readers, &feed->reader_capacity,
                                 feed->reader_count + 1, sizeof(sbk_nap *));
        feed->readers[feed->reader_count++] = base->nap;
    }
    return &self->source;
}
