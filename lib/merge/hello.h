/* What a client says first to a listener: a preamble and an Options frame. Its stream follows. */
#ifndef SBK_HELLO_H
#define SBK_HELLO_H

#include <sys/types.h>

#include "merge/roster.h"
#include "stream/messages.h"

#define SBK_HELLO_MAX 16384
#define SBK_NO_RANK SBK_MAX_NODES

typedef struct sbk_hello {
    char host[256];
    uint64_t nodes;    /* that wait for orders; 0 if its stream is under way whatever it is told */
    uint64_t rank;     /* from a scheduler, or SBK_NO_RANK */
    sbk_roster roster; /* the jobs of those nodes; empty if they have no names */
} sbk_hello;

void sbk_put_hello(sbk_buffer *out, const sbk_hello *hello);
/* Returns how many of the bytes it took, 0 if more are needed, or -1 if they are no hello. */
ssize_t sbk_hello_parse(sbk_hello *hello, const uint8_t *data, size_t size, sbk_error *error);

#endif
