/* Delivers the merged stream to stdout, to a listener, or to both. */
#ifndef AGG_OUTPUT_H
#define AGG_OUTPUT_H

#include "uplink.h"

typedef struct agg_output {
    bool to_stdout;
    agg_uplink *uplink;   /* or NULL */
    size_t written, sent; /* of the merger's output, by each of the two */
    bool unblocked;
    int stdout_flags; /* before that */
} agg_output;

/* Keeps a slow consumer from holding up the heartbeats. */
void agg_output_unblock(agg_output *output);
/* Delivers what it can at once. Fails if stdout does, with an empty text if its reader has gone. */
int agg_output_flush(agg_output *output, agg_shared *shared, sbk_error *error);
void agg_output_close(const agg_output *output);

#endif
