/* Building rows; private to lib/stats. */
#ifndef SBK_ROW_H
#define SBK_ROW_H

#include "stats/results.h"
#include "stats/walk.h"

#define SBK_SHARE_WAITING 128

/* The operations of like series in one slice of time. */
typedef struct sbk_share {
    sbk_tally tally;
    sbk_histogram in_range;
    uint64_t lower, higher;
    /* Latencies that the tally has counted, but not yet put in its histogram. */
    size_t waiting_count;
    uint64_t waiting[SBK_SHARE_WAITING];
} sbk_share;

/* Puts the waiting latencies in the histogram. */
void sbk_share_settle(sbk_share *share);

/*
 * Takes one record without a response time or a first byte. Among many shares each histogram is
 * out of the cache, so it is cheaper to visit one with many latencies at a time.
 */
static inline void sbk_share_add_later(sbk_share *share, const sbk_record *record)
{
    sbk_tally_account(&share->tally, &(sbk_totals){1, 1, record->bytes}, record->end_ns);
    share->tally.busy_ns += (double)record->latency_ns;
    share->waiting[share->waiting_count++] = record->latency_ns;
    if (share->waiting_count == SBK_SHARE_WAITING)
        sbk_share_settle(share);
}

void sbk_share_free(sbk_share *share);
/* The number of values that -exact is holding for it, if there is one. */
size_t sbk_share_distinct(const sbk_share *share);
void sbk_row_add(sbk_row *row, const sbk_series *series, const sbk_share *share);
/* The same for a share that is then only freed: an empty row takes over its histograms. */
void sbk_row_consume(sbk_row *row, const sbk_series *series, sbk_share *share);
/* Adds the figures of another row, but not its span or load. */
void sbk_row_merge(sbk_row *into, const sbk_row *from);
void sbk_row_order_causes(sbk_row *row);
/* Forgets the figures, and keeps what the row is about. */
void sbk_row_clear(sbk_row *row);
void sbk_rows_append(sbk_rows *rows, sbk_row *row);
/* The number of values that -exact is holding for it. */
size_t sbk_row_distinct(const sbk_row *row);

#endif
