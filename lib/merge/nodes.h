/* The nodes within an input: renumbered, checked, reduced if asked, and written out. */
#ifndef SBK_MERGE_NODES_H
#define SBK_MERGE_NODES_H

#include "merge/state.h"

/* `changed` says that the message is no longer what the frame holds. */
int sbk_nodes_take_frame(sbk_input *input, const sbk_frame *frame, sbk_message *message,
                         bool changed, sbk_error *error);
bool sbk_nodes_any_open(const sbk_input *input);
/* Gives each open node an End. Returns whether there was one. */
bool sbk_nodes_cut_off(sbk_input *input, const char *text);
/* Folds the End of a node, or of the whole input, into that of the merged stream. */
void sbk_input_count_end(sbk_input *input, const sbk_end_frame *end);

#endif
