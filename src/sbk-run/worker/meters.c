#include "sbk-run/worker/meters.h"

#include "histogram/tally.h"

void sbk_meters_count(sbk_meters *meters, const sbk_record *record, sbk_role role,
                      sbk_outcome outcome)
{
    const bool directed = role == SBK_ROLE_WRITE || role == SBK_ROLE_READ;
    sbk_meter *meter =
        directed && outcome == SBK_OUTCOME_OK ? &meters->succeeded[role] : &meters->others;
    sbk_gauge_add(&meter->operations, 1);
    sbk_gauge_add(&meter->bytes, record->bytes);
    sbk_gauge_add(&meter->batched, record->records - 1);
    if (role == SBK_ROLE_SYNC)
        sbk_gauge_add(&meters->syncs, 1);
    if (outcome != SBK_OUTCOME_ERROR && outcome != SBK_OUTCOME_MISS)
        return;
    sbk_gauge_add(outcome == SBK_OUTCOME_MISS ? &meters->misses : &meters->errors, 1);
    if (directed)
        sbk_gauge_add(&meters->failed[role], 1);
}

static sbk_totals read_meter(const sbk_meter *meter)
{
    const uint64_t operations = sbk_gauge_get(&meter->operations);
    return (sbk_totals){operations, operations + sbk_gauge_get(&meter->batched),
                        sbk_gauge_get(&meter->bytes)};
}

void sbk_meters_add_to(const sbk_meters *meters, sbk_counts *tally)
{
    /* Failures first, so that they never outrun the operations that they are a share of. */
    tally->errors += sbk_gauge_get(&meters->errors);
    tally->misses += sbk_gauge_get(&meters->misses);
    for (size_t role = 0; role < SBK_DIRECTIONS; role++) {
        const sbk_totals succeeded = read_meter(&meters->succeeded[role]);
        const uint64_t failed = sbk_gauge_get(&meters->failed[role]);
        sbk_totals_add(&tally->succeeded[role], &succeeded);
        sbk_totals_add(&tally->all, &succeeded);
        tally->attempted[role] += succeeded.records + failed;
        tally->completed += succeeded.operations + failed;
    }
    const sbk_totals others = read_meter(&meters->others);
    sbk_totals_add(&tally->all, &others);
    tally->completed += sbk_gauge_get(&meters->syncs);
}
