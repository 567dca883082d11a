/* Counters, exemplars and findings, gathered for the ending; private to lib/stats. */
#ifndef SBK_NOTES_H
#define SBK_NOTES_H

#include "stats/findings.h"
#include "stats/results.h"
#include "stats/walk.h"

typedef struct sbk_notes {
    sbk_names counter_names;
    size_t counter_capacity;
    uint64_t *counted; /* by node: how many Counter frames it has sent */
    size_t counted_capacity;
    sbk_findings findings;
    bool ran_dry; /* a node came to the end of its data */
} sbk_notes;

/* Takes any message. */
void sbk_notes_take(sbk_notes *notes, sbk_results *results, const sbk_books *books,
                    const sbk_message *message);
/* Once the totals are ready: completes the findings, with those that only totals can show. */
void sbk_notes_finish(sbk_notes *notes, sbk_results *results, const sbk_books *books);
/* Also frees what it has put in the ending. */
void sbk_notes_free(sbk_notes *notes, sbk_ending *ending);

#endif
