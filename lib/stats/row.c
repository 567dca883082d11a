#include "stats/row.h"

#include "base/memory.h"
#include "histogram/exact.h"

/* A server may invent causes without end, so later ones are counted together. */
#define MAX_CAUSES 64

void sbk_share_settle(sbk_share *share)
{
    sbk_histogram_add_each(&share->tally.latency, share->waiting, share->waiting_count, 1);
    share->waiting_count = 0;
}

void sbk_share_free(sbk_share *share)
{
    sbk_tally_free(&share->tally);
    sbk_histogram_free(&share->in_range);
    free(share);
}

size_t sbk_share_distinct(const sbk_share *share)
{
    if (!share)
        return 0;
    return sbk_histogram_distinct(&share->tally.latency) +
           sbk_histogram_distinct(&share->tally.response) +
           sbk_histogram_distinct(&share->tally.ttfb);
}

static sbk_cause *cause_named(sbk_row *row, const char *name, uint64_t rank)
{
    for (size_t i = 0; i < row->cause_count; i++) {
        if (strcmp(row->causes[i].name, name) == 0) {
            row->causes[i].rank = SBK_MIN(row->causes[i].rank, rank);
            return &row->causes[i];
        }
    }
    if (row->cause_count > MAX_CAUSES)
        return &row->causes[MAX_CAUSES];
    row->causes =
        sbk_grow(row->causes, &row->cause_capacity, row->cause_count + 1, sizeof *row->causes);
    row->causes[row->cause_count].name = row->cause_count < MAX_CAUSES ? name : "other causes";
    row->causes[row->cause_count].rank = rank;
    return &row->causes[row->cause_count++];
}

static int order_causes(const void *one, const void *other)
{
    const sbk_cause *a = one, *b = other;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : strcmp(a->name, b->name);
}

void sbk_row_order_causes(sbk_row *row)
{
    if (row->cause_count > 1)
        qsort(row->causes, SBK_MIN(row->cause_count, MAX_CAUSES), sizeof(sbk_cause), order_causes);
}

static void add_failures(sbk_row *row, const sbk_series *series, const sbk_tally *tally)
{
    const bool missed = series->outcome == SBK_OUTCOME_MISS;
    const char *unnamed = missed ? "miss" : "error";
    sbk_cause *cause = cause_named(row, *series->cause ? series->cause : unnamed, series->id);
    *(missed ? &row->misses : &row->errors) += tally->totals.operations;
    if (missed && series->misses_allowed)
        row->allowed_misses += tally->totals.operations;
    cause->count += tally->totals.operations;
    sbk_histogram_merge(&cause->latency, &tally->latency);
    sbk_histogram_merge(&row->failed, &tally->latency);
    row->failed_ns += tally->busy_ns;
}

void sbk_row_add(sbk_row *row, const sbk_series *series, const sbk_share *share)
{
    if (series->outcome == SBK_OUTCOME_OK) {
        sbk_tally_merge(&row->done, &share->tally);
        sbk_histogram_merge(&row->in_range, &share->in_range);
        row->lower += share->lower;
        row->higher += share->higher;
        if (series->paced)
            sbk_totals_add(&row->scheduled[series->load], &share->tally.totals);
    } else if (series->outcome == SBK_OUTCOME_OVERDUE) {
        row->overdue += share->tally.response.count;
        row->overdue_of[series->load] += share->tally.response.count;
        sbk_histogram_merge(&row->done.response, &share->tally.response);
    } else {
        add_failures(row, series, &share->tally);
    }
}

void sbk_row_consume(sbk_row *row, const sbk_series *series, sbk_share *share)
{
    sbk_histogram *const into[] = {&row->done.latency, &row->done.response, &row->done.ttfb};
    sbk_histogram *const from[] = {&share->tally.latency, &share->tally.response,
                                   &share->tally.ttfb};
    for (size_t i = 0; series->outcome == SBK_OUTCOME_OK && i < SBK_COUNT_OF(into); i++) {
        if (into[i]->count == 0 && from[i]->count > 0) {
            const sbk_histogram empty = *into[i];
            *into[i] = *from[i];
            *from[i] = empty;
        }
    }
    sbk_row_add(row, series, share);
}

void sbk_row_merge(sbk_row *into, const sbk_row *from)
{
    sbk_tally_merge(&into->done, &from->done);
    sbk_histogram_merge(&into->in_range, &from->in_range);
    sbk_histogram_merge(&into->failed, &from->failed);
    into->failed_ns += from->failed_ns;
    into->errors += from->errors;
    into->misses += from->misses;
    into->allowed_misses += from->allowed_misses;
    into->overdue += from->overdue;
    into->lower += from->lower;
    into->higher += from->higher;
    for (size_t i = 0; i < SBK_LOADS; i++) {
        sbk_totals_add(&into->scheduled[i], &from->scheduled[i]);
        into->overdue_of[i] += from->overdue_of[i];
    }
    for (size_t i = 0; i < from->cause_count; i++) {
        sbk_cause *cause = cause_named(into, from->causes[i].name, from->causes[i].rank);
        cause->count += from->causes[i].count;
        sbk_histogram_merge(&cause->latency, &from->causes[i].latency);
    }
}

void sbk_row_clear(sbk_row *row)
{
    for (size_t i = 0; i < row->cause_count; i++)
        sbk_histogram_free(&row->causes[i].latency);
    free(row->causes);
    row->causes = NULL;
    row->cause_count = row->cause_capacity = 0;
    sbk_tally_free(&row->done);
    sbk_histogram_free(&row->failed);
    sbk_histogram_free(&row->in_range);
    row->failed_ns = 0;
    row->errors = row->misses = row->overdue = row->lower = row->higher = 0;
    row->allowed_misses = 0;
    memset(row->scheduled, 0, sizeof row->scheduled);
    memset(row->overdue_of, 0, sizeof row->overdue_of);
}

void sbk_rows_append(sbk_rows *rows, sbk_row *row)
{
    rows->items = sbk_grow(rows->items, &rows->capacity, rows->count + 1, sizeof(sbk_row *));
    rows->items[rows->count++] = row;
}

size_t sbk_row_distinct(const sbk_row *row)
{
    return sbk_histogram_distinct(&row->done.latency) +
           sbk_histogram_distinct(&row->done.response) + sbk_histogram_distinct(&row->done.ttfb) +
           sbk_histogram_distinct(&row->failed) + sbk_histogram_distinct(&row->in_range);
}

double sbk_row_depth(const sbk_row *row)
{
    return row->span_ns ? (row->done.busy_ns + row->failed_ns) / (double)row->span_ns : 0;
}

char *sbk_operation_name(const char *job, const char *op)
{
    return sbk_format("%s%s%s", job, *job ? "." : "", op);
}
