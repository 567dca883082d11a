/*
 * Gives the rows of a period their spans, and their loads the rates that were offered and achieved.
 * A row lasts from when the first of its own nodes ended its warm-up until the last was done, and
 * never reaches outside its period. Private to lib/stats.
 */
#ifndef SBK_RATES_H
#define SBK_RATES_H

#include "stats/loads.h"

/* Takes a period with its times, gauges and `by_op`. Fills in those rows, and all else but other
 * rows. */
void sbk_rates_describe_period(sbk_loads *loads, sbk_period *period);
/* Then fills in any other list of rows that holds each of the period's operations once. */
void sbk_rates_describe_rows(const sbk_loads *loads, const sbk_period *period,
                             const sbk_rows *rows);

#endif
