/* What the programs that write a stream to stdout have in common. */
#ifndef SBK_FILTER_H
#define SBK_FILTER_H

#include "options/options.h"

/*
 * As sbk_command_parse, but an option that only sbk-perl or sbk knows is refused with the command
 * that was meant, without its secrets.
 */
int sbk_filter_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                     sbk_error *error);

/*
 * If stdout is a terminal, puts sbk-perl's default report behind it. Call it once the options are
 * known to be good, after sbk_home_start and before any thread starts.
 */
int sbk_filter_start(sbk_error *error);
/* Waits for that report, if there is one. Returns the exit status of the two together. */
int sbk_filter_finish(int status);

#endif
