#include "sbk-run/worker/record.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/journal.h"

#define OP_END_TO_END (SBK_OP_SYNC + 1)
#define MOST_REMEMBERED_FAILURES 64

/* A series of failures that this worker has used. */
typedef struct failure_series {
    uint32_t op, endpoint, id;
    bool wants_examples;
    char cause[sizeof((sbk_slot *)0)->cause];
} failure_series;

static uint32_t endpoint_count(const sbk_run *run)
{
    return SBK_MAX(run->target.endpoint_count, 1);
}

/* The group that does one of the driver's operations, or NULL. */
static const sbk_group *group_of(const sbk_run *run, uint32_t op)
{
    for (const sbk_group *group = run->groups; group < run->groups + SBK_GROUPS; group++)
        for (uint32_t i = 0; i < group->plan->op_count; i++)
            if (group->plan->ops[i] == op)
                return group;
    return NULL;
}

static uint32_t series_of(const sbk_run *run, uint32_t op, uint32_t endpoint, sbk_outcome outcome,
                          const char *cause)
{
    const sbk_group *group = group_of(run, op);
    sbk_series_frame series = {.outcome = outcome, .paced = group && group->paced, .cause = cause};
    series.endpoint = endpoint < run->target.endpoint_count ? run->target.endpoints[endpoint] : "";
    if (op < SBK_MAX_OPERATIONS) {
        series.op = run->plan.operations[op].name;
        series.role =
            run->plan.operations[op].flags & SBK_OP_WRITE ? SBK_ROLE_WRITE : SBK_ROLE_READ;
    } else {
        series.op = op == SBK_OP_SYNC ? "sync" : "end-to-end";
        series.role = op == SBK_OP_SYNC ? SBK_ROLE_SYNC : SBK_ROLE_END_TO_END;
    }
    series.load = group ? (uint64_t)(group - run->groups) : sbk_direction_of((sbk_role)series.role);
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
    run->ok_series =
        sbk_alloc((size_t)(OP_END_TO_END + 1) * endpoint_count(run), sizeof *run->ok_series);
    for (uint32_t op = 0; op < SBK_MAX_OPERATIONS; op++)
        if (job->uses[op])
            ok_series(run, op, 0);
    for (sbk_group *group = run->groups; group < run->groups + SBK_GROUPS; group++)
        for (uint32_t i = 0; i < group->plan->op_count; i++)
            group->kinds[i].series = ok_series(run, group->kinds[i].op, 0);
    if (job->sync_every)
        ok_series(run, SBK_OP_SYNC, 0);
    if (run->end_to_end)
        ok_series(run, OP_END_TO_END, 0);
}

static void put(sbk_recorder *recorder, const sbk_record *record, sbk_role role,
                sbk_outcome outcome)
{
    sbk_ring_put(&recorder->ring, record);
    sbk_meters_count(&recorder->meters, record, role, outcome);
}

static sbk_exemplar_frame describe(const sbk_recorder *recorder, const sbk_slot *slot,
                                   const sbk_record *record, sbk_label *label)
{
    const sbk_run *run = recorder->run;
    const sbk_request *request = &slot->request;
    *label = (sbk_label){sizeof *label};
    if (request->op != SBK_OP_SYNC) {
        if (run->driver.hooks.describe)
            run->driver.hooks.describe(recorder->context, request, label);
        const bool keyed = sbk_plan_has_items(&run->plan);
        if (!*label->key && run->plan.can.addressing != SBK_MESSAGES)
            snprintf(label->key, sizeof label->key, "%s %" PRIu64, keyed ? "key" : "offset",
                     keyed ? request->index : request->offset);
    }
    return (sbk_exemplar_frame){.series = record->series,
                                .worker = recorder->ring.worker,
                                .end_ns = sbk_run_stream_time(run, record->end_ns),
                                .latency_ns = record->latency_ns,
                                .bytes = record->bytes,
                                .key = label->key,
                                .request_id = label->request_id};
}

void sbk_record_slow(sbk_recorder *recorder, const sbk_slot *slot, const sbk_record *record)
{
    if (record->end_ns < recorder->run->measure_ns)
        return;
    sbk_label label;
    const sbk_exemplar_frame exemplar = describe(recorder, slot, record, &label);
    recorder->slow_ns = sbk_journal_slow(&exemplar);
}

void sbk_record_place_read(sbk_recorder *recorder, const sbk_slot *slot)
{
    const sbk_request *request = &slot->request;
    const uint64_t block = recorder->run->read_block;
    if (block == 0) {
        /* A listed item and a created one can have the same index. */
        const uint64_t place = request->offset + 2 * request->index + (request->name != NULL);
        sbk_distinct_add(slot->kind->read,
                         place + (recorder->salt + request->position) * SBK_GOLDEN);
        sbk_gauge_add(&recorder->blocks_read, 1);
        return;
    }
    /* Reads of varying sizes overlap in part, so the blocks that start within them are counted. */
    const uint64_t first = (request->offset + block - 1) / block;
    uint64_t number = first;
    for (; number * block < request->offset + request->bytes; number++)
        sbk_distinct_add(slot->kind->read, number + recorder->salt * SBK_GOLDEN);
    sbk_gauge_add(&recorder->blocks_read, number - first);
}

