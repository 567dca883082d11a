/*
 * How a job's target and limits are shared among nodes and workers. These are pure functions of the
 * plan, so every node comes to the same answer without asking the others.
 */
#ifndef SBK_SHARE_H
#define SBK_SHARE_H

#include "sbk-run/source/mixer.h"

/* What the opened target turned out to be. */
typedef struct sbk_ground {
    uint64_t items;    /* how many exist */
    bool own_items;    /* those are this node's alone */
    bool follows;      /* the readers read what the writers write */
    sbk_extent extent; /* of this node */
    uint64_t length;   /* of all its extents together, where workers have their own */
} sbk_ground;

/* What one group may do on this node, or one worker. Each is SBK_UNLIMITED if there is no limit. */
typedef struct sbk_limits {
    uint64_t records, bytes;
} sbk_limits;

static inline bool sbk_limits_count(sbk_limits limits)
{
    return limits.records != SBK_UNLIMITED || limits.bytes != SBK_UNLIMITED;
}

/* The places that the workers of a group share for one operation. */
typedef struct sbk_space {
    sbk_access access;
    uint64_t places;
    uint64_t first, spacing; /* place i is offset, position or new item first + i * spacing */
    bool existing;           /* they are positions among the existing items */
    bool spans;              /* an operation takes as many neighbouring places as its size needs */
    bool contiguous;         /* each worker's share is one run of places, not every n-th */
    bool exclusive;          /* random and shuffled picks stay in the worker's own share */
    bool once;               /* one pass only */
    bool in_turn; /* workers take the next place in turn, so that however far each gets no gap is
                     left */
} sbk_space;

sbk_limits sbk_share_group_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                  const sbk_ground *ground);
sbk_limits sbk_share_worker_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                   sbk_limits limits, uint32_t worker);
/* The same for a worker with an extent of its own, of which a percentage is then taken. */
sbk_limits sbk_share_extent_limits(const sbk_plan *plan, const sbk_group_plan *group,
                                   sbk_limits limits, uint32_t worker, uint64_t length);
sbk_seat sbk_share_seat(const sbk_plan *plan, const sbk_group_plan *group, sbk_limits limits,
                        uint32_t worker, bool paced);
/* `own` is the extent of a worker that has one to itself, whose `limits` are then its own too. */
sbk_space sbk_share_space(const sbk_plan *plan, const sbk_group_plan *group, uint32_t op,
                          const sbk_ground *ground, sbk_limits limits, const sbk_extent *own);

#endif
