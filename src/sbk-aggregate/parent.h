/* Orders from above: from a listener, or from the program that holds -control-fd. */
#ifndef AGG_PARENT_H
#define AGG_PARENT_H

#include "place.h"
#include "shared.h"

typedef struct agg_parent {
    bool leads; /* its steps are followed, not only its Stop */
    const agg_place *place;
    sbk_deframer deframer;
    uint64_t heard_ns, patience_ns;
    bool wants_stop;
    uint64_t stop_reason;
    bool has_receipt; /* a listener has confirmed the whole stream */
} agg_parent;

/* Obeys what has been read into shared->room. Fails on damage, or if a listener turns us away. */
int agg_parent_feed(agg_parent *parent, agg_shared *shared, size_t size, sbk_error *error);
/* Fails if it has been silent for longer than it said it would be. */
int agg_parent_watch(const agg_parent *parent, agg_shared *shared, uint64_t now_ns,
                     sbk_error *error);
void agg_parent_free(agg_parent *parent);

#endif
