/*
 * Finds the nodes that left a run on their own, as one does whose pod is evicted. A stopped node
 * cannot know whether the others were stopped with it, so this is judged where the streams meet.
 *
 * Times are on the wall clock, because inputs that nothing started together have no common start.
 */
#ifndef SBK_DEPARTURES_H
#define SBK_DEPARTURES_H

#include "merge/merger.h"

/* What is kept of each node. */
typedef struct sbk_attendance {
    char *name;
    uint64_t start_ns, tick_ns, issued;
} sbk_attendance;

/* A zeroed one knows of none. */
typedef struct sbk_departures {
    struct sbk_departure *items; /* stopped nodes that have not been judged to have left */
    size_t count, capacity;
    uint64_t now_ns;     /* the latest tick of any node */
    uint64_t missed_ns;  /* a node that stopped before this has missed a part of the run */
    uint64_t ordered_ns; /* when all nodes were told to stop, or 0 */
} sbk_departures;

/* Takes any message of a node, which came through an input of that kind. */
void sbk_departures_take(sbk_departures *all, sbk_attendance *node, sbk_input_kind kind,
                         const sbk_message *message);
/* The controller is stopping the run, so nodes that stop from here on do as they are told. */
void sbk_departures_excuse(sbk_departures *all);
/* A sentence about the next node that is known to have left, or NULL. The caller frees it. */
char *sbk_departures_next(sbk_departures *all, bool run_is_over);
void sbk_departures_free(sbk_departures *all);

#endif
