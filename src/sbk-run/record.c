#include "record.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "host.h"
#include "journal.h"

/* A read that overlaps a write may see part of each, so a mismatch must persist to count. */
#define MOST_REREADS 24
#define HASTY_REREADS 8
#define MOST_PATIENT_FAILURES 3
/* Overdue operations whose ages differ by less than this share a record. */
#define AGE_RESOLUTION 0.0005

static uint32_t endpoint_count(const sbk_run *run)
{
    return SBK_MAX(run->target.endpoint_count, 1);
}

static bool is_paced(const sbk_run *run, uint32_t op)
{
    for (const sbk_group *group = run->groups; group < run->groups + SBK_GROUPS; group++)
        for (uint32_t i = 0; i < group->plan->op_count; i++)
            if (group->plan->ops[i] == op)
                return group->paced;
    return false;
}

static uint32_t series_of(const sbk_run *run, uint32_t op, uint32_t endpoint, sbk_outcome outcome,
                          const char *cause)
{
    sbk_series_frame series = {.outcome = outcome, .paced = is_paced(run, op), .cause = cause};
    series.endpoint = endpoint < run->target.endpoint_count ? run->target.endpoints[endpoint] : "";
    if (op < SBK_MAX_OPERATIONS) {
        series.op = run->driver.hooks.operations[op].name;
        series.role = sbk_role_of(run->driver.hooks.operations[op].flags);
    } else {
        series.op = op == SBK_OP_SYNC ? "sync" : "end-to-end";
        series.role = op == SBK_OP_SYNC ? SBK_ROLE_SYNC : SBK_ROLE_END_TO_END;
    }
    return sbk_journal_series(&series);
}

static inline uint32_t ok_series(const sbk_run *run, uint32_t op, uint32_t endpoint)
{
    const uint32_t endpoints = endpoint_count(run);
    _Atomic uint32_t *known = &run->ok_series[op * endpoints + SBK_MIN(endpoint, endpoints - 1)];
    uint32_t number = atomic_load_explicit(known, memory_order_acquire);
    if (number == 0) {
        number = series_of(run, op, endpoint, SBK_OUTCOME_OK, "") + 1;
        atomic_store_explicit(known, number, memory_order_release);
    }
    return number - 1;
}

void sbk_record_declare(sbk_run *run)
{
    const sbk_job *job = &run->plan.job;
    run->ok_series = sbk_alloc((size_t)SBK_OP_KINDS * endpoint_count(run), sizeof *run->ok_series);
    for (uint32_t op = 0; op < SBK_MAX_OPERATIONS; op++)
        if (job->uses[op])
            ok_series(run, op, 0);
    if (job->sync_every && job->writes && run->driver.hooks.sync)
        ok_series(run, SBK_OP_SYNC, 0);
    if (run->end_to_end)
        ok_series(run, SBK_OP_END_TO_END, 0);
}

static sbk_exemplar_frame describe(const sbk_worker *worker, const sbk_slot *slot,
                                   const sbk_record *record, sbk_description *description)
{
    const sbk_run *run = worker->run;
    const sbk_request *request = &slot->request;
    *description = (sbk_description){0};
    if (request->op != SBK_OP_SYNC) {
        if (run->driver.hooks.describe)
            run->driver.hooks.describe(worker->context, request, description);
        const bool keyed = run->target.addressing == SBK_KEYS;
        if (!*description->key && run->target.addressing != SBK_MESSAGES)
            snprintf(description->key, sizeof description->key, "%s %" PRIu64,
                     keyed ? "key" : "offset", keyed ? request->index : request->offset);
    }
    return (sbk_exemplar_frame){.series = record->series,
                                .worker = worker->id,
                                .end_ns = sbk_run_stream_time(run, record->end_ns),
                                .latency_ns = record->latency_ns,
                                .bytes = record->bytes,
                                .key = description->key,
                                .request_id = description->request_id};
}

void sbk_record_slow(sbk_worker *worker, const sbk_slot *slot, const sbk_record *record)
{
    if (record->end_ns < worker->run->measure_ns)
        return;
    sbk_description description;
    const sbk_exemplar_frame exemplar = describe(worker, slot, record, &description);
    worker->slow_ns = sbk_journal_slow(&exemplar);
}

