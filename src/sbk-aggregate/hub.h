/* The event loop, which joins the inputs, the merger, the parents and the output. */
#ifndef AGG_HUB_H
#define AGG_HUB_H

#include "cli/aggregate.h"

/* Merges until the stream has ended and been delivered. Returns an sbk_exit. */
int agg_hub_run(const sbk_aggregate_options *options, const sbk_texts *paths);

#endif
