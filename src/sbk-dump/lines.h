/* Reads text by lines, however they end. A regular file may be gzipped. */
#ifndef SBK_DUMP_LINES_H
#define SBK_DUMP_LINES_H

#include <stdbool.h>
#include <zlib.h>

#include "base/buffer.h"

#define MAX_LINE (1U << 20)

typedef struct line_reader {
    const char *name;
    uint64_t number; /* of the last line returned */
    int fd;
    gzFile file;
    sbk_buffer text;
    size_t used;
    bool has_returns, after_return, ended;
} line_reader;

/* "-" is stdin. The path must outlive the reader. */
int lines_open(line_reader *lines, const char *path, sbk_error *error);
/* The next line that has been read whole, which the caller may change; or NULL. */
char *lines_next(line_reader *lines);
/* Once lines_next has none: waits for more. Returns 1, 0 at the end, or -1. */
int lines_refill(line_reader *lines, sbk_error *error);
void lines_close(line_reader *lines);

#endif