static failure_series *failure_series_of(sbk_recorder *recorder, uint32_t op, uint32_t endpoint,
                                         sbk_outcome outcome, const char *cause)
{
    sbk_buffer *known = &recorder->failure_series;
    failure_series *each = (void *)known->data;
    for (size_t i = 0; i < known->size / sizeof *each; i++)
        if (each[i].op == op && each[i].endpoint == endpoint && strcmp(each[i].cause, cause) == 0)
            return &each[i];
    if (known->size == MOST_REMEMBERED_FAILURES * sizeof *each)
        known->size = 0;
    each = (void *)sbk_buffer_reserve(known, sizeof *each);
    known->size += sizeof *each;
    *each = (failure_series){op, endpoint, series_of(recorder->run, op, endpoint, outcome, cause),
                             true};
    snprintf(each->cause, sizeof each->cause, "%s", cause);
    return each;
}

/* Returns whether `count` more failures end the run. A percentage is the supervisor's to judge. */
static bool exceeds_max_errors(sbk_run *run, uint64_t count)
{
    const uint64_t most = run->plan.max_errors;
    return most != SBK_UNLIMITED && atomic_fetch_add(&run->failures, count) + count > most;
}

static void fail_run(sbk_run *run, const sbk_exemplar_frame *example)
{
    const sbk_series_frame *series = sbk_journal_series_at(example->series);
    /* Drivers often name the key themselves. */
    const bool keyed = *example->key && !strstr(example->message, example->key);
    const bool traced = *example->request_id && !strstr(example->message, example->request_id);
    sbk_run_fail(run, series->cause, "%s%s%s failed%s: %s%s%s%s", series->op, keyed ? " of " : "",
                 keyed ? example->key : "",
                 strcmp(series->cause, "verify") == 0 ? " to verify" : "", example->message,
                 traced ? " (request id " : "", traced ? example->request_id : "",
                 traced ? ")" : "");
}

static void record_failure(sbk_recorder *recorder, sbk_slot *slot, sbk_record *record)
{
    sbk_run *run = recorder->run;
    const sbk_request *request = &slot->request;
    const bool missed = request->status == SBK_MISSING;
    const sbk_outcome outcome = missed ? SBK_OUTCOME_MISS : SBK_OUTCOME_ERROR;
    const char *cause = missed ? "miss" : *slot->cause ? slot->cause : "error";
    failure_series *series =
        failure_series_of(recorder, request->op, request->endpoint, outcome, cause);
    record->series = series->id;
    record->bytes = 0;
    record->records = 1;
    put(recorder, record, slot->kind->role, outcome);

    const bool counts = !(missed && run->plan.options.allow_misses);
    const bool fatal = counts && exceeds_max_errors(run, 1);
    series->wants_examples =
        counts && series->wants_examples && sbk_journal_wants_example(series->id);
    if (fatal || series->wants_examples) {
        sbk_label label;
        sbk_exemplar_frame example = describe(recorder, slot, record, &label);
        example.message = *slot->cause ? slot->message->text
                          : missed     ? "it is missing"
                                       : "no cause given";
        if (series->wants_examples)
            sbk_journal_example(&example);
        if (fatal)
            fail_run(run, &example);
    }
    *slot->cause = '\0';
}

void sbk_record_transaction(sbk_recorder *recorder, bool committed)
{
    static const char cause[] = "rolled back";
    sbk_buffer *held = &recorder->uncommitted;
    const uint64_t count = held->size / sizeof(sbk_record);
    sbk_record *records = (void *)held->data;
    for (size_t i = 0, kept = SIZE_MAX, lost = 0; i < count; i++) {
        if (!committed && records[i].series != kept) {
            kept = (size_t)records[i].series;
            sbk_series_frame series = *sbk_journal_series_at(kept);
            series.outcome = SBK_OUTCOME_ERROR;
            series.cause = cause;
            lost = sbk_journal_series(&series);
        }
        if (!committed) {
            records[i].series = lost;
            records[i].bytes = 0;
        }
        put(recorder, &records[i], SBK_ROLE_WRITE, committed ? SBK_OUTCOME_OK : SBK_OUTCOME_ERROR);
    }
    held->size = 0;
    if (committed || count == 0)
        return;
    if (recorder->run->follows)
        sbk_gauge_add(&recorder->messages, -count);
    if (exceeds_max_errors(recorder->run, count) && !sbk_journal_failed())
        sbk_run_fail(recorder->run, cause, "%" PRIu64 " writes were rolled back", count);
}

