/*
 * The parent's end of the control protocol, for inputs of a merger that run together. For each job
 * it gives the nodes their places, has one prepare and all open, and lets the one that prepared
 * clean up last. It measures the clocks, starts all jobs at one instant and exchanges heartbeats.
 *
 * Jobs may share a target, so they are set up one at a time, those that write first, and no job
 * tidies or cleans up until the load of all is over. Like the merger a conductor does no I/O:
 * orders appear in sbk_input_orders, and the merger hands it the answers.
 */
#ifndef SBK_CONDUCTOR_H
#define SBK_CONDUCTOR_H

#include "merge/merger.h"
#include "merge/roster.h"

/* In an Options frame, beside a partition: the job is not on all of the listener's clients. */
#define SBK_PLACES_PARTIAL ":partial"

typedef struct sbk_conductor sbk_conductor;

typedef struct sbk_conductor_config {
    uint64_t now_ns, wall_ns; /* one instant, on the monotonic and on the wall clock */
    uint64_t lost_ns;         /* the silence after which either side gives the other up */
    uint64_t run_id;          /* sent to every node; 0 sends none */
    /* One failure stops all. Before the start it always does. */
    bool stop_on_failure;
    /* Take each step only when a parent orders it, and answer in the merger's output. */
    bool relay;
    /* Say nothing of partitions: the caller has, in an Options frame of its own. */
    bool keep_places;
} sbk_conductor_config;

/* The wall clock as a conductor keeps it, which a change to the date does not move. */
static inline uint64_t sbk_wall_at(const sbk_conductor_config *config, uint64_t now_ns)
{
    return config->wall_ns + (now_ns - config->now_ns);
}

sbk_conductor *sbk_conductor_new(sbk_merger *merger, const sbk_conductor_config *config);
void sbk_conductor_free(sbk_conductor *conductor);

/*
 * Adds an input whose other end has just been started, and stands for `nodes` nodes (1 for an
 * sbk-run). Its orders now hold a preamble, to which the caller may append Options and File frames.
 * Partitions are dealt out in rising order of `rank`; the first one prepares. With no nodes,
 * it is a stream already under way: it gets heartbeats and Stop, and is not read until the start.
 */
void sbk_conductor_add(sbk_conductor *conductor, sbk_input *input, uint64_t rank, uint64_t nodes,
                       uint64_t now_ns);
/* The same for an input whose nodes belong to named jobs, of which there is at least one. */
void sbk_conductor_add_jobs(sbk_conductor *conductor, sbk_input *input, uint64_t rank,
                            const sbk_roster_job *jobs, size_t count, uint64_t now_ns);
/* Only before sbk_conductor_begin. */
void sbk_conductor_remove(sbk_conductor *conductor, sbk_input *input);
/* All have been added. Until this call they only exchange heartbeats. */
void sbk_conductor_begin(sbk_conductor *conductor);
/* Ends the load, or keeps it from starting. `reason` is that of a Stop frame. */
void sbk_conductor_stop(sbk_conductor *conductor, uint64_t reason);
/* The parent is gone: stops, and no longer waits for orders. */
void sbk_conductor_orphan(sbk_conductor *conductor);
/* Hands over a frame from a parent. Without `relay`, only Stop matters. */
void sbk_conductor_order(sbk_conductor *conductor, const sbk_message *order, uint64_t now_ns);

/* Takes the steps that are due. Returns when it is next due if nothing arrives, or SBK_NEVER. */
uint64_t sbk_conductor_advance(sbk_conductor *conductor, uint64_t now_ns);
uint64_t sbk_conductor_nodes(const sbk_conductor *conductor);
/* After sbk_conductor_begin: the jobs, for a parent. Without named jobs it stays empty. */
int sbk_conductor_roster(const sbk_conductor *conductor, sbk_roster *roster, sbk_error *error);
/* Whether Go has been given. */
bool sbk_conductor_started(const sbk_conductor *conductor);

#endif
