/* Waits of the main thread that end when nothing moves, so that a hung driver cannot hold it. */
#ifndef SBK_PATIENCE_H
#define SBK_PATIENCE_H

#include "sbk-run/run.h"

/* Measures how long there has been no sign of life. A zeroed one starts now. */
typedef struct sbk_quiet {
    uint64_t looked_ns, completed;
    uint64_t for_ns;
} sbk_quiet;

/* Call at least ten times a second. Without `transfers`, only completed operations are signs. */
void sbk_quiet_update(sbk_quiet *quiet, sbk_run *run, bool transfers);

typedef enum sbk_stage {
    SBK_SETUP,   /* unbounded until the run is stopped, then -cleanup-seconds */
    SBK_TEARDOWN /* -teardown-seconds */
} sbk_stage;

/* Waits for a count under the run's lock to reach 0. On giving up, fails and abandons the run. */
bool sbk_await_zero(sbk_run *run, const _Atomic uint32_t *count, sbk_stage stage, const char *what);

typedef int sbk_driver_step(sbk_run *run, sbk_error *error);

/* Does a step in a thread of its own, under the same bounds. Failure fails the run. */
bool sbk_await_step(sbk_run *run, sbk_driver_step *step, sbk_stage stage, const char *what);

#endif
