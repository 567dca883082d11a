/* Reads -object-file: CSV lines of key,size[,version]. */
#ifndef S3_OBJECT_FILE_H
#define S3_OBJECT_FILE_H

#include "s3/catalog.h"

/* Errors name the file and the line. */
int s3_read_object_file(s3_catalog *catalog, const s3_layout *layout, const char *path,
                        sbk_error *error);

#endif
