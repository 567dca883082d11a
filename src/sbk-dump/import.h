/* Text to a stream. */
#ifndef SBK_DUMP_IMPORT_H
#define SBK_DUMP_IMPORT_H

#include <stdbool.h>

#include <sbk/option.h>

typedef struct import_options {
    bool from_fio, live;
    const char *class_name;
} import_options;

/* Writes to stdout, and returns the exit status. */
int import_text(const sbk_texts *paths, const import_options *options);

#endif
