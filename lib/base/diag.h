/* Diagnostics and exit statuses, the same in every program. */
#ifndef SBK_DIAG_H
#define SBK_DIAG_H

#include <sbk/error.h>

enum sbk_exit {
    SBK_EXIT_OK = 0,
    SBK_EXIT_FAILED = 1,
    SBK_EXIT_USAGE = 2,
    SBK_EXIT_VERDICT = 3,
    SBK_EXIT_INCONCLUSIVE = 4
};

/*
 * First call of every main. Names the program, ignores SIGPIPE and SIGXFSZ so that they arrive as
 * errors, and keeps a closed standard descriptor from being reused for a benchmark target.
 */
void sbk_program_start(const char *name);
const char *sbk_program_name(void);

/* Writes "program: text" to stderr as one line, with control characters made harmless. */
SBK_PRINTF(1, 2) void sbk_diag(const char *format, ...);

/* Reports the error and returns `status`. */
int sbk_report(const sbk_error *error, int status);

/* Flushes stdout. Returns `status`, or reports the failure and returns SBK_EXIT_FAILED. */
int sbk_program_finish(int status);

#endif
