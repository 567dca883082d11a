/*
 * The items of one node, for a job that changes which exist. An operation leases its item before it
 * is issued and returns the lease when it completes. A created item joins the set once it is
 * stored. An item leaves the set when it is chosen for removal, and the removal waits for those who
 * still use it, so that no operation ever misses. One lock guards all this. Jobs whose set is
 * constant do not come here.
 */
#ifndef SBK_LIVE_H
#define SBK_LIVE_H

#include "sbk-run/items/items.h"

typedef struct sbk_live sbk_live;

/* Stays in place while it is held. */
typedef struct sbk_lease {
    uint64_t item;
    uint64_t created; /* the new item of an operation that creates or moves */
    struct sbk_lease *next, **link;
} sbk_lease;

/* One worker's own state. It starts zeroed but for the seed. */
typedef struct sbk_live_user {
    uint64_t random;
    bool waiting; /* to remove `victim`, which is in use */
    uint64_t victim;
} sbk_live_user;

typedef enum sbk_live_answer {
    SBK_LIVE_LEASED,
    SBK_LIVE_BUSY,     /* the chosen item is in use: ask again soon */
    SBK_LIVE_FILLING,  /* there is no item, but one is being created */
    SBK_LIVE_EMPTY,    /* there is no item */
    SBK_LIVE_PASS_OVER /* under -once, this operation has had as many items as there were */
} sbk_live_answer;

/* It takes over items->numbers if they are this node's own. `slots` bounds the leases held. */
sbk_live *sbk_live_new(const sbk_plan *plan, sbk_items *items, uint64_t slots);
void sbk_live_free(sbk_live *live);

/* Chooses the item for request->op, and points the request at it. */
sbk_live_answer sbk_live_lease(sbk_live *live, sbk_live_user *user, sbk_lease *lease,
                               sbk_request *request);
void sbk_live_return(sbk_live *live, sbk_lease *lease, const sbk_request *request, bool succeeded);

#endif
