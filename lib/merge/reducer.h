/*
 * Turns one node's Operations into Summaries, cut at the end of warm-up and at each whole second
 * after it, so that windows of whole seconds come out as they would from the records.
 */
#ifndef SBK_REDUCER_H
#define SBK_REDUCER_H

#include "stream/messages.h"

typedef struct sbk_reducer sbk_reducer;

/* Frames are appended to `out` under the number `node`. */
/* `origin_ns` is where windows begin. Nodes that start with this one may yet bring it forward. */
sbk_reducer *sbk_reducer_new(sbk_buffer *out, uint32_t node, const sbk_run_frame *run,
                             const uint64_t *origin_ns);
void sbk_reducer_free(sbk_reducer *reducer);

/* The node's next series. */
void sbk_reducer_add_series(sbk_reducer *reducer, const sbk_series_frame *series);
int sbk_reducer_add_operations(sbk_reducer *reducer, const sbk_frame *frame, sbk_error *error);
/* Passes on only the ticks that a window of whole seconds looks at, unless the node is paced. */
void sbk_reducer_add_tick(sbk_reducer *reducer, const sbk_tick_frame *tick);
void sbk_reducer_add_host(sbk_reducer *reducer, const sbk_host_frame *host);
/* Writes the seconds that are over by `time_ns`. */
void sbk_reducer_flush(sbk_reducer *reducer, uint64_t time_ns);
/* Writes all that is held. */
void sbk_reducer_finish(sbk_reducer *reducer);

/* The last cut at or before a time. Warm-up is cut into seconds from its start. */
uint64_t sbk_reducer_cut_before(uint64_t warmup_ns, uint64_t time_ns);

#endif