static void fail_run(sbk_run *run, const sbk_series_frame *series,
                     const sbk_exemplar_frame *example)
{
    /* Drivers often name the key themselves. */
    const bool keyed = *example->key && !strstr(example->message, example->key);
    const bool traced = *example->request_id && !strstr(example->message, example->request_id);
    sbk_run_fail(run, series->cause, "%s%s%s failed%s: %s%s%s%s", series->op, keyed ? " of " : "",
                 keyed ? example->key : "",
                 strcmp(series->cause, "verify") == 0 ? " to verify" : "", example->message,
                 traced ? " (request id " : "", traced ? example->request_id : "",
                 traced ? ")" : "");
}

static void record_failure(sbk_worker *worker, sbk_slot *slot, sbk_record *record)
{
    sbk_run *run = worker->run;
    const sbk_request *request = &slot->request;
    const bool missed = request->status == SBK_MISSING;
    const char *cause = missed ? "miss" : *slot->cause ? slot->cause : "error";
    record->series = series_of(run, request->op, request->endpoint,
                               missed ? SBK_OUTCOME_MISS : SBK_OUTCOME_ERROR, cause);
    record->bytes = 0;
    record->records = 1;
    sbk_ring_put(&worker->ring, record);

    const bool counts = !(missed && run->plan.options.allow_misses);
    const bool fatal = counts && atomic_fetch_add(&run->failures, 1) >= run->plan.max_errors;
    const bool exemplary = counts && sbk_journal_wants_example((uint32_t)record->series);
    if (fatal || exemplary) {
        sbk_description description;
        sbk_exemplar_frame example = describe(worker, slot, record, &description);
        example.message = *slot->cause ? slot->message
                          : missed     ? "it is missing"
                                       : "no cause given";
        if (exemplary)
            sbk_journal_example(&example);
        if (fatal)
            fail_run(run, sbk_journal_series_at(record->series), &example);
    }
    *slot->cause = '\0';
}

static void record_end_to_end(sbk_worker *worker, const sbk_slot *slot, uint64_t end_ns)
{
    const sbk_run *run = worker->run;
    const sbk_buffer *times = &slot->inbox.times;
    const uint64_t arrival_ns = sbk_run_cluster_time(run, end_ns);
    sbk_record record = {.end_ns = end_ns, .records = 1};
    record.series = ok_series(run, SBK_OP_END_TO_END, slot->request.endpoint);
    uint64_t entry[2];
    for (size_t at = 0; at < times->size; at += sizeof entry) {
        memcpy(entry, times->data + at, sizeof entry);
        record.bytes = slot->request.records == 1 ? slot->request.bytes : entry[0];
        record.latency_ns = arrival_ns > entry[1] ? arrival_ns - entry[1] : 0;
        sbk_ring_put(&worker->ring, &record);
    }
}

static void count_messages(sbk_worker *worker, const sbk_slot *slot)
{
    const sbk_run *run = worker->run;
    uint64_t count = slot->request.records;
    if (run->target.addressing == SBK_MESSAGES)
        count -= SBK_MIN(count, slot->inbox.earlier);
    if (worker->group == &run->groups[SBK_READERS]
            ? slot->flags & (SBK_OP_RECEIVES | SBK_OP_EXISTING)
            : slot->request.op == run->followed_op)
        sbk_gauge_add(&worker->messages, count);
}

static bool is_provisional(const sbk_worker *worker, const sbk_slot *slot)
{
    return worker->run->target.transactional && (slot->flags & SBK_OP_WRITE) &&
           slot->request.op != SBK_OP_SYNC;
}

