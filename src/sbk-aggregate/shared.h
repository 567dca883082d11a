/* What the parts of sbk-aggregate work on together. */
#ifndef AGG_SHARED_H
#define AGG_SHARED_H

#include "cli/aggregate.h"
#include "key.h"
#include "merge/conductor.h"
#include "waits.h"

#define AGG_READ_MAX (256U << 10)

typedef struct agg_shared {
    const sbk_aggregate_options *options;
    sbk_merger *merger;
    sbk_conductor *conductor;    /* of the barrier or the child; NULL if there is neither */
    sbk_conductor_config timing; /* what every conductor starts from */
    agg_key *key;                /* NULL without -keyfile */
    agg_waits waits;
    uint8_t room[AGG_READ_MAX]; /* for one read */
} agg_shared;

#endif
