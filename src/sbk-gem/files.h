/* Whole local files. */
#ifndef GEM_FILES_H
#define GEM_FILES_H

#include "base/buffer.h"

/* Appends a file, or a pipe, of at most `limit` bytes. */
int gem_read_file(const char *path, uint64_t limit, sbk_buffer *into, sbk_error *error);

/* The path of a file in the user's ~/.ssh. The caller frees it. */
char *gem_ssh_file(const char *name);

#endif
