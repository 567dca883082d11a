/* Which partition a client takes: the user's choice, a scheduler's rank or the listener's. */
#ifndef AGG_PLACE_H
#define AGG_PLACE_H

#include <stdbool.h>

#include "cli/aggregate.h"
#include "merge/hello.h"

typedef struct agg_place {
    uint64_t rank;                /* or SBK_NO_RANK */
    uint64_t ranks;               /* or 0 */
    bool rank_given, ranks_given; /* by options, not by a scheduler */
} agg_place;

int agg_place_find(agg_place *place, const sbk_aggregate_options *options, sbk_error *error);
/* Rewrites the partition in a listener's options to the one that the client takes. */
int agg_place_settle(const agg_place *place, sbk_pairs *offered, sbk_error *error);

#endif
