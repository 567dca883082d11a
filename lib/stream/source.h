/* Reads frames from a file or pipe, waiting for each. */
#ifndef SBK_SOURCE_H
#define SBK_SOURCE_H

#include <sys/types.h>

#include "stream/frame.h"

typedef struct sbk_source sbk_source;

/* "-" is stdin. A regular file may be gzipped. Returns NULL on failure. */
sbk_source *sbk_source_open(const char *path, sbk_error *error);
/*
 * Returns 1 with a frame that is valid until the next call, 0 at an end of file between frames, or
 * -1 with an error that names the source.
 */
int sbk_source_next(sbk_source *source, sbk_frame *frame, sbk_error *error);
/* Instead of frames: the next bytes, unzipped, as read() gives them. The error has no name. */
ssize_t sbk_source_read(sbk_source *source, void *into, size_t size, sbk_error *error);
/* The path, or "standard input". */
const char *sbk_source_name(const sbk_source *source);
void sbk_source_close(sbk_source *source);

#endif
