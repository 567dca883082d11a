/* Finds the suite's own files, and loads drivers. */
#ifndef SBK_LOADER_H
#define SBK_LOADER_H

#include <sbk/driver.h>

/* `argv0` serves where the system cannot name the running program. */
void sbk_home_start(const char *argv0);
/* A sibling program: in $SBK_HOME/bin, else beside the running one. The caller frees the path. */
char *sbk_program_path(const char *name);
/* The directory of the suite's own drivers. The caller frees it. */
char *sbk_driver_directory(void);

typedef struct sbk_loaded_driver {
    sbk_driver hooks;    /* `options` is never NULL */
    char class_name[64]; /* in lower case */
    char *path;          /* of the module */
} sbk_loaded_driver;

/*
 * Loads the driver of a class in any letter case, from $SBK_DRIVER_PATH or the suite's directory.
 * The error names the nearest class, or the package that the driver needs. It stays loaded.
 */
int sbk_driver_load(sbk_loaded_driver *driver, const char *class_name, sbk_error *error);

/* Whether two classes, in any letter case, select the same driver. */
bool sbk_classes_match(const char *one, const char *other);

/* Prints the classes for -help, or their bare names for completion. */
void sbk_driver_list(bool names_only);

#endif
