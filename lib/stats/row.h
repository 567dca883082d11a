/* Building rows; private to lib/stats. */
#ifndef SBK_ROW_H
#define SBK_ROW_H

#include "stats/results.h"
#include "stats/walk.h"

/* The operations of like series in one slice of time. */
typedef struct sbk_share {
    sbk_tally tally;
    sbk_histogram in_range;
    uint64_t lower, higher;
} sbk_share;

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
