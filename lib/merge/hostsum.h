/* Adds up a node's Host frames, for a reduced stream. */
#ifndef SBK_HOSTSUM_H
#define SBK_HOSTSUM_H

#include "stream/messages.h"

/* A zeroed one is empty. */
typedef struct sbk_host_sum {
    sbk_host_frame frame; /* without readings */
    sbk_reading *readings;
    size_t count, capacity;
} sbk_host_sum;

/* Returns false, having added nothing, if the frame does not carry on from those before it. */
bool sbk_host_sum_add(sbk_host_sum *sum, const sbk_host_frame *frame);
/* Writes it as one frame, unless it is empty, and empties it. */
void sbk_host_sum_put(sbk_host_sum *sum, sbk_buffer *out, uint32_t node);
void sbk_host_sum_free(sbk_host_sum *sum);

#endif
