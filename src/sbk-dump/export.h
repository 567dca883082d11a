/* Streams to tab-separated text. */
#ifndef SBK_DUMP_EXPORT_H
#define SBK_DUMP_EXPORT_H

#include <stdbool.h>

#include <sbk/option.h>

/* Writes to stdout, and returns the exit status. */
int export_streams(const sbk_texts *paths, bool with_warmup);

#endif
