/* The file of -save. Failures after it is open are reported on stderr, once. */
#ifndef SBK_SAVE_H
#define SBK_SAVE_H

#include <stdbool.h>

#include <sbk/error.h>

typedef struct sbk_saver sbk_saver;

/* Fails if saving there would lose what a file holds. */
int sbk_saver_check(const char *path, sbk_error *error);
/* What the file holds is kept until the first write. Returns NULL on failure. */
sbk_saver *sbk_saver_open(const char *path, bool may_replace, sbk_error *error);
int sbk_saver_write(sbk_saver *saver, const void *data, size_t size);
/* Returns an sbk_exit. A new file that got nothing is removed. */
int sbk_saver_close(sbk_saver *saver);

#endif
