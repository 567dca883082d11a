/* Writes a gzipped ustar archive in memory. */
#ifndef GEM_ARCHIVE_H
#define GEM_ARCHIVE_H

#include "base/buffer.h"

/* The longest path that a member may have. */
#define GEM_ARCHIVE_PATH_MAX 99

typedef struct gem_archive gem_archive;

gem_archive *gem_archive_begin(sbk_buffer *into);
void gem_archive_add_directory(gem_archive *archive, const char *path);
void gem_archive_add_file(gem_archive *archive, const char *path, const sbk_buffer *contents);
/* Completes the archive and frees the writer. */
void gem_archive_end(gem_archive *archive);

#endif
