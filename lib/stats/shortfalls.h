/* Whether a run was the one that was asked for, and how it was not; private to lib/stats. */
#ifndef SBK_SHORTFALLS_H
#define SBK_SHORTFALLS_H

#include "stats/results.h"
#include "stats/walk.h"

#define SBK_SHORTFALL_KINDS (SBK_SHORTFALL_UNSTEADY + 1)

/* A zeroed one knows of none. */
typedef struct sbk_shortfalls {
    struct sbk_short_nodes {
        size_t count;
        uint32_t first;
    } by_kind[SBK_SHORTFALL_KINDS];
    /* The node that was first to end its load, when it did, and when the last did. */
    uint32_t first_over;
    uint64_t first_over_ns, last_over_ns;
    bool *exhausted; /* by the number of the node: it has found its targets used up */
    size_t capacity;
} sbk_shortfalls;

/* Takes any message. */
void sbk_shortfalls_take(sbk_shortfalls *found, const sbk_books *books, const sbk_message *message);
/* Once the findings are complete: sets the ending's `whole` and `shortfalls`. */
void sbk_shortfalls_finish(const sbk_shortfalls *found, sbk_results *results,
                           const sbk_books *books);
/* Also frees what it has put in the ending. */
void sbk_shortfalls_free(sbk_shortfalls *found, sbk_ending *ending);

#endif
