/* The interface between the statistics and whatever shows or uses them. */
#ifndef SBK_OUTPUT_H
#define SBK_OUTPUT_H

#include "stats/results.h"

typedef struct sbk_output sbk_output;

/*
 * Returns 0, or -1, after which this output is told no more, and the others get the totals so far.
 * The results last for the call only.
 */
typedef int sbk_output_hook(sbk_output *self, const sbk_results *results, sbk_error *error);

/*
 * The first member of an output's own structure. Each run of the input, of which there may be
 * several, gets begin, its windows and end. Any hook may be NULL.
 */
struct sbk_output {
    sbk_output_hook *begin;  /* results->run is ready */
    sbk_output_hook *window; /* so is results->window */
    sbk_output_hook *steady; /* -steady has just been met */
    sbk_output_hook *end;    /* so is all the rest */
    /* After the last run, or none: finishes and frees the output. A FILE is its opener's. */
    int (*close)(sbk_output *self, sbk_error *error);
    bool wants_breakdown; /* results->by_endpoint and results->by_node */
    bool failed;
    sbk_output *next; /* for the caller's list */
};

#endif
