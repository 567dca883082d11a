/* The one thread that writes the stream. */
#ifndef SBK_COLLECTOR_H
#define SBK_COLLECTOR_H

#include "sbk-run/run.h"

/* Writes the preamble, and from then on what the journal holds. */
int sbk_collector_start(sbk_run *run, sbk_error *error);
/* At the start signal: adds the workers' records, and ticks. */
void sbk_collector_begin(void);
/* Marks a phase as beginning now. */
void sbk_collector_phase(sbk_phase phase);
/* With `current`, first takes all that the workers have published. */
sbk_counts sbk_collector_tally(bool current);
/* Whether it is waiting for the consumer, so that the tally stands still. */
bool sbk_collector_blocked(void);
/* Sends the rest and the End, with its time and totals added, and waits until they are written. */
void sbk_collector_finish(const sbk_end_frame *end);

#endif
