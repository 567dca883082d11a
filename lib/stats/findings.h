/*
 * The findings of nodes. Those of one job tend to raise the same ones, so for each code one node
 * speaks for the others. Private to lib/stats.
 */
#ifndef SBK_STATS_FINDINGS_H
#define SBK_STATS_FINDINGS_H

#include "stats/walk.h"

/* A zeroed one has none. */
typedef struct sbk_findings {
    struct sbk_raised *items;
    size_t count, capacity;
    size_t *counts; /* by node */
    size_t node_capacity;
    sbk_names texts;
} sbk_findings;

void sbk_findings_take(sbk_findings *findings, uint32_t node, const sbk_finding_frame *finding);
/* Appends code and text, in an order that owes nothing to that of the nodes. */
void sbk_findings_list(sbk_findings *findings, const sbk_books *books, sbk_pairs *list);
void sbk_findings_free(sbk_findings *findings);

#endif
