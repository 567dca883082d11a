#include "issue.h"

#include "base/memory.h"
#include "layout.h"

#define LARGEST_BATCH 1024

static void set_operation(const sbk_worker *worker, sbk_slot *slot, uint32_t choice)
{
    const sbk_run *run = worker->run;
    sbk_request *request = &slot->request;
    request->op = worker->group->plan->ops[choice];
    slot->flags = run->driver.hooks.operations[request->op].flags;
    request->buffer = run->target.streams ? NULL : slot->buffer;
    request->writer = worker->info.cluster_number;
    request->max_records = 1;
    request->identity = request->position = 0;
    request->partial = false;
    slot->buffer_holds_payload &= !(slot->flags & SBK_OP_RECEIVES);
    slot->rereads = 0;
}

static sbk_payload choose_payload(sbk_worker *worker, const sbk_slot *slot)
{
    const sbk_request *request = &slot->request;
    const sbk_run *run = worker->run;
    const sbk_run_options *options = &run->plan.options;
    sbk_payload payload = {.size = request->size,
                           .compressibility = (uint8_t)options->compressibility,
                           .timed = run->end_to_end,
                           .anywhere = options->dedupable};
    /* The start of a file must be SBK's mark, which a record too small for a header cannot be. */
    if (run->target.addressing == SBK_BYTES && request->size < SBK_UNIT_HEADER)
        payload.anywhere &= request->offset >= SBK_UNIT_HEADER;
    const uint64_t unique = worker->stamp += SBK_GOLDEN;
    if (!payload.anywhere)
        payload.place = run->target.addressing == SBK_BYTES ? request->offset
                        : request->identity                 ? sbk_place_of(request->identity)
                                                            : unique;
    if (payload.timed)
        payload.stamp = sbk_run_cluster_time(run, worker->group->paced ? slot->due_ns : sbk_now());
    else
        payload.stamp = payload.anywhere ? options->seed : unique;
    return payload;
}

/* Records of odd sizes can cut into the header at the start of a file, which is SBK's mark. */
static void keep_mark(const sbk_run *run, sbk_slot *slot)
{
    const sbk_request *request = &slot->request;
    if (request->offset >= SBK_UNIT_HEADER || request->size < SBK_UNIT_HEADER ||
        run->plan.sizes.granule >= SBK_UNIT_HEADER || run->end_to_end)
        return;
    sbk_payload_fill(&sbk_file_mark, request->offset, slot->buffer,
                     (size_t)(SBK_UNIT_HEADER - request->offset));
    slot->buffer_holds_payload = false;
}

void sbk_issue_payload(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_target *target = &worker->run->target;
    sbk_request *request = &slot->request;
    const sbk_payload payload = choose_payload(worker, slot);
    const bool same = slot->buffer_holds_payload && payload.anywhere && !payload.timed &&
                      slot->payload.anywhere && payload.size == slot->payload.size;
    const bool held = !target->streams || payload.size <= SBK_LARGEST_HELD;
    slot->payload = payload;
    slot->buffer_holds_payload = held;
    request->buffer = held ? slot->buffer : NULL;
    if (!held)
        return;
    if (target->addressing == SBK_BYTES) {
        if (!same)
            sbk_payload_fill_file(&payload, slot->buffer);
        keep_mark(worker->run, slot);
    } else if (!same) {
        sbk_payload_fill(&payload, 0, slot->buffer, (size_t)payload.size);
    }
}

/* How many records a request may stand for: a fair part of what is left, where it can be a batch.
 */
static uint64_t batch_size(const sbk_worker *worker, const sbk_slot *slot, uint64_t left)
{
    const sbk_run *run = worker->run;
    if (!(slot->flags & SBK_OP_RECEIVES) || run->target.addressing != SBK_MESSAGES ||
        worker->group->paced || worker->bytes != SBK_UNLIMITED)
        return 1;
    const uint64_t takers = (uint64_t)worker->depth * (worker->pooled ? run->plan.job.readers : 1);
    return SBK_MAX(SBK_MIN(left / takers, LARGEST_BATCH), 1);
}

static sbk_choice claim_from_pool(sbk_worker *worker, sbk_slot *slot)
{
    sbk_group *group = worker->group;
    uint64_t left = atomic_load(&group->pool);
    do {
        /* Another reader may yet hand back a claim for which it gets no messages. */
        if (left == 0)
            return atomic_load(&group->pool_used) < worker->run->plan.records ? SBK_NOT_YET
                                                                              : SBK_NONE_LEFT;
        slot->claimed = batch_size(worker, slot, left);
    } while (!atomic_compare_exchange_weak(&group->pool, &left, left - slot->claimed));
    return SBK_CHOSEN;
}

