/*
 * Where the records of each series go; private to lib/stats. Series that no row tells apart share a
 * cell, so a thousand nodes cost no more memory than one unless rows are split by node.
 */
#ifndef SBK_TABLE_H
#define SBK_TABLE_H

#include "stats/cohort.h"
#include "stats/row.h"

#define SBK_MAX_CELLS 100000

/* The lists of rows that a cell feeds. */
typedef enum sbk_view {
    SBK_VIEW_WINDOW,
    SBK_VIEW_TOTAL,
    SBK_VIEW_SPLIT_WINDOW,
    SBK_VIEW_SPLIT_TOTAL,
    SBK_VIEW_BY_ENDPOINT,
    SBK_VIEW_BY_NODE,
    SBK_VIEW_STEADY,
    SBK_VIEWS
} sbk_view;

static inline bool sbk_view_is_total(sbk_view view)
{
    return view != SBK_VIEW_WINDOW && view != SBK_VIEW_SPLIT_WINDOW && view != SBK_VIEW_STEADY;
}

typedef struct sbk_cell {
    size_t number;
    sbk_series series;
    sbk_row *rows[SBK_VIEWS]; /* NULL in a view that is off */
    /* The share that it last used, and the times which that stands for. */
    sbk_share *share;
    uint64_t from_ns, until_ns;
} sbk_cell;

/* The node that a series comes from. */
typedef struct sbk_sender {
    uint32_t number;
    const char *name;
    sbk_cohort *job_cohort, *client_cohort;
} sbk_sender;

typedef struct sbk_table {
    struct sbk_grouping {
        bool on, by_endpoint, by_node, by_size, unsorted;
        sbk_names keys;
        sbk_rows rows; /* by the number of their key */
        sbk_rows sorted;
    } views[SBK_VIEWS];
    bool bounded;
    sbk_names keys, size_names;
    sbk_cell **cells;
    size_t cell_count, cell_capacity;
} sbk_table;

void sbk_table_start(sbk_table *table, const sbk_settings *settings, bool breakdown, bool sampled);
/* The strings are those of sbk_books, which are told apart by address. NULL past the limit. */
sbk_cell *sbk_table_cell(sbk_table *table, const sbk_series *series, const sbk_sender *sender,
                         sbk_error *error);
/* Under -by size, records go to this cell instead. */
sbk_cell *sbk_table_sized_cell(sbk_table *table, sbk_series *series, const sbk_sender *sender,
                               const sbk_record *record, sbk_error *error);
/* A view's rows by job, node, endpoint, operation and size, and so not by which came first. */
sbk_rows sbk_table_sorted(sbk_table *table, sbk_view view);
/* The rows of the view that -by asks for, given the unsplit one of a window or the total. */
sbk_rows sbk_table_shown(sbk_table *table, sbk_view view);
void sbk_table_clear(sbk_table *table, sbk_view view);
void sbk_table_free(sbk_table *table);

#endif
