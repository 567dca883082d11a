/* The finding clock-skew: each way in which the nodes' times may not line up. */
#ifndef SBK_SKEW_H
#define SBK_SKEW_H

#include "stream/messages.h"

/* A zeroed one knows of no node. */
typedef struct sbk_skew {
    uint64_t nodes;
    uint64_t host_hash; /* of the first node */
    bool many_hosts, unmeasured, end_to_end;
    uint64_t errors_ns[2]; /* the two largest, the larger first */
    uint64_t drift_ns;     /* the most that a clock has provably moved since it was measured */
    uint64_t first_start_ns, last_start_ns; /* of inputs that nothing started together */
} sbk_skew;

void sbk_skew_add_node(sbk_skew *skew, const sbk_run_frame *run);
void sbk_skew_add_free_start(sbk_skew *skew, uint64_t wall_start_ns);

/* Each appends a finding if there is cause for one. */
void sbk_skew_put_starts(const sbk_skew *skew, uint64_t length_ns, sbk_buffer *out);
void sbk_skew_put_end_to_end(const sbk_skew *skew, sbk_buffer *out);

SBK_PRINTF(2, 3) void sbk_skew_put(sbk_buffer *out, const char *format, ...);

#endif
