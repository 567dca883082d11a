/* The goals of -assert, such as get.p99<5ms. */
#ifndef SBK_GOALS_H
#define SBK_GOALS_H

#include "stats/metric.h"

typedef struct sbk_goal {
    char *text; /* as typed */
    sbk_metric metric;
    bool below, equal, above; /* where the figure may lie, against the limit */
    bool relative;            /* the limit is a percentage of all operations */
    double limit;
} sbk_goal;

typedef struct sbk_goals {
    sbk_goal *items;
    size_t count, capacity;
} sbk_goals;

/* Appends those of a comma-separated list. */
int sbk_goals_parse(sbk_goals *goals, const char *list, sbk_error *error);
void sbk_goals_free(sbk_goals *goals);

#endif
