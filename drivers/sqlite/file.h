/* The database as a file: its name, the locks between runs, and its removal. */
#ifndef SBK_LITE_FILE_H
#define SBK_LITE_FILE_H

#include "common/sql.h"

typedef struct lite_file {
    char *path;
    /*
     * Holds the locks, or is -1. It stays open to the end, because closing any descriptor of the
     * file would take SBK's connections' own locks away.
     */
    int fd;
} lite_file;

/* `address` is a file's name, or a file: URI. */
lite_file lite_file_named(const char *address);
bool lite_file_is_absent(const lite_file *file);
/* As the `lock` of sbk_dialect, but SBK_FAILED leaves the cause in errno. */
sbk_status lite_file_lock(lite_file *file, sbk_lock_action action, uint32_t space, uint32_t number);
/* Removes it with its journals, and returns how many files that was, or -1 with errno set. */
int lite_file_remove(const lite_file *file);
void lite_file_close(lite_file *file);

#endif
