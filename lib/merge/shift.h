/* Moves frames to a later time, for a client that joins a stream under way. */
#ifndef SBK_SHIFT_H
#define SBK_SHIFT_H

#include "stream/messages.h"

/* Returns whether the message holds any time. */
bool sbk_shift_message(sbk_message *message, uint64_t shift_ns);
/* Points an Operations frame at a moved copy of its payload, made in `scratch`. */
void sbk_shift_operations(sbk_frame *frame, uint64_t shift_ns, sbk_buffer *scratch);

#endif
