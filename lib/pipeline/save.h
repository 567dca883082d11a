/* -save: a thread that copies the stream to a file on its way to the next stage. */
#ifndef SBK_SAVE_H
#define SBK_SAVE_H

#include <stdbool.h>

#include <sbk/error.h>

typedef struct sbk_saver sbk_saver;

/* What the file holds is kept until the stream's first byte arrives. Returns NULL on failure. */
sbk_saver *sbk_saver_open(const char *path, bool may_replace, sbk_error *error);
/*
 * On success it owns `input` and `output`. If the file or the output fails, it orders a stop on
 * `control` and keeps serving the other to the end.
 */
int sbk_saver_start(sbk_saver *saver, int input, int output, int control, sbk_error *error);
/* Waits for the end of the input, and returns an sbk_exit. A new file that got nothing is removed.
 */
int sbk_saver_close(sbk_saver *saver);

#endif
