/* The life of a configured run: prepare, open, load, clean up, close. */
#ifndef SBK_SESSION_H
#define SBK_SESSION_H

#include "sbk-run/run.h"

/* Waits for the parent's first step or Go, and copies the options that came before it. */
bool sbk_session_await_options(sbk_run *run, sbk_pairs *options);
/* Failures are left in the journal. */
void sbk_session_run(sbk_run *run, bool has_parent);

#endif
