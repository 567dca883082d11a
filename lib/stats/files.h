/* Tells saved streams from other files. */
#ifndef SBK_FILES_H
#define SBK_FILES_H

#include <stdbool.h>

/* Whether this is a regular file that begins like a record stream, gzipped or not. */
bool sbk_is_saved_stream(const char *path);

#endif
