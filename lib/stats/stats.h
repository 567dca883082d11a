/* The statistics engine: streams in, calls to outputs out. */
#ifndef SBK_STATS_H
#define SBK_STATS_H

#include "stats/output.h"

#define SBK_MAX_EXACT_VALUES 20000000

/*
 * Reports each run of each file ("-" is stdin) to a list of outputs, and says on stderr what went
 * wrong. Returns the exit status.
 */
int sbk_stats_read(const sbk_settings *settings, sbk_output *outputs, const char *const *paths,
                   size_t path_count);

#endif
