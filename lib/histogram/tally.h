/* What is known of some operations of one series: the contents of a Summary frame. */
#ifndef SBK_TALLY_H
#define SBK_TALLY_H

#include "histogram/histogram.h"
#include "stream/block.h"

/* A good number of latencies to ask of sbk_block_alike at a time. */
#define SBK_TALLY_BATCH 2048

/* A zeroed one is empty. In each histogram a batch of k records counts k times. */
typedef struct sbk_tally {
    sbk_totals totals;
    uint64_t last_ns; /* the last completion */
    sbk_histogram latency;
    sbk_histogram response; /* of a paced series */
    sbk_histogram ttfb;     /* where it was measured */
} sbk_tally;

void sbk_tally_add(sbk_tally *tally, const sbk_record *record, bool paced);
/* Adds what sbk_block_alike returned; `last` is block->last after that call. */
void sbk_tally_add_alike(sbk_tally *tally, const sbk_record *last, bool paced,
                         const uint64_t *latencies, size_t count);
/* Adds block->last, and the records like it that follow and complete before `limit_ns`. */
void sbk_tally_add_run(sbk_tally *tally, sbk_block *block, bool paced, uint64_t limit_ns);
void sbk_tally_merge(sbk_tally *into, const sbk_tally *from);
/* Releases the memory and leaves an empty tally. */
void sbk_tally_free(sbk_tally *tally);

/* Appends a Summary frame for the second that begins at `start_ns`. */
void sbk_put_summary(sbk_buffer *out, uint32_t node, uint64_t series, uint64_t start_ns,
                     const sbk_tally *tally);
int sbk_tally_merge_summary(sbk_tally *into, const sbk_summary_frame *summary, sbk_error *error);

static inline void sbk_totals_add(sbk_totals *into, const sbk_totals *from)
{
    into->operations += from->operations;
    into->records += from->records;
    into->bytes += from->bytes;
}

#endif
