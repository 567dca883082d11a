/* Report files, which never replace an input, a saved stream or each other. */
#ifndef SBK_FILES_H
#define SBK_FILES_H

#include <stdbool.h>

#include <sbk/error.h>
#include <sbk/option.h>

/* Whether this is a regular file that begins like a record stream, gzipped or not. */
bool sbk_is_saved_stream(const char *path);

/*
 * Fails, naming `option`, if the path cannot be written or must not be: `others` are the paths
 * that the program reads or has already chosen to write. Changes nothing.
 */
int sbk_report_file_check(const char *option, const char *path, const sbk_texts *others,
                          sbk_error *error);

#endif
