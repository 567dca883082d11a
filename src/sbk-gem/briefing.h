/* The control frames that tell a node what to run: its options and its input files. */
#ifndef GEM_BRIEFING_H
#define GEM_BRIEFING_H

#include "plan.h"

/* Checks the options that are not sbk-gem's own, and fills in plan->sent from them. */
int gem_briefing_make(gem_plan *plan, sbk_error *error);
/* Appends what goes ahead of the briefing to one node: the preamble, its name and its place. */
void gem_briefing_address(const gem_plan *plan, const gem_address *node, sbk_buffer *into);
/* Whether a node's first output shows that it has taken all of that in, or never will. */
bool gem_briefing_answered(const sbk_buffer *output);

#endif
