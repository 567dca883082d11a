/* Hands lines to a receiver on a thread of its own, so that a slow one delays no measurement. */
#ifndef SBK_PUBLISH_OUTBOX_H
#define SBK_PUBLISH_OUTBOX_H

#include <stdbool.h>

#include "base/buffer.h"

typedef struct outbox outbox;

/*
 * Takes one line with its newline, and may block. An empty line comes each second that there is no
 * other. Returns false if the receiver has gone, after which it is not called again.
 */
typedef bool outbox_deliver(int fd, const char *line, size_t size);

/* `receiver` names it in warnings. The outbox closes `fd`, unless that is -1. */
outbox *outbox_start(const char *receiver, outbox_deliver *deliver, int fd, sbk_error *error);
/* Takes whole lines and empties the buffer. Inessential ones are dropped while too many wait. */
void outbox_post(outbox *box, sbk_buffer *lines, bool essential);
/* Waits for as long as the receiver makes progress, and warns of anything that it missed. */
void outbox_finish(outbox *box);

#endif
