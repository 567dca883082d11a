/*
 * Reads -object-file: CSV lines of key,size[,version]. It is read once to check it, before any
 * server is asked, and again for its objects, so that only the engine's catalog has to hold them
 * all.
 */
#ifndef S3_OBJECT_FILE_H
#define S3_OBJECT_FILE_H

#include <stdio.h>

#include "s3/list.h"

typedef struct s3_object_file {
    const char *path;
    const char *prefix; /* other keys are passed over */
    uint64_t most;      /* so is what follows this many objects */

    /* Private. */
    FILE *stream;
    char *copy; /* of a pipe, which cannot be read twice */
    size_t copy_size;
} s3_object_file;

/* Checks it. Errors name the file and the line. s3_object_file_close follows either way. */
int s3_object_file_open(s3_object_file *file, sbk_error *error);
/* Hands over the objects, `page_size` at a time. The visitor must not overwrite any entry. */
int s3_object_file_list(s3_object_file *file, uint64_t page_size, s3_list_visitor *visit,
                        void *context, sbk_error *error);
/* Harmless on a zeroed one. */
void s3_object_file_close(s3_object_file *file);

#endif
