/* What is known of some operations of one series: the contents of a Summary frame. */
#ifndef SBK_TALLY_H
#define SBK_TALLY_H

#include "histogram/buckets.h"
#include "stream/block.h"

/* A good number of latencies to ask of sbk_block_alike at a time. */
#define SBK_TALLY_BATCH 2048

/* A zeroed one is empty. In each histogram a batch of k records counts k times. */
typedef struct sbk_tally {
    sbk_totals totals;
    uint64_t last_ns; /* the last completion */
    double busy_ns;   /* the summed latency, in which a batch counts once */
    sbk_histogram latency;
    sbk_histogram response; /* of a paced series */
    sbk_histogram ttfb;     /* where it was measured */
} sbk_tally;

/* Adds what sbk_block_alike returned; `last` is block->last after that call. */
void sbk_tally_add_alike(sbk_tally *tally, const sbk_record *last, bool paced,
                         const uint64_t *latencies, size_t count);
void sbk_tally_add_repeats(sbk_tally *tally, sbk_block *block, bool paced, uint64_t limit_ns);
void sbk_tally_merge(sbk_tally *into, const sbk_tally *from);
/* Releases the memory and leaves an empty tally. */
void sbk_tally_free(sbk_tally *tally);

/* Appends a Summary frame for the second that begins at `start_ns`. */
void sbk_put_summary(sbk_buffer *out, uint32_t node, uint64_t series, uint64_t start_ns,
                     const sbk_tally *tally);
int sbk_tally_merge_summary(sbk_tally *into, const sbk_summary_frame *summary, sbk_error *error);

/* The rest is inline, since it runs once for each record. */

static inline void sbk_totals_add(sbk_totals *into, const sbk_totals *from)
{
    into->operations += from->operations;
    into->records += from->records;
    into->bytes += from->bytes;
}

static inline void sbk_tally_account(sbk_tally *tally, const sbk_totals *totals, uint64_t last_ns)
{
    sbk_totals_add(&tally->totals, totals);
    tally->last_ns = SBK_MAX(tally->last_ns, last_ns);
}

static inline uint64_t sbk_response_ns(uint64_t wait_ns, uint64_t latency_ns)
{
    return wait_ns > UINT64_MAX - latency_ns ? UINT64_MAX : wait_ns + latency_ns;
}

static inline void sbk_tally_add(sbk_tally *tally, const sbk_record *record, bool paced)
{
    sbk_tally_account(tally, &(sbk_totals){1, record->records, record->bytes}, record->end_ns);
    tally->busy_ns += (double)record->latency_ns;
    sbk_histogram_put(&tally->latency, record->latency_ns, record->records);
    if (paced)
        sbk_histogram_add(&tally->response, sbk_response_ns(record->wait_ns, record->latency_ns),
                          record->records);
    if (record->ttfb_ns)
        sbk_histogram_add(&tally->ttfb, record->ttfb_ns, record->records);
}

/* Adds block->last, and maybe records like it that follow and complete before `limit_ns`. */
static inline void sbk_tally_add_run(sbk_tally *tally, sbk_block *block, bool paced,
                                     uint64_t limit_ns)
{
    sbk_tally_add(tally, &block->last, paced);
    if (sbk_block_may_repeat(block))
        sbk_tally_add_repeats(tally, block, paced, limit_ns);
}

#endif
