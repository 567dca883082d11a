/*
 * One set of counters, such as those of a device, which several nodes may be sampling; private to
 * lib/stats. Each moment is counted from one of them. Times count from the end of warm-up.
 */
#ifndef SBK_METER_H
#define SBK_METER_H

#include "stats/span.h"
#include "stream/messages.h"

typedef struct sbk_metered {
    uint64_t span_ns;
    sbk_amounts amounts;
} sbk_metered;

/* A zeroed one is ready. */
typedef struct sbk_host_meter {
    struct sbk_piece_of_time *pending; /* the samples that are not counted yet */
    size_t count, capacity;
    uint64_t counted_ns; /* all before this is */
    sbk_metered window, total;
    sbk_metered since_tick, since_second; /* the latest of each that counting has stopped at */
    sbk_metered *marks; /* under -steady: the total at the latest edges of samples */
} sbk_host_meter;

void sbk_meter_take(sbk_host_meter *meter, const sbk_host_frame *frame, const sbk_amounts *amounts,
                    uint64_t origin_ns);
/*
 * Counts what was sampled before `time_ns` in the window and, if it is `measured`, in the total.
 * Returns whether samples are left.
 */
bool sbk_meter_advance(sbk_host_meter *meter, uint64_t time_ns, bool measured);
/* At the edge of this number, counted from 1. */
void sbk_meter_mark(sbk_host_meter *meter, uint64_t edge);
/* Leaves in the total only what came after that edge, at most SBK_MAX_SAMPLES ago. */
void sbk_meter_restart_at(sbk_host_meter *meter, uint64_t edge);
void sbk_meter_free(sbk_host_meter *meter);

#endif
