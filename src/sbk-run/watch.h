/* A thread that watches the outside: signals, and the parent's orders. */
#ifndef SBK_WATCH_H
#define SBK_WATCH_H

#include "sbk-run/run.h"

/* What the parent has said so far. Under the run's lock. */
typedef struct sbk_orders {
    sbk_pairs options;
    unsigned steps;    /* a bit for each sbk_step that has been ordered */
    uint64_t prepared; /* the target that another node has prepared, or 0 */
    bool go;
    sbk_go_frame start;
    bool gone; /* no more orders will come */
} sbk_orders;

extern sbk_orders sbk_parent_orders;

/* Before any other thread starts, so that they all inherit blocked signals. -1: no parent. */
int sbk_watch_start(sbk_run *run, int control_fd, sbk_error *error);

#endif
