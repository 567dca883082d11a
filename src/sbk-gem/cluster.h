/* A whole run: launches the nodes, conducts them, and writes their merged stream to stdout. */
#ifndef GEM_CLUSTER_H
#define GEM_CLUSTER_H

#include "plan.h"

/* Returns the exit status, having reported any failure. */
int gem_cluster_run(gem_plan *plan);

#endif
