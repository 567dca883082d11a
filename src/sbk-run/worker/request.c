#include "sbk-run/worker/request.h"

#include "sbk-run/journal.h"
#include "sbk-run/timer.h"

/* A read that overlaps a write may see part of each, so a mismatch must persist to count. */
#define MOST_REREADS 24
#define IMMEDIATE_REREADS 8
#define MOST_FAILURES_TO_WAIT_FOR 3
/* After an empty read, a competing consumer leaves its claim to the others for this long. */
#define YIELD_CLAIM_NS (3 * SBK_MILLISECOND)

static sbk_payload choose_payload(sbk_worker *worker, const sbk_slot *slot)
{
    const sbk_run *run = worker->run;
    const sbk_request *request = &slot->request;
    const sbk_run_options *options = &run->plan.options;
    const bool in_file = run->plan.can.addressing == SBK_BYTES;
    sbk_payload payload = {.size = request->size,
                           .compressibility = (uint8_t)options->compressibility,
                           .timed = run->end_to_end,
                           .anywhere = options->dedupable};
    /* The start of a file must be SBK's mark, which a record too small for a header cannot be. */
    if (in_file && request->size < SBK_UNIT_HEADER)
        payload.anywhere &= request->offset >= SBK_UNIT_HEADER;
    const uint64_t unique = worker->stamp += SBK_GOLDEN;
    if (!payload.anywhere)
        payload.place = in_file             ? request->offset
                        : request->identity ? sbk_place_of(request->identity)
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

static void make_payload(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_capabilities *can = &worker->run->plan.can;
    const sbk_payload payload = choose_payload(worker, slot);
    const bool same = slot->buffer_holds_payload && payload.anywhere && !payload.timed &&
                      slot->payload.anywhere && payload.size == slot->payload.size;
    const bool held = !can->streams || payload.size <= SBK_LARGEST_HELD;
    slot->payload = payload;
    slot->buffer_holds_payload = held;
    slot->request.buffer = held ? slot->buffer : NULL;
    if (!held)
        return;
    if (can->addressing == SBK_BYTES) {
        if (!same)
            sbk_payload_fill_file(&payload, slot->buffer);
        keep_mark(worker->run, slot);
    } else if (!same) {
        sbk_payload_fill(&payload, 0, slot->buffer, (size_t)payload.size);
    }
}

void sbk_request_prepare(sbk_worker *worker, sbk_slot *slot)
{
    const sbk_run *run = worker->run;
    if (run->driver.hooks.identify)
        run->driver.hooks.identify(worker->context, &slot->request);
    if (slot->kind->flags & SBK_OP_SENDS)
        make_payload(worker, slot);
    else if (run->plan.can.streams)
        slot->request.buffer = NULL;
    else if (slot->kind->flags & SBK_OP_RECEIVES)
        slot->buffer_holds_payload = false;
}

/*
 * Returns false if the data must be read again. A writer that lost its CPU in mid-copy leaves the
 * record torn until it runs again, so the pauses double, to two seconds in all. They are dropped
 * once it is plain that the data is bad.
 */
static bool examine(const sbk_worker *worker, sbk_slot *slot)
{
    const sbk_plan *plan = &worker->run->plan;
    sbk_inbox_examine(&slot->request);
    if (!slot->inbox.wrong)
        return true;
    if (plan->can.addressing != SBK_BYTES || !plan->job.writes || slot->rereads++ >= MOST_REREADS) {
        slot->request.status = SBK_FAILED;
        return true;
    }
    sbk_journal_count("verify-rereads", 1);
    *slot->cause = '\0';
    if (slot->rereads > IMMEDIATE_REREADS &&
        sbk_gauge_get(&worker->recorder.meters.errors) < MOST_FAILURES_TO_WAIT_FOR)
        sbk_sleep_ns(SBK_SECOND >> (MOST_REREADS - slot->rereads));
    return false;
}

/* Returns whether the request has an outcome, which it then records. */
static bool record(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns)
{
    const sbk_run *run = worker->run;
    const sbk_status status = slot->request.status;
    if (status != SBK_OK && sbk_run_is_cancelled(run))
        return false;
    if (status == SBK_EMPTY || status == SBK_TIMEOUT)
        sbk_gauge_add(&worker->recorder.timeouts[slot->kind->role], 1);
    if (status == SBK_EMPTY || status == SBK_TIMEOUT || status == SBK_END)
        return false;
    if (status == SBK_OK && run->plan.job.wants_data && (slot->kind->flags & SBK_OP_RECEIVES) &&
        !examine(worker, slot))
        return false;
    const uint64_t wait_ns = worker->group->paced ? sbk_pacer_complete(&worker->pacer, slot) : 0;
    sbk_record_outcome(&worker->recorder, slot, end_ns, wait_ns);
    return true;
}

/* Decides on a request that came back without an outcome. */
static bool may_try_again(const sbk_worker *worker, sbk_status status)
{
    const sbk_quota *quota = &worker->source->quota;
    /* Under -mix, it may be this worker's own next operation that fills or drains the queue. */
    const bool serves_itself = worker->run->plan.can.addressing == SBK_MESSAGES &&
                               worker->info.writes && worker->info.reads;
    if (status == SBK_END || sbk_run_is_cancelled(worker->run) || serves_itself ||
        (status == SBK_EMPTY && quota->pool))
        return false;
    /* A mismatch is followed up even after the end, or the last reads would go unverified. */
    return status == SBK_OK || sbk_now() < sbk_quota_deadline(quota);
}

static void give_up(sbk_worker *worker, const sbk_slot *slot)
{
    const sbk_status status = slot->request.status;
    /* A driver also ends a long transfer that way when the run is stopped. */
    if (status == SBK_END && !atomic_load(&worker->run->stopping)) {
        worker->source->ran_dry = true;
        worker->source->exhausted |= slot->kind->writes > 0;
    } else if (worker->group->paced && (status != SBK_EMPTY || sbk_run_is_cancelled(worker->run))) {
        sbk_record_overdue(&worker->recorder, slot->kind, 1, slot->due_ns, sbk_now());
    }
}

/* An operation that fails or moves nothing keeps its claim, or the run might never end. */
static sbk_claim used_by(sbk_quota *quota, const sbk_slot *slot)
{
    const sbk_request *request = &slot->request;
    if (request->status != SBK_OK)
        return (sbk_claim){1, slot->claim.bytes};
    if (slot->kind->finds_size && request->bytes > 0)
        quota->read_size = SBK_MAX(request->bytes / SBK_MAX(request->records, 1), 1);
    return (sbk_claim){request->records, request->bytes > 0 ? request->bytes : slot->claim.bytes};
}

bool sbk_request_complete(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns)
{
    sbk_source *source = worker->source;
    sbk_request *request = &slot->request;
    const bool recorded = record(worker, slot, end_ns);
    const sbk_status status = request->status;
    if (worker->run->plan.job.wants_data)
        sbk_inbox_empty(&slot->inbox);
    if (!recorded && may_try_again(worker, status)) {
        sbk_request_reset(request);
        return false;
    }
    if (!recorded)
        give_up(worker, slot);
    const bool succeeded = recorded && status == SBK_OK;
    worker->until_sync -= succeeded ? slot->kind->writes : 0;
    sbk_quota_settle(&source->quota, slot->claim,
                     recorded ? used_by(&source->quota, slot) : (sbk_claim){0});
    if (source->done)
        source->done(source, slot, succeeded);
    sbk_slot_set_busy(slot, false);
    sbk_request_reset(request);
    request->identity = request->position = 0;
    request->partial = false;
    slot->rereads = 0;
    if (status == SBK_EMPTY && source->quota.pool && worker->depth == 1)
        sbk_nap_for(&worker->nap, YIELD_CLAIM_NS);
    return true;
}

void sbk_request_publish(sbk_worker *worker)
{
    if (worker->feed && worker->recorder.uncommitted.size == 0)
        sbk_feed_publish(worker->feed, worker->slots, worker->depth);
}
