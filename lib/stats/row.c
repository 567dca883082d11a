#include "stats/row.h"

#include "base/memory.h"
#include "histogram/exact.h"

/* A server may invent causes without end, so later ones are counted together. */
#define MAX_CAUSES 64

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

static sbk_cause *cause_named(sbk_row *row, const char *name)
{
    for (size_t i = 0; i < row->cause_count; i++)
        if (strcmp(row->causes[i].name, name) == 0)
            return &row->causes[i];
    if (row->cause_count > MAX_CAUSES)
        return &row->causes[MAX_CAUSES];
    row->causes =
        sbk_grow(row->causes, &row->cause_capacity, row->cause_count + 1, sizeof *row->causes);
    row->causes[row->cause_count].name = row->cause_count < MAX_CAUSES ? name : "other causes";
    return &row->causes[row->cause_count++];
}

static void add_failures(sbk_row *row, const sbk_series *series, const sbk_tally *tally)
{
    const bool missed = series->outcome == SBK_OUTCOME_MISS;
    const char *unnamed = missed ? "miss" : "error";
    sbk_cause *cause = cause_named(row, *series->cause ? series->cause : unnamed);
    *(missed ? &row->misses : &row->errors) += tally->totals.operations;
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
    } else if (series->outcome == SBK_OUTCOME_OVERDUE) {
        row->overdue += share->tally.response.count;
        sbk_histogram_merge(&row->done.response, &share->tally.response);
    } else {
        add_failures(row, series, &share->tally);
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

void sbk_period_achieved(const sbk_period *period, size_t schedule, double *rate, double *bytes)
{
    *rate = *bytes = 0;
    for (size_t i = 0; i < period->by_op.count; i++) {
        const sbk_row *row = period->by_op.items[i];
        if (row->schedule == schedule && row->role == sbk_direction_of(row->role)) {
            *rate += sbk_per_second((double)row->done.totals.records, row->span_ns);
            *bytes += sbk_per_second((double)row->done.totals.bytes, row->span_ns);
        }
    }
}
