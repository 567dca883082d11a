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
    sbk_role role;
    sbk_outcome outcome;
    bool paced;
    const char *job, *op, *endpoint, *cause;
    void *data; /* the visitor's */
} sbk_series;

typedef struct sbk_node {
    const char *name; /* NULL until its Run */
    const char *job, *host;
    uint64_t wall_start_ns;
    bool ended;
    uint64_t warmup_ns;
    sbk_series *series;
    size_t series_count, series_capacity;
    sbk_totals totals; /* the visitor adds what it reads from Operations frames */
} sbk_node;

/* Of the current run. Its strings are kept in `names`. */
typedef struct sbk_books {
    sbk_names names;
    sbk_node *nodes; /* by number */
    size_t node_capacity, started;
    uint64_t origin_ns; /* the end of the first node's warm-up */
    bool closed, incomplete;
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
