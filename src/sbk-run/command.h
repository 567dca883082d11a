/* From the command line and the parent's options to a configured driver. Failure is bad usage. */
#ifndef SBK_COMMAND_H
#define SBK_COMMAND_H

#include "sbk-run/run.h"

/* Returns 1 if the command line only asked a question, which has been answered. */
int sbk_command_read(sbk_run *run, int argc, char **argv, sbk_error *error);
/* The descriptor that -control-fd names, or -1. */
int sbk_command_control_fd(const sbk_run *run, int *fd, sbk_error *error);
/* Lays `more` over the command line, makes the plan, and has the driver check it. */
int sbk_command_configure(sbk_run *run, const sbk_pairs *more, sbk_error *error);
/* The command as the user would type it, without secrets. */
const char *sbk_command_shown(void);
/* Plans again with more options. The driver must have been closed. */
int sbk_command_reconfigure(sbk_run *run, const sbk_pairs *defaults, sbk_error *error);

#endif