void sbk_record_transaction(sbk_worker *worker, const char *failure)
{
    sbk_run *run = worker->run;
    sbk_buffer *held = &worker->uncommitted;
    const uint64_t count = held->size / sizeof(sbk_record);
    for (size_t at = 0; at < held->size; at += sizeof(sbk_record)) {
        sbk_record record;
        memcpy(&record, held->data + at, sizeof record);
        if (failure) {
            sbk_series_frame series = *sbk_journal_series_at(record.series);
            series.outcome = SBK_OUTCOME_ERROR;
            series.cause = failure;
            record.series = sbk_journal_series(&series);
            record.bytes = 0;
        }
        sbk_ring_put(&worker->ring, &record);
    }
    held->size = 0;
    if (!failure || count == 0)
        return;
    if (run->follows)
        sbk_gauge_add(&worker->messages, -count);
    const uint64_t before = atomic_fetch_add(&run->failures, count);
    if (before <= run->plan.max_errors && count > run->plan.max_errors - before)
        sbk_run_fail(run, failure, "%" PRIu64 " writes were not committed", count);
}

static void record_success(sbk_worker *worker, const sbk_slot *slot, sbk_record *record)
{
    const sbk_request *request = &slot->request;
    sbk_ring *ring = &worker->ring;
    record->series = ok_series(worker->run, request->op, request->endpoint);
    const sbk_record *last = &ring->last;
    if (is_provisional(worker, slot)) {
        sbk_buffer_append(&worker->uncommitted, record, sizeof *record);
        sbk_engine_host.progress(NULL, 0, 0);
    } else if (record->series == last->series && record->bytes == last->bytes &&
               record->records == last->records && record->wait_ns == last->wait_ns &&
               record->ttfb_ns == last->ttfb_ns && record->end_ns >= last->end_ns) {
        sbk_ring_put_alike(ring, record->end_ns, record->latency_ns);
    } else {
        sbk_ring_put(ring, record);
    }
    if (record->latency_ns > worker->slow_ns)
        sbk_record_slow(worker, slot, record);
    if (slot->inbox.times.size > 0)
        record_end_to_end(worker, slot, record->end_ns);
}

