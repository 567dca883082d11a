/*
 * Walks through the runs of a stream, keeping the books: which nodes and series there are, whether
 * their totals add up, and how each run ended.
 */
#ifndef SBK_WALK_H
#define SBK_WALK_H

#include "base/diag.h"
#include "stats/names.h"
#include "stream/messages.h"

typedef struct sbk_series {
    uint32_t id;
    sbk_role role;
    sbk_outcome outcome;
    uint8_t load; /* which of its node's */
    bool paced, misses_allowed;
    const char *job, *op, *endpoint, *cause;
    void *data, *owned; /* the visitor's; the books free the second */
} sbk_series;

typedef struct sbk_node {
    const char *name;  /* NULL until its Run */
    const char *label; /* for messages: the name, or "JOB on NAME" */
    const char *host;
    sbk_run_frame run; /* without its options and facts */
    uint64_t identity;
    bool ended;
    sbk_series *series;
    size_t series_count, series_capacity;
    /* The visitor keeps these up to date with what it reads from Operations frames. */
    sbk_totals totals;
    uint64_t last_ns[SBK_DIRECTIONS]; /* the last completions after warm-up, or 0 */
} sbk_node;

/* An order of started nodes that owes nothing to their numbers. The first measured comes first. */
int sbk_node_order(const sbk_node *a, const sbk_node *b);

/* Of the current run. Its strings are kept in `names`. */
typedef struct sbk_books {
    sbk_names names;
    sbk_node *nodes; /* by number */
    size_t node_capacity, started;
    uint64_t origin_ns; /* the earliest end of a warm-up among the nodes that start together */
    bool begun, closed, incomplete;
    sbk_reason reason;
    sbk_pairs failures;
} sbk_books;

typedef struct sbk_visitor sbk_visitor;

struct sbk_visitor {
    /*
     * Gets each frame of a run after the books have. Failure ends the run here, as incomplete;
     * it means that the stream is damaged, unless `fatal` is set as well.
     */
    int (*take)(sbk_visitor *self, const sbk_frame *frame, const sbk_message *message,
                sbk_error *error);
    /*
     * Begins each run, once `take` has had the Runs of the nodes that start together, and no other
     * frame of a started node. May be NULL.
     */
    int (*begin)(sbk_visitor *self, sbk_error *error);
    /* Ends each run, sound or not. */
    int (*finish)(sbk_visitor *self, sbk_error *error);
    bool quiet; /* the producer tells the user of its own failures */
    sbk_books books;
    enum sbk_exit fatal; /* the status to stop with; for bad usage, without finishing the run */
};

/* The cause of a failure that lies in the stream itself. */
#define SBK_CAUSE_STREAM "stream"

/* Reads files, or "-". Returns an exit status, and has said on stderr why if it is not 0. */
int sbk_walk(sbk_visitor *visitor, const char *const *paths, size_t path_count);

/* NULL if no Series frame has declared it. */
static inline sbk_series *sbk_node_series(const sbk_node *node, uint64_t id, sbk_error *error)
{
    if (id < node->series_count)
        return &node->series[id];
    sbk_fail(error, "the stream uses a series that it has not declared");
    return NULL;
}

#endif