static void record_end_to_end(sbk_recorder *recorder, const sbk_slot *slot, uint64_t end_ns)
{
    const sbk_buffer *times = &slot->inbox.times;
    const uint64_t arrival_ns = sbk_run_cluster_time(recorder->run, end_ns);
    sbk_record record = {.end_ns = end_ns, .records = 1};
    record.series = ok_series(recorder->run, OP_END_TO_END, slot->request.endpoint);
    uint64_t entry[2];
    for (size_t at = 0; at < times->size; at += sizeof entry) {
        memcpy(entry, times->data + at, sizeof entry);
        record.bytes = slot->request.records == 1 ? slot->request.bytes : entry[0];
        record.latency_ns = sbk_time_between(entry[1], arrival_ns);
        put(recorder, &record, SBK_ROLE_END_TO_END, SBK_OUTCOME_OK);
    }
}

/* Messages that an earlier run left have no time either, but are no part of this run. */
static void note_untimed_read(sbk_recorder *recorder)
{
    if (recorder->untimed_noted || recorder->run->plan.can.addressing == SBK_MESSAGES)
        return;
    recorder->untimed_noted = true;
    sbk_journal_finding("end-to-end-partial",
                        "some reads did not begin with the time of a write of this run, so the "
                        "end-to-end row has fewer records than there were reads");
}

static void check_size(sbk_recorder *recorder, const sbk_request *request)
{
    const sbk_run *run = recorder->run;
    const sbk_sizes *sizes = &run->plan.sizes;
    const uint64_t size = request->bytes / SBK_MAX(request->records, 1);
    if (!run->sizes_given || recorder->size_noted || request->partial ||
        (size >= sizes->min && size <= sizes->max))
        return;
    recorder->size_noted = true;
    sbk_journal_finding("size-differs",
                        "readers found records of %" PRIu64 " bytes, which is not the size that "
                        "was asked for; data is read at the size that it was written with",
                        size);
}

static void record_success(sbk_recorder *recorder, const sbk_slot *slot, sbk_record *record)
{
    sbk_run *run = recorder->run;
    const sbk_kind *kind = slot->kind;
    const sbk_request *request = &slot->request;
    record->series = ok_series(run, request->op, request->endpoint);
    if (kind->writes && run->plan.can.transactional) {
        sbk_buffer_append(&recorder->uncommitted, record, sizeof *record);
        sbk_run_note_progress(run);
    } else {
        put(recorder, record, kind->role, SBK_OUTCOME_OK);
    }
    if (record->latency_ns > recorder->slow_ns)
        sbk_record_slow(recorder, slot, record);
    if (kind->read)
        sbk_record_place_read(recorder, slot);
    if (kind->finds_size && kind->effect != SBK_SCANS)
        check_size(recorder, request);
    /* An update leaves a version that the catalog names as it was. */
    if (request->name && !request->version && (kind->flags & SBK_OP_SENDS))
        sbk_catalog_resize(&run->items.catalog, request->index, request->size);
    if (slot->inbox.times.size > 0)
        record_end_to_end(recorder, slot, record->end_ns);
    else if (run->end_to_end && kind->role == SBK_ROLE_READ && (kind->flags & SBK_OP_RECEIVES))
        note_untimed_read(recorder);
}

/* A value that arrived counts even if it is wrong, since it was not lost. */
static void count_messages(sbk_recorder *recorder, const sbk_slot *slot)
{
    const sbk_run *run = recorder->run;
    const sbk_kind *kind = slot->kind;
    uint64_t count = slot->request.records;
    if (run->plan.can.addressing == SBK_MESSAGES)
        count -= SBK_MIN(count, slot->inbox.earlier);
    if (kind->role == SBK_ROLE_READ ? kind->effect != SBK_NO_EFFECT : kind->op == run->followed_op)
        sbk_gauge_add(&recorder->messages, count);
}

void sbk_record_outcome(sbk_recorder *recorder, sbk_slot *slot, uint64_t end_ns, uint64_t wait_ns)
{
    const sbk_request *request = &slot->request;
    sbk_record record = {.end_ns = request->completed_ns ? request->completed_ns : end_ns,
                         .bytes = request->bytes,
                         .records = request->records,
                         .wait_ns = wait_ns};
    record.latency_ns = sbk_time_between(slot->start_ns, record.end_ns);
    if (request->first_byte_ns)
        record.ttfb_ns = SBK_MAX(sbk_time_between(slot->start_ns, request->first_byte_ns), 1);
    if (recorder->run->follows && (request->status == SBK_OK || slot->inbox.wrong))
        count_messages(recorder, slot);
    if (request->status == SBK_OK)
        record_success(recorder, slot, &record);
    else
        record_failure(recorder, slot, &record);
}

void sbk_record_overdue(sbk_recorder *recorder, const sbk_kind *kind, uint64_t count,
                        uint64_t due_ns, uint64_t now_ns)
{
    const sbk_record record = {
        .end_ns = now_ns,
        .series = failure_series_of(recorder, kind->op, 0, SBK_OUTCOME_OVERDUE, "")->id,
        .records = count,
        .wait_ns = sbk_time_between(due_ns, now_ns)};
    put(recorder, &record, kind->role, SBK_OUTCOME_OVERDUE);
}
