/* Names with ranges in them, such as host[01-16] and /dev/nvme[0,2,4-7]n1. */
#ifndef SBK_RANGES_H
#define SBK_RANGES_H

#include <stdbool.h>

#include <sbk/error.h>

#define SBK_MAX_PATHS 1024

typedef struct sbk_range_reader {
    /* Whether the bracket at `open` is part of the name itself, and begins no range. */
    bool (*is_plain)(const char *text, const char *open);
    /* Takes one name. Its failure ends the expansion. */
    int (*take)(void *context, const char *name, sbk_error *error);
    void *context;
} sbk_range_reader;

/* Hands over every name that `text` stands for. The leftmost range changes slowest. */
int sbk_ranges_expand(const char *text, const sbk_range_reader *reader, sbk_error *error);

/* A zeroed one is empty. */
typedef struct sbk_paths {
    char **items;
    size_t count;
} sbk_paths;

/*
 * The paths that `text` stands for, sorted. Brackets are part of a path if they hold no list or
 * span of numbers, if a file or directory of that very name exists, or after a backslash, which is
 * dropped. Free the paths even if this fails.
 */
int sbk_paths_expand(sbk_paths *paths, const char *text, sbk_error *error);
void sbk_paths_free(sbk_paths *paths);

#endif
