/* One connection to a listener, from its first byte to the receipt for its stream. */
#ifndef AGG_CLIENT_H
#define AGG_CLIENT_H

#include "endpoint.h"
#include "link.h"
#include "merge/hello.h"
#include "shared.h"

typedef enum agg_client_state {
    AGG_STRANGER, /* it has not said hello */
    AGG_GREETED,  /* it has, and is to be admitted or turned away */
    AGG_ADMITTED,
    AGG_LEAVING, /* it is being told how its stream was received */
    AGG_GONE
} agg_client_state;

typedef struct agg_client {
    agg_client_state state;
    agg_link link;
    agg_endpoint peer;
    agg_slot slot;
    uint64_t deadline_ns; /* of a stranger, or one that is leaving */
    sbk_buffer bytes;     /* a stranger's so far; what is left to send to one that is leaving */
    sbk_hello hello;
    sbk_input *input;
    sbk_conductor *conductor; /* its own, where there is no barrier */
} agg_client;

agg_client *agg_client_new(const agg_shared *shared, int fd, const agg_endpoint *peer);
/* Leaves its input and conductor alone. */
void agg_client_free(agg_client *client);

/* Makes it an input of the merger, led by the shared conductor or else by one of its own. */
void agg_client_admit(agg_client *client, agg_shared *shared);
/* Sends the receipt, or with a `fault` the refusal. */
void agg_client_dismiss(agg_client *client, const char *fault);

/* These two fail, with the reason, if it turns out to be no client. */
int agg_client_prepare(agg_client *client, agg_shared *shared, uint64_t now_ns, sbk_error *error);
int agg_client_read(agg_client *client, agg_shared *shared, sbk_error *error);

#endif
