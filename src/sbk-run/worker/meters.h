/* Running totals of one worker's records, which other threads add up without stopping it. */
#ifndef SBK_METERS_H
#define SBK_METERS_H

#include <stdatomic.h>

#include "stream/block.h"

/* A number that one thread changes and others only look at, so that it needs no locked step. */
typedef _Atomic uint64_t sbk_gauge;

static inline uint64_t sbk_gauge_get(const sbk_gauge *gauge)
{
    return atomic_load_explicit(gauge, memory_order_relaxed);
}

static inline void sbk_gauge_set(sbk_gauge *gauge, uint64_t value)
{
    atomic_store_explicit(gauge, value, memory_order_relaxed);
}

static inline void sbk_gauge_add(sbk_gauge *gauge, uint64_t amount)
{
    sbk_gauge_set(gauge, sbk_gauge_get(gauge) + amount);
}

typedef struct sbk_meter {
    sbk_gauge operations, bytes;
    sbk_gauge batched; /* the records beyond one for each operation */
} sbk_meter;

typedef struct sbk_meters {
    sbk_meter succeeded[SBK_DIRECTIONS], others;
    sbk_gauge failed[SBK_DIRECTIONS], syncs, errors, misses;
} sbk_meters;

/* The sum over workers. */
typedef struct sbk_counts {
    sbk_totals all;
    uint64_t completed; /* operations of the driver, whatever their outcome */
    uint64_t errors, misses;
    sbk_totals succeeded[SBK_DIRECTIONS];
    uint64_t attempted[SBK_DIRECTIONS]; /* records that succeeded, and operations that failed */
} sbk_counts;

void sbk_meters_count(sbk_meters *meters, const sbk_record *record, sbk_role role,
                      sbk_outcome outcome);
void sbk_meters_add_to(const sbk_meters *meters, sbk_counts *tally);

#endif