static sbk_choice claim(sbk_worker *worker, sbk_slot *slot)
{
    if (worker->pooled)
        return claim_from_pool(worker, slot);
    if (worker->records == 0 || worker->bytes == 0)
        return SBK_NONE_LEFT;
    slot->claimed = batch_size(worker, slot, worker->records);
    if (worker->records != SBK_UNLIMITED)
        worker->records -= slot->claimed;
    return SBK_CHOSEN;
}

static void hand_back(sbk_worker *worker, const sbk_slot *slot, uint64_t used)
{
    used = SBK_MIN(used, slot->claimed);
    if (worker->pooled) {
        atomic_fetch_add(&worker->group->pool, slot->claimed - used);
        atomic_fetch_add(&worker->group->pool_used, used);
    } else if (worker->records != SBK_UNLIMITED) {
        worker->records += slot->claimed - used;
    }
}

static sbk_choice place(sbk_worker *worker, sbk_slot *slot, uint32_t choice)
{
    if (worker->lanes && sbk_layout_needs_data(worker->run, slot->flags))
        return sbk_follow_next(worker, &slot->request);
    if (sbk_picker_next(&worker->pickers[choice], &slot->request))
        return SBK_CHOSEN;
    worker->ran_dry = true;
    worker->exhausted = slot->flags & SBK_OP_CONSUMES;
    return SBK_NONE_LEFT;
}

void sbk_issue_hold(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_role role = sbk_role_of(slot->flags);
    slot->busy = true;
    sbk_gauge_add(&worker->pending[role], 1);
    sbk_gauge_add(&worker->pending_bytes[role], slot->request.size);
}

static void charge(sbk_worker *worker, sbk_slot *slot)
{
    sbk_request *request = &slot->request;
    request->max_records = slot->claimed;
    worker->issued++;
    if (worker->bytes != SBK_UNLIMITED) {
        slot->charged = SBK_MIN(worker->bytes, request->size);
        worker->bytes -= slot->charged;
    }
    if (worker->group->paced) {
        slot->due_ns = worker->schedule.due_ns;
        sbk_schedule_advance(&worker->schedule, request->size);
        sbk_gauge_set(&worker->due_ns, worker->schedule.due_ns);
    }
}

sbk_choice sbk_issue_next(sbk_worker *worker, sbk_slot *slot)
{
    uint32_t position = worker->cycle_position;
    const uint32_t choice = sbk_cycle_next(&worker->group->plan->cycle, &position);
    set_operation(worker, slot, choice);
    sbk_choice outcome = claim(worker, slot);
    if (outcome != SBK_CHOSEN)
        return outcome;
    outcome = place(worker, slot, choice);
    if (outcome != SBK_CHOSEN) {
        hand_back(worker, slot, 0);
        return outcome;
    }
    worker->cycle_position = position;
    charge(worker, slot);
    sbk_issue_hold(worker, slot);
    sbk_issue_data(worker, slot);
    return SBK_CHOSEN;
}

void sbk_issue_wait(sbk_worker *worker)
{
    if (worker->lanes)
        sbk_follow_wait(worker);
    else
        sbk_nap_for(&worker->nap, SBK_MILLISECOND);
}

/* A read that brings nothing keeps its charge, or the run might never end. */
static void correct_charge(sbk_worker *worker, const sbk_slot *slot)
{
    const sbk_request *request = &slot->request;
    if (request->status != SBK_OK || request->bytes == 0 || !(slot->flags & SBK_OP_RECEIVES))
        return;
    const uint64_t before = worker->bytes + slot->charged;
    worker->bytes = before - SBK_MIN(before, request->bytes);
}

void sbk_issue_release(sbk_worker *worker, sbk_slot *slot, uint64_t used)
{
    const sbk_role role = sbk_role_of(slot->flags);
    slot->busy = false;
    sbk_gauge_add(&worker->pending[role], -UINT64_C(1));
    sbk_gauge_add(&worker->pending_bytes[role], -slot->request.size);
    hand_back(worker, slot, used);
    if (worker->run->plan.weighs_reads)
        correct_charge(worker, slot);
}
