/* Judges the totals by the goals of -assert; private to lib/stats. */
#ifndef SBK_VERDICTS_H
#define SBK_VERDICTS_H

#include "stats/results.h"

/* Fills in results->ending.verdicts, one per goal and row. True if all passed. */
bool sbk_verdicts_reach(sbk_results *results);
void sbk_verdicts_free(sbk_ending *ending);

#endif
