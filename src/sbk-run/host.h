/* The services that the engine offers to its driver. */
#ifndef SBK_HOST_H
#define SBK_HOST_H

#include "sbk-run/run.h"

extern const sbk_host sbk_engine_host;

/* The options in force, without secrets. The caller frees them. */
sbk_pairs sbk_effective_options(const sbk_run *run);

#endif