static uint64_t time_between(uint64_t from_ns, uint64_t to_ns)
{
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

static sbk_record record_of(sbk_worker *worker, const sbk_slot *slot, uint64_t end_ns)
{
    const sbk_request *request = &slot->request;
    sbk_record record = {.end_ns = request->completed_ns ? request->completed_ns : end_ns,
                         .bytes = request->bytes,
                         .records = request->records};
    record.latency_ns = time_between(slot->start_ns, record.end_ns);
    if (request->first_byte_ns)
        record.ttfb_ns = SBK_MAX(time_between(slot->start_ns, request->first_byte_ns), 1);
    if (worker->group->paced && request->op != SBK_OP_SYNC) {
        worker->late_ns = record.wait_ns = time_between(slot->due_ns, slot->start_ns);
        sbk_schedule_correct(&worker->schedule, request->size, request->bytes);
    }
    return record;
}

/*
 * A writer that lost its CPU in mid-copy leaves the record torn until it runs again, so the pauses
 * double, to two seconds in all. They are dropped once it is plain that the data is bad.
 */
static void pause_before_reread(const sbk_run *run, uint32_t rereads)
{
    if (rereads > HASTY_REREADS && atomic_load(&run->failures) < MOST_PATIENT_FAILURES)
        sbk_sleep_ns(SBK_SECOND >> (MOST_REREADS - rereads));
}

/* Returns false if the data must be read again. */
static bool examine(const sbk_run *run, sbk_slot *slot)
{
    sbk_inbox_examine(slot);
    if (!slot->inbox.wrong)
        return true;
    if (run->target.addressing == SBK_BYTES && run->plan.job.writes &&
        slot->rereads++ < MOST_REREADS) {
        sbk_journal_count("verify-rereads", 1);
        *slot->cause = '\0';
        pause_before_reread(run, slot->rereads);
        return false;
    }
    slot->request.status = SBK_FAILED;
    return true;
}

static sbk_sequel settle(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns)
{
    const sbk_run *run = worker->run;
    const sbk_request *request = &slot->request;
    if (request->status == SBK_END)
        return SBK_NO_MORE;
    if (request->status == SBK_EMPTY || request->status == SBK_TIMEOUT) {
        if (!sbk_worker_cancelled(worker))
            sbk_gauge_add(&worker->timeouts[sbk_role_of(slot->flags)], 1);
        return SBK_TRY_AGAIN;
    }
    if (request->status != SBK_OK && sbk_worker_cancelled(worker))
        return SBK_TRY_AGAIN; /* it will not be: it counts as unfinished */
    const bool delivered = request->status == SBK_OK;
    if (delivered && run->plan.job.wants_data && (slot->flags & SBK_OP_RECEIVES) &&
        !examine(run, slot))
        return SBK_TRY_AGAIN;
    sbk_record record = record_of(worker, slot, end_ns);
    if (request->status == SBK_OK)
        record_success(worker, slot, &record);
    else
        record_failure(worker, slot, &record);
    if (delivered && run->follows)
        count_messages(worker, slot);
    return SBK_RECORDED;
}

sbk_sequel sbk_record_completion(sbk_worker *worker, sbk_slot *slot, uint64_t end_ns)
{
    const sbk_sequel sequel = settle(worker, slot, end_ns);
    if (worker->run->plan.job.wants_data)
        sbk_inbox_discard(&slot->request);
    return sequel;
}

static void put_overdue(sbk_worker *worker, uint32_t op, uint64_t count, uint64_t due_ns,
                        uint64_t now_ns)
{
    const sbk_record record = {.end_ns = now_ns,
                               .series = series_of(worker->run, op, 0, SBK_OUTCOME_OVERDUE, ""),
                               .records = count,
                               .wait_ns = time_between(due_ns, now_ns)};
    sbk_ring_put(&worker->ring, &record);
}

void sbk_record_unfinished(sbk_worker *worker, const sbk_slot *slot)
{
    if (worker->group->paced)
        put_overdue(worker, slot->request.op, 1, slot->due_ns, sbk_now());
}

/* Records `count` operations of one age, each under the kind that the cycle gives it. */
static void put_overdue_mix(sbk_worker *worker, uint64_t count, uint64_t due_ns, uint64_t now_ns)
{
    const sbk_group_plan *plan = worker->group->plan;
    const uint64_t rounds = count / plan->cycle.length, rest = count % plan->cycle.length;
    uint64_t counts[SBK_MAX_OPERATIONS] = {0};
    for (uint32_t i = 0; rounds > 0 && i < plan->cycle.length; i++)
        counts[plan->cycle.order[i]] += rounds;
    for (uint64_t i = 0; i < rest; i++)
        counts[sbk_cycle_next(&plan->cycle, &worker->cycle_position)]++;
    for (uint32_t choice = 0; choice < plan->op_count; choice++)
        if (counts[choice] > 0)
            put_overdue(worker, plan->ops[choice], counts[choice], due_ns, now_ns);
}

/* How many more operations the worker's limits would have allowed. */
static uint64_t operations_left(const sbk_worker *worker)
{
    if (worker->pooled)
        return sbk_portion(atomic_load(&worker->group->pool), worker->group->plan->workers,
                           worker->info.number);
    if (worker->bytes == SBK_UNLIMITED)
        return worker->records;
    const double by_bytes = ceil((double)worker->bytes / worker->run->plan.sizes.mean);
    return by_bytes < (double)worker->records ? (uint64_t)by_bytes : worker->records;
}

void sbk_record_overdue(sbk_worker *worker, uint64_t until_ns)
{
    const uint64_t now_ns = sbk_now(), first_ns = worker->schedule.due_ns;
    const double interval_ns = worker->schedule.interval_ns;
    const uint64_t due = sbk_schedule_count_due(interval_ns, first_ns, SBK_MIN(until_ns, now_ns));
    const uint64_t left = operations_left(worker);
    worker->overdue = SBK_MIN(due, left);
    if (worker->overdue > 0)
        worker->late_ns = now_ns - first_ns;
    for (uint64_t done = 0, count; done < worker->overdue; done += count) {
        const double age_ns = (double)(now_ns - first_ns) - (double)done * interval_ns;
        count = 1 + (uint64_t)(age_ns * AGE_RESOLUTION / interval_ns);
        count = SBK_MIN(count, worker->overdue - done);
        const double middle = (double)done + (double)(count - 1) / 2;
        put_overdue_mix(worker, count, first_ns + (uint64_t)(middle * interval_ns), now_ns);
    }
}
