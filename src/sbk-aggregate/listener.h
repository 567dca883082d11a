/* The listening side: who is let in, and when the barrier is full. */
#ifndef AGG_LISTENER_H
#define AGG_LISTENER_H

#include "client.h"

typedef struct agg_listener {
    agg_sockets sockets;
    agg_slot slots[AGG_MAX_SOCKETS];
    agg_client **clients; /* in the order of their arrival */
    size_t count, capacity;
    uint64_t admitted;   /* and still here */
    uint64_t complaints; /* about strangers */
    uint64_t waiting_since_ns, accept_from_ns;
    uint64_t lowest_rank; /* once the barrier is full */
    bool full, stopped;
} agg_listener;

/* Returns an sbk_exit. */
int agg_listener_open(agg_listener *listener, const agg_shared *shared, sbk_error *error);
/* Leads each client that is on its own, and sees off those that are done. */
void agg_listener_advance(agg_listener *listener, agg_shared *shared, uint64_t now_ns);
void agg_listener_prepare(agg_listener *listener, agg_shared *shared, uint64_t now_ns);
void agg_listener_read(agg_listener *listener, agg_shared *shared);
/* Lets no one else in, and stops the clients. `reason` is that of a Stop frame. */
void agg_listener_stop(agg_listener *listener, agg_shared *shared, uint64_t reason);
/* Whether a client is still to be given its receipt. */
bool agg_listener_is_busy(const agg_listener *listener);
void agg_listener_close(agg_listener *listener);

#endif
