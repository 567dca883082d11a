#include "stats/overall.h"

#include "base/memory.h"
#include "stats/cohort.h"
#include "stats/row.h"

/* Syncs, end-to-end times and the waits of followers are about operations that are counted. */
static bool is_work(const sbk_row *row)
{
    return row->role < SBK_DIRECTIONS && !row->waits;
}

static void add_to_sum(sbk_row *sum, const sbk_row *row)
{
    if (!row->absent) {
        const uint64_t end_ns = row->start_ns + row->span_ns;
        const uint64_t sum_end_ns = sum->absent ? 0 : sum->start_ns + sum->span_ns;
        sum->start_ns = sum->absent ? row->start_ns : SBK_MIN(sum->start_ns, row->start_ns);
        sum->span_ns = SBK_MAX(end_ns, sum_end_ns) - sum->start_ns;
        sum->absent = false;
    }
    sum->role = SBK_MIN(sum->role, row->role);
    sum->paced |= row->paced;
    sum->of_loads |= row->of_loads;
    sum->of_paced_loads |= row->of_paced_loads;
    sum->of_directions |= row->of_directions;
    sbk_row_merge(sum, row);
}

/* Takes the rows of one job. */
static void sum_up(sbk_overall *overall, sbk_row *const *rows, size_t count)
{
    size_t parts = 0;
    for (size_t i = 0; i < count; i++)
        parts += is_work(rows[i]);
    if (parts < 2)
        return;
    sbk_row *sum = sbk_alloc(1, sizeof *sum);
    *sum = (sbk_row){.job = rows[0]->job,
                     .op = SBK_OP_ALL,
                     .of_job = rows[0]->of_job,
                     .role = SBK_ROLE_READ,
                     .is_sum = true,
                     .absent = true,
                     .bounded = rows[0]->bounded};
    for (size_t i = 0; i < count; i++)
        if (is_work(rows[i]))
            add_to_sum(sum, rows[i]);
    sbk_row_order_causes(sum);
    sbk_cohort_describe_row(rows[0]->cohort, sum);
    sbk_rows_append(&overall->sums, sum);
    sbk_rows_append(&overall->shown, sum);
}

static void forget(sbk_overall *overall)
{
    for (size_t i = 0; i < overall->sums.count; i++) {
        sbk_row_clear(overall->sums.items[i]);
        free(overall->sums.items[i]);
    }
    overall->sums.count = overall->shown.count = 0;
}

void sbk_overall_describe(sbk_overall *overall, sbk_period *period, bool split)
{
    sbk_row *const *rows = period->by_op.items;
    forget(overall);
    for (size_t first = 0, end = 0; first < period->by_op.count; first = end) {
        for (; end < period->by_op.count && rows[end]->job == rows[first]->job; end++)
            if (split)
                sbk_rows_append(&overall->shown, rows[end]);
        sum_up(overall, rows + first, end - first);
    }
    period->overall = overall->shown;
}

void sbk_overall_free(sbk_overall *overall)
{
    forget(overall);
    free(overall->sums.items);
    free(overall->shown.items);
    *overall = (sbk_overall){0};
}
