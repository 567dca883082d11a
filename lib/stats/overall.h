/* The rows that give what is split or mixed as a whole; private to lib/stats. */
#ifndef SBK_OVERALL_H
#define SBK_OVERALL_H

#include "stats/results.h"

/* A zeroed one has none. */
typedef struct sbk_overall {
    sbk_rows shown;
    sbk_rows sums; /* those of them that it made itself */
} sbk_overall;

/* Sets period->overall from its described rows. They last until the next call. */
void sbk_overall_describe(sbk_overall *overall, sbk_period *period, bool split);
void sbk_overall_free(sbk_overall *overall);

#endif
