/* The metrics of a window: Java SBK's, one set for each action, and our own for each row. */
#ifndef SBK_PUBLISH_METRICS_H
#define SBK_PUBLISH_METRICS_H

#include "exposition.h"
#include "stats/results.h"

/* `clustered` makes the component sbm, and adds its connections. */
void metrics_note_window(exposition *metrics, const sbk_results *results, bool clustered);
/* At the end: what part of the run its totals are of. */
void metrics_note_span(exposition *metrics, const sbk_results *results, bool clustered);
void metrics_note_hosts(exposition *metrics, const sbk_host_rows *hosts);

#endif
