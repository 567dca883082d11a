/* A pipeline: which programs it has, and the options of each. */
#ifndef SBK_PIPELINE_PLAN_H
#define SBK_PIPELINE_PLAN_H

#include <stdbool.h>

#include "pipeline/jobs.h"

/* The stages, in the order of the stream. A zeroed plan has none. */
typedef struct sbk_stages {
    const char *producer; /* "sbk-run", "sbk-gem", or NULL */
    sbk_jobs jobs;        /* their options may hold secrets */
    bool on_nodes;        /* the producer is sbk-gem */
    sbk_pairs cluster;    /* its options, with those of the jobs */
    sbk_pairs aggregate;  /* the options for listening or sending, if there is either */
    const char *save;     /* the file that keeps the stream, or NULL */
    bool reports;         /* sbk-perl takes part; else, without `save`, the stream is the output */
    sbk_pairs report;
    sbk_pairs written, used; /* the files that it writes, and reads or benchmarks, by option */
    bool may_replace;        /* whatever the written files hold */
} sbk_stages;

/* Whether one report and one saved stream can serve `next` straight after `plan`. */
bool sbk_stages_share_output(const sbk_stages *plan, const sbk_stages *next);
void sbk_stages_free(sbk_stages *plan);

#endif
