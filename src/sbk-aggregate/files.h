/* Inputs on this host: files, FIFOs and stdin. */
#ifndef AGG_FILES_H
#define AGG_FILES_H

#include "shared.h"

typedef struct agg_files {
    struct agg_file *items;
    size_t count;
    size_t read_size;
    size_t next; /* the file whose turn it is */
} agg_files;

/* "-" is stdin. Adds each to the merger, and the first to the conductor if there is a child. */
int agg_files_open(agg_files *files, agg_shared *shared, const sbk_texts *paths, sbk_error *error);
void agg_files_prepare(agg_files *files, agg_shared *shared);
void agg_files_read(agg_files *files, agg_shared *shared);
/* Gives up on those that nothing else will bring to an end, or on `all`. */
void agg_files_abandon(agg_files *files, bool all, const char *cause);
void agg_files_close(agg_files *files);

#endif
