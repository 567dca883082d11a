/* What Run, Tick, Phase and End frames say about each node's workers; private to lib/stats. */
#ifndef SBK_LOADS_H
#define SBK_LOADS_H

#include "stats/cohort.h"

typedef struct sbk_node_state {
    bool started, ramping, reached_full_load, drained, ended;
    sbk_cohort *job_cohort, *client_cohort; /* its job on all clients, and on its own */
    sbk_tick_frame tick;
    sbk_phase_frame full_load, drain;
    uint64_t flushed_ns;
} sbk_node_state;

typedef struct sbk_loads {
    const sbk_books *books;
    sbk_node_state *nodes; /* by number */
    size_t capacity;
    sbk_cohort all;
    sbk_names cohort_keys;
    sbk_cohort **cohorts; /* by the number of their key */
    size_t cohort_capacity;
    size_t running;  /* nodes that have started and not ended */
    size_t draining; /* those of them that start no more operations */
    size_t ramping;  /* nodes that have workers yet to start */
    uint64_t connections, max_connections;
    uint64_t cpu_ns, cpu_at_start_ns[SBK_LAPS];
    struct sbk_held_tick *held; /* nodes' ticks that the stream's own have yet to reach */
    size_t held_count, held_capacity;
    uint64_t drain_ns; /* when the latest node began to drain, from the origin; 0 until then */
    uint64_t latest_warmup_ns;   /* when the last node to be measured begins to be */
    uint64_t clock_errors_ns[2]; /* the two largest */
} sbk_loads;

/* Takes any message that the books have. */
void sbk_loads_take(sbk_loads *loads, const sbk_books *books, const sbk_message *message);
/* Takes in the nodes' ticks up to that time, as each tick of the whole stream does. */
void sbk_loads_reach(sbk_loads *loads, uint64_t time_ns);
/* Whether every worker has left, and the nodes are only flushing or cleaning up. */
bool sbk_loads_winding_up(const sbk_loads *loads);
/* Whether one node's load has come to its end. That of a node which was lost never does. */
bool sbk_node_state_is_over(const sbk_node_state *node);
/* Whether workers have yet to start, or a node had yet to be measured when the period began. */
bool sbk_loads_settling(const sbk_loads *loads, const sbk_period *period);
/* Gives the period and each cohort the gauges of a lap, and begins the next such lap. */
void sbk_loads_end_lap(sbk_loads *loads, sbk_period *period, sbk_lap lap);
/* Each does for every cohort what cohort.h says. */
void sbk_loads_keep_sample(sbk_loads *loads, size_t place);
void sbk_loads_add_to_span(sbk_loads *loads, size_t place);
/* Has every cohort show the gauges of the span in place of those of the run. */
void sbk_loads_show_span(sbk_loads *loads);
void sbk_loads_free(sbk_loads *loads);

#endif
