/* Writes the file of -save. Failures are reported on stderr, once. */
#ifndef SBK_SAVE_H
#define SBK_SAVE_H

#include "pipeline/outfile.h"

typedef struct sbk_saver sbk_saver;

/* What the file holds is kept until the first write. The arguments must outlive the saver. */
sbk_saver *sbk_saver_new(sbk_outfile *claim, const char *path);
/* If the file is a FIFO, waits for its reader or a signal, so that no load has to. */
int sbk_saver_await_reader(sbk_saver *saver, sbk_error *error);
int sbk_saver_write(sbk_saver *saver, const void *data, size_t size);
/* Returns an sbk_exit. */
int sbk_saver_close(sbk_saver *saver);

#endif
