/* Where in this machine's file systems the target of a run lies. */
#ifndef SBK_SAMPLER_TARGET_H
#define SBK_SAMPLER_TARGET_H

#include "sbk-run/run.h"
#include "sbk-run/sampler/devices.h"

/* Adds the devices under the open target. One that is not a path has none. */
void sbk_target_devices(const sbk_run *run, sbk_devices *devices);

#endif
