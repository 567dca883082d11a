/* -save: a thread that copies the stream to a file on its way to the next stage. */
#ifndef SBK_SAVE_H
#define SBK_SAVE_H

#include <stdbool.h>

#include <sbk/error.h>

typedef struct sbk_saver sbk_saver;

/* Fails if saving there would lose what a file holds. */
int sbk_saver_check(const char *path, sbk_error *error);
/* What the file holds is kept until the stream's first byte arrives. Returns NULL on failure. */
sbk_saver *sbk_saver_open(const char *path, bool may_replace, sbk_error *error);
/*
 * On success it owns `input` and `output`, which may be -1. If the file fails it orders a stop on
 * `control`. Should the file or the output fail, it serves the other to the end.
 */
int sbk_saver_start(sbk_saver *saver, int input, int output, int control, sbk_error *error);
bool sbk_saver_has_failed(const sbk_saver *saver);
/* Waits for the end of the input and returns an sbk_exit. A new, empty file is removed. */
int sbk_saver_close(sbk_saver *saver);

#endif
