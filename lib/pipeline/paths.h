/* Keeps the files that a command writes apart from those it reads or benchmarks. */
#ifndef SBK_PATHS_H
#define SBK_PATHS_H

#include "options/options.h"

/* Each pair holds an option's name (empty for an operand) and a path. A zeroed one is empty. */
typedef struct sbk_paths {
    sbk_pairs written, used;
} sbk_paths;

void sbk_paths_add_options(sbk_paths *paths, const sbk_option_group *groups,
                           const sbk_pairs *options);
/*
 * Fails if a written file is, under any name, another of the files, a disk, or a saved stream that
 * a report would replace, or if it cannot be written. The files need not exist yet.
 */
int sbk_paths_check(const sbk_paths *paths, sbk_error *error);
void sbk_paths_free(sbk_paths *paths);

#endif
