/* The sending side: -connect. */
#ifndef AGG_UPLINK_H
#define AGG_UPLINK_H

#include "endpoint.h"
#include "link.h"
#include "merge/hello.h"
#include "net/dial.h"
#include "parent.h"

typedef struct agg_uplink {
    agg_endpoint endpoint;
    agg_parent parent;
    sbk_buffer hello; /* what has not been sent of it */
    bool started, over;
    sbk_dial *dial;
    uint64_t redial_ns, give_up_ns;
    sbk_error dial_error;
    agg_link link;
    agg_slot slot;
    bool cannot_send;
} agg_uplink;

/* Begins to dial. It puts this host's name into the greeting. */
void agg_uplink_start(agg_uplink *uplink, const agg_shared *shared, sbk_hello *hello);
/* Returns how much of the stream it took. */
size_t agg_uplink_send(agg_uplink *uplink, const uint8_t *data, size_t size);
/* These two fail, once, if the stream cannot be delivered. */
int agg_uplink_prepare(agg_uplink *uplink, agg_shared *shared, bool has_unsent, sbk_error *error);
int agg_uplink_read(agg_uplink *uplink, agg_shared *shared, sbk_error *error);
/* Gives up, if it is not over yet. */
void agg_uplink_close(agg_uplink *uplink);

#endif
