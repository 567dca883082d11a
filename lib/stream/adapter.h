/*
 * Nodes of formats 1.0 and 1.1 declare no loads. This is the one place that works them out, from
 * the options that such a node lists, so that nothing else needs to read an option.
 */
#ifndef SBK_ADAPTER_H
#define SBK_ADAPTER_H

#include "stream/messages.h"

/* Declares the loads of a Run that has none. Decoding does this. */
void sbk_adapt_run(sbk_run_frame *run);
/*
 * Completes a Series or Tick of an adapted node, and may learn more of its loads from it. Leaves
 * other messages, and those of other nodes, as they are.
 */
void sbk_adapt_message(sbk_run_frame *run, sbk_message *message);

#endif
