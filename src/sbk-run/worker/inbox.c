#include "sbk-run/worker/inbox.h"

#include "base/memory.h"
#include "sbk-run/journal.h"
#include "sbk-run/run.h"
#include "sbk-run/timer.h"

/* Allows for nodes that were released a moment before this one. */
#define EARLY_START_NS SBK_MILLISECOND

static void mismatch(sbk_slot *slot, const char *how)
{
    slot->inbox.wrong = true;
    sbk_fail(sbk_slot_blame(slot, "verify"), "%s", how);
}

static void note_write_time(sbk_slot *slot, const uint8_t *data, size_t size)
{
    const sbk_run *run = &sbk_the_run;
    const sbk_request *request = &slot->request;
    const size_t skip = request->partial ? (size_t)(-request->position % SBK_UNIT) : 0;
    const uint64_t now = sbk_run_cluster_time(run, slot->start_ns);
    uint64_t entry[] = {size, 0};
    if (size <= skip || (request->partial && size < skip + SBK_UNIT_HEADER))
        return;
    const uint64_t earliest = run->cluster_start_ns - 2 * run->clock_error_ns - EARLY_START_NS;
    if (sbk_payload_time(data + skip, size - skip, now, &entry[1]) && entry[1] >= earliest)
        sbk_buffer_append(&slot->inbox.times, entry, sizeof entry);
    else
        slot->inbox.earlier++;
}

/* A file is verified in one piece. Where trims run alongside, zeros are right too. */
static void verify_range(sbk_slot *slot, const uint8_t *data, size_t size)
{
    const sbk_run *run = &sbk_the_run;
    const bool trimmed = sbk_plan_effects(&run->plan) & SBK_EFFECT(SBK_REMOVES);
    sbk_error error;
    if (sbk_verify_range(slot->request.offset, data, size, trimmed, &error) != 0)
        mismatch(slot, error.text);
}

static void verify_value(sbk_slot *slot, const uint8_t *data, size_t size, bool last)
{
    const sbk_request *request = &slot->request;
    if (!slot->inbox.continued)
        slot->inbox.check = (sbk_value_check){request->identity, request->partial,
                                              request->partial ? request->position : 0};
    sbk_error error;
    const int result = sbk_verify_value(&slot->inbox.check, data, size, last, &error);
    if (result < 0)
        mismatch(slot, error.text);
    if (result > 0) {
        sbk_journal_count("too-short-to-verify", 1);
        sbk_journal_finding("unverified",
                            "some ranges held no payload header and were not checked; a range of "
                            "%d bytes always holds one",
                            SBK_UNIT_MAX);
    }
}

static void examine_piece(sbk_slot *slot, const uint8_t *data, size_t size, bool last)
{
    const sbk_run *run = &sbk_the_run;
    if (run->end_to_end && !slot->inbox.continued)
        note_write_time(slot, data, size);
    if (run->plan.job.verify && !slot->inbox.wrong) {
        if (run->plan.can.addressing == SBK_BYTES)
            verify_range(slot, data, size);
        else
            verify_value(slot, data, size, last);
    }
    slot->inbox.continued = !last;
}

static void examine_received(sbk_slot *slot, bool finished)
{
    sbk_inbox *inbox = &slot->inbox;
    const uint8_t *bytes = sbk_buffer_reserve(&inbox->bytes, 0) - inbox->bytes.size;
    size_t start = 0, end;
    for (size_t at = 0; at < inbox->ends.size; at += sizeof end, start = end) {
        memcpy(&end, inbox->ends.data + at, sizeof end);
        examine_piece(slot, bytes + start, end - start, true);
    }
    const size_t rest = inbox->bytes.size - start;
    if (finished ? rest > 0 || inbox->continued : rest >= SBK_VERIFY_LEAD) {
        examine_piece(slot, bytes + start, rest, finished);
        start += rest;
    }
    sbk_buffer_drop(&inbox->bytes, start);
    inbox->ends.size = 0;
}

void sbk_inbox_receive(sbk_request *request, const void *data, size_t size, bool last)
{
    const sbk_job *job = &sbk_the_run.plan.job;
    sbk_slot *slot = sbk_slot_of(request);
    sbk_inbox *inbox = &slot->inbox;
    if (!job->wants_data)
        return;
    if (!data) {
        sbk_inbox_empty(inbox);
        return;
    }
    inbox->used = true;
    /* Without -verify only a value's start is looked at, which is quicker done than copied. */
    if (!job->verify && inbox->bytes.size == 0 &&
        (last || inbox->continued || size >= SBK_VERIFY_LEAD)) {
        examine_piece(slot, data, size, last);
        return;
    }
    sbk_buffer_append(&inbox->bytes, data, size);
    if (last)
        sbk_buffer_append(&inbox->ends, &inbox->bytes.size, sizeof inbox->bytes.size);
    if (!job->verify || inbox->bytes.size > SBK_LARGEST_HELD)
        examine_received(slot, false);
}

void sbk_inbox_empty(sbk_inbox *inbox)
{
    inbox->bytes.size = inbox->ends.size = inbox->times.size = 0;
    inbox->used = inbox->continued = inbox->wrong = false;
    inbox->earlier = 0;
}

void sbk_inbox_examine(sbk_request *request)
{
    const sbk_run *run = &sbk_the_run;
    sbk_slot *slot = sbk_slot_of(request);
    if (slot->inbox.used || !request->buffer)
        examine_received(slot, true);
    else
        examine_piece(slot, request->buffer, (size_t)SBK_MIN(request->bytes, request->size), true);
    if (!run->plan.job.verify || slot->inbox.wrong)
        return;
    if (request->bytes == 0 && !request->partial)
        mismatch(slot, "the value is empty");
    /* Only a reader that follows a writer knows that a newer version must be there. */
    if (slot->inbox.earlier > 0 && run->plan.can.addressing != SBK_MESSAGES)
        mismatch(slot, "it holds a stale version, from before this run's write");
}
