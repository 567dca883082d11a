/* Opens a TCP connection without blocking, name lookup included. */
#ifndef SBK_DIAL_H
#define SBK_DIAL_H

#include <poll.h>
#include <stdint.h>

#include <sbk/error.h>

#define SBK_DIAL_PENDING (-2)

typedef struct sbk_dial sbk_dial;

sbk_dial *sbk_dial_start(const char *host, uint16_t port);
struct pollfd sbk_dial_watch(const sbk_dial *dial);
/* Returns a non-blocking socket, which the caller then owns, SBK_DIAL_PENDING or -1. */
int sbk_dial_advance(sbk_dial *dial, sbk_error *error);
void sbk_dial_free(sbk_dial *dial);

#endif
