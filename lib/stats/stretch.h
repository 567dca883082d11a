/*
 * Keeps the totals to the measured span; private to lib/stats. Time passes in samples. A chosen
 * span is known beforehand, so what lies outside it never enters the totals. A steady stretch is
 * known only at its end, so the latest samples are kept, and the totals are then made anew of them.
 */
#ifndef SBK_STRETCH_H
#define SBK_STRETCH_H

#include "stats/loads.h"
#include "stats/steady.h"
#include "stats/table.h"

/* A zeroed one suits a whole run. */
typedef struct sbk_stretch {
    uint64_t sample_ns;   /* 0 unless steadiness is sought */
    const char *declared; /* the bands that came with the stream, if those are in force */
    sbk_steady steady;
    struct sbk_sample {
        sbk_share **shares; /* by the number of the cell */
        size_t capacity;
        sbk_period gauges;      /* without rows and loads */
    } samples[SBK_MAX_SAMPLES]; /* a ring */
    uint64_t taken;
    sbk_period gauges; /* of the samples in the span, together */
} sbk_stretch;

/*
 * Takes each node's Run. The span is that of the settings or, if they leave it open, the steady
 * stretch that all nodes were run for. Fails if the stream's bands cannot be read.
 */
int sbk_stretch_take_run(sbk_stretch *stretch, sbk_results *results, sbk_books *books,
                         const sbk_run_frame *run, sbk_error *error);
/* Adds to the sample that is open. */
void sbk_stretch_keep(sbk_stretch *stretch, const sbk_span *span, const sbk_cell *cell,
                      const sbk_share *share);
/*
 * Closes the sample, whose rows are the table's. While the load is settling, as in a ramp, the
 * samples before do not count. True if this one completes the steady stretch.
 */
bool sbk_stretch_close(sbk_stretch *stretch, sbk_span *span, sbk_table *table, sbk_loads *loads,
                       const sbk_period *closed);
/* Before the totals are described: gives them the times and gauges of the span, and ends that. */
void sbk_stretch_finish(const sbk_stretch *stretch, sbk_loads *loads, sbk_results *results);
/* The number of values that -exact is holding for the samples. */
size_t sbk_stretch_distinct(const sbk_stretch *stretch);
void sbk_stretch_free(sbk_stretch *stretch);

#endif
