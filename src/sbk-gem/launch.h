/* Brings every node up: login, the bundle where it is wanted, then sbk-run and its briefing. */
#ifndef GEM_LAUNCH_H
#define GEM_LAUNCH_H

#include "node.h"
#include "plan.h"

typedef struct gem_launch gem_launch;

typedef enum gem_launch_state {
    GEM_LAUNCHING,
    GEM_ALL_UP,
    GEM_LAUNCH_FAILED /* each host at fault has been named on stderr and to the merger */
} gem_launch_state;

/* `nodes` has one entry for each of the plan's. */
gem_launch *gem_launch_new(gem_plan *plan, gem_node *nodes, sbk_merger *merger);
/* Acts on what the links have brought. */
gem_launch_state gem_launch_advance(gem_launch *launch);
void gem_launch_free(gem_launch *launch);

#endif
