/* What Run, Tick and Phase frames say about the workers of all nodes; private to lib/stats. */
#ifndef SBK_LOADS_H
#define SBK_LOADS_H

#include "stats/results.h"

typedef struct sbk_offer {
    double rate, bytes; /* per second */
} sbk_offer;

/* The kinds of period whose gauges are kept, each from its own beginning. */
typedef enum sbk_lap {
    SBK_LAP_RUN,
    SBK_LAP_WINDOW,
    SBK_LAP_SAMPLE,
    SBK_LAPS
} sbk_lap;

typedef struct sbk_loads {
    struct sbk_node_load *nodes; /* by number */
    size_t capacity;
    size_t running;             /* nodes that have started and not ended */
    size_t draining;            /* those of them that start no more operations */
    size_t ramping;             /* nodes that have workers yet to start */
    sbk_tick_frame now;         /* the sum of each node's latest, and the stream's connections */
    struct sbk_held_tick *held; /* nodes' ticks that the stream's own have yet to reach */
    size_t held_count, held_capacity;
    sbk_tick_frame at_start[SBK_LAPS];
    sbk_offer offers[SBK_DIRECTIONS], peak_offers[SBK_DIRECTIONS]; /* of nodes that ran together */
    bool holds_ended_offers;
    uint64_t max_backlog[SBK_LAPS][SBK_DIRECTIONS];
    uint64_t last_workers[SBK_DIRECTIONS]; /* at the latest tick that found any */
    uint64_t drain_ns; /* when the first node began to drain, from the origin; 0 until then */
    uint64_t clock_errors_ns[2]; /* the two largest */
} sbk_loads;

/* Takes any message; `origin_ns` is where the results begin. */
void sbk_loads_take(sbk_loads *loads, const sbk_message *message, uint64_t origin_ns);
/* Takes in the nodes' ticks up to that time, as each tick of the whole stream does. */
void sbk_loads_reach(sbk_loads *loads, uint64_t time_ns);
/* Whether every worker has left, and the nodes are only flushing or cleaning up. */
bool sbk_loads_winding_up(const sbk_loads *loads);
/* Fills in the loads and connections. Also begins the next period of that kind. */
void sbk_loads_describe(sbk_loads *loads, sbk_period *period, sbk_lap lap);
/* Sets the rate under full load, where it differs from that up to the last completion. */
void sbk_loads_add_full_load(const sbk_loads *loads, sbk_period *total, size_t direction,
                             uint64_t last_ns);
void sbk_loads_free(sbk_loads *loads);

#endif
