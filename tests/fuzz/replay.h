/* Stands in for the S3 driver's HTTP layer, and opens no connection. */
#ifndef FUZZ_REPLAY_H
#define FUZZ_REPLAY_H

#include <stdbool.h>
#include <stddef.h>

/* Each request gets the next of these replies, which begin "HTTP/1.1 " as they do on the wire. */
void replay_start(const char *replies, size_t size);
/* From then on every request fails. */
bool replay_exhausted(void);

#endif
