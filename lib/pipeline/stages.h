/* A pipeline: which programs it has, and the options of each. */
#ifndef SBK_STAGES_H
#define SBK_STAGES_H

#include <stdbool.h>

#include "base/pairs.h"

/* The stages, in the order of the stream. A zeroed plan has none. */
typedef struct sbk_stages {
    const char *producer; /* "sbk-run", "sbk-gem", or NULL */
    sbk_pairs load;       /* its options, which may hold secrets */
    sbk_pairs aggregate;  /* sbk-aggregate takes part if it has options */
    const char *save;     /* the file that keeps the stream, or NULL */
    bool may_replace;     /* whatever that file holds */
    bool reports;         /* sbk-perl takes part; else, without `save`, the stream is the output */
    sbk_pairs report;
} sbk_stages;

/* Whether one report and one saved stream can serve `next` straight after `plan`. */
bool sbk_stages_share_output(const sbk_stages *plan, const sbk_stages *next);

/*
 * Runs the plans in turn until one fails, with their output on `output`. Reports what goes wrong
 * and returns an sbk_exit. From the first call on, SIGINT, SIGTERM and SIGHUP wind a pipeline down,
 * and a second signal ends it and this program at once.
 */
int sbk_stages_run(const sbk_stages *plans, size_t count, int output);
void sbk_stages_free(sbk_stages *plan);

#endif
