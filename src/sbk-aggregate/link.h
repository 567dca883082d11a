/* A connection that never blocks, encrypted if there is a key. */
#ifndef AGG_LINK_H
#define AGG_LINK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "key.h"

typedef struct agg_link {
    int fd; /* -1 when closed */
    struct ssl_st *session;
    int tls_wants; /* the poll events that the handshake waits for; 0 after it */
} agg_link;

/* Takes the socket over, even when it fails. */
int agg_link_open(agg_link *link, int fd, const agg_key *key, bool is_server, sbk_error *error);
void agg_link_close(agg_link *link);

/* The poll events to wait for. */
int agg_link_events(const agg_link *link, bool reading, bool writing);
/* Each returns how many bytes it moved, which may be 0, or -1 once the connection is over. */
ssize_t agg_link_read(agg_link *link, uint8_t *into, size_t size, sbk_error *error);
ssize_t agg_link_write(agg_link *link, const uint8_t *data, size_t size, sbk_error *error);

#endif
