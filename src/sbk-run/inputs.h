/* Input files that a parent sends, kept where a driver can open them by name. */
#ifndef SBK_INPUTS_H
#define SBK_INPUTS_H

#include "stream/messages.h"

/* Appends a piece, and points the file's option at the copy. */
int sbk_inputs_store(const sbk_file_frame *piece, sbk_pairs *options, sbk_error *error);
void sbk_inputs_remove(void);

#endif
