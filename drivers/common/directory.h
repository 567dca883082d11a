/*
 * The directory of an embedded database. Merely opening a database rewrites and deletes files in
 * it, so a file marks the directory as SBK's, and says whether SBK made the directory too.
 */
#ifndef SBK_COMMON_DIRECTORY_H
#define SBK_COMMON_DIRECTORY_H

#include <stdbool.h>

#include <sbk/error.h>

typedef enum sbk_directory_state {
    SBK_DIRECTORY_VACANT, /* absent or empty */
    SBK_DIRECTORY_MARKED,
    SBK_DIRECTORY_FOREIGN /* also one that cannot be read */
} sbk_directory_state;

typedef struct sbk_directory {
    const char *path;
    int fd;    /* holds the lock, or is -1 */
    bool made; /* by this run */
} sbk_directory;

sbk_directory_state sbk_directory_inspect(const char *path);
/* Locks it against other runs, if it exists or is to be created. It may be called again. */
int sbk_directory_enter(sbk_directory *directory, bool create, sbk_directory_state *state,
                        sbk_error *error);
bool sbk_directory_has(const sbk_directory *directory, const char *name);
int sbk_directory_mark(const sbk_directory *directory, sbk_error *error);
/* Also removes the directory, if SBK made it and nothing else is in it. */
void sbk_directory_unmark(const sbk_directory *directory);
void sbk_directory_leave(sbk_directory *directory);

#endif
