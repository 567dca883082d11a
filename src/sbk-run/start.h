/* The start signal. */
#ifndef SBK_START_H
#define SBK_START_H

#include "sbk-run/run.h"

/* Fixes the origin and the deadlines, sends the Run, and marks the run started unless stopped. */
bool sbk_start(sbk_run *run, const sbk_go_frame *go);

#endif
