#include "follow.h"

#include "base/memory.h"

/* Going to sleep and being woken takes about this long, and would count as end-to-end latency. */
#define SPIN_NS (20 * SBK_MICROSECOND)

static const sbk_picker *followed_picker(const sbk_worker *writer)
{
    uint32_t choice = 0;
    while (writer->group->plan->ops[choice] != writer->run->followed_op)
        choice++;
    return &writer->pickers[choice];
}

/* Writer w and reader r belong together when they are equal modulo this. */
static uint32_t pairings(const sbk_run *run)
{
    return SBK_MIN(run->plan.job.writers, run->plan.job.readers);
}

static void assign_lanes(sbk_worker *reader)
{
    const sbk_run *run = reader->run;
    const sbk_job *job = &run->plan.job;
    const uint32_t period = pairings(run), first = reader->info.number % period;
    reader->lane_count = (uint32_t)sbk_portion(job->writers, period, first);
    reader->lanes = sbk_alloc(reader->lane_count, sizeof *reader->lanes);
    for (uint32_t i = 0; i < reader->lane_count; i++) {
        sbk_worker *writer = &run->workers[first + i * period];
        reader->lanes[i] = (sbk_lane){.writer = writer,
                                      .picker = *followed_picker(writer),
                                      .next = reader->info.number / period,
                                      .step = sbk_portion(job->readers, period, first)};
    }
}

void sbk_follow_assign(sbk_run *run)
{
    for (uint32_t i = 0; i < run->plan.job.readers; i++)
        assign_lanes(&run->groups[SBK_READERS].workers[i]);
}

static void wake_readers(sbk_worker *writer)
{
    const sbk_run *run = writer->run;
    const uint32_t period = pairings(run);
    for (uint32_t r = writer->info.number % period; r < run->plan.job.readers; r += period)
        sbk_nap_wake(&run->groups[SBK_READERS].workers[r].nap);
}

void sbk_follow_publish(sbk_worker *writer)
{
    uint64_t readable = followed_picker(writer)->picked;
    for (const sbk_slot *slot = writer->slots; slot < writer->slots + writer->depth; slot++)
        if (slot->busy && slot->request.op == writer->run->followed_op)
            readable = SBK_MIN(readable, slot->request.sequence);
    /* Sequentially consistent, like the reader's side: one of the two must see the other. */
    atomic_store(&writer->readable, readable);
    if (atomic_load(&writer->awaited) && atomic_exchange(&writer->awaited, false))
        wake_readers(writer);
}

void sbk_follow_finish(sbk_worker *writer)
{
    wake_readers(writer);
}

/* A writer that has gone round its share has overwritten what the reader was about to read. */
static void skip_overwritten(sbk_lane *lane, uint64_t readable)
{
    const sbk_picker *picker = &lane->picker;
    const bool timed = lane->writer->run->plan.records == SBK_UNLIMITED;
    if (timed && picker->space.access == SBK_SEQUENTIAL &&
        picker->space.sizes->kind == SBK_SIZE_FIXED && readable - lane->next > picker->share)
        lane->next += (readable - lane->next - picker->share) / lane->step * lane->step;
}

sbk_choice sbk_follow_next(sbk_worker *reader, sbk_request *request)
{
    sbk_choice choice = SBK_NONE_LEFT;
    for (uint32_t tried = 0; tried < reader->lane_count; tried++) {
        sbk_lane *lane = &reader->lanes[reader->lane_turn];
        reader->lane_turn = reader->lane_turn + 1 == reader->lane_count ? 0 : reader->lane_turn + 1;
        /* In this order: a writer publishes its last write before it finishes. */
        if (atomic_load(&lane->writer->state) != SBK_WORKER_FINISHED)
            choice = SBK_NOT_YET;
        const uint64_t readable = atomic_load(&lane->writer->readable);
        if (lane->next >= readable)
            continue;
        skip_overwritten(lane, readable);
        while (lane->picker.picked <= lane->next)
            sbk_picker_next(&lane->picker, request);
        lane->next += lane->step;
        request->writer = lane->writer->info.cluster_number;
        return SBK_CHOSEN;
    }
    return choice;
}

static bool has_work(const sbk_worker *reader)
{
    for (const sbk_lane *lane = reader->lanes; lane < reader->lanes + reader->lane_count; lane++)
        if (lane->next < atomic_load(&lane->writer->readable))
            return true;
    return false;
}

void sbk_follow_wait(sbk_worker *reader)
{
    for (const uint64_t until = sbk_now() + SPIN_NS; !sbk_nap_is_crowded() && sbk_now() < until;)
        if (has_work(reader))
            return;
    for (uint32_t i = 0; i < reader->lane_count; i++)
        atomic_store(&reader->lanes[i].writer->awaited, true);
    if (!has_work(reader))
        sbk_nap_for(&reader->nap, SBK_SECOND);
}
