/*
 * Tells whether one node can prepare and clean up for another. Clients that connect bring their own
 * options, and one address on loopback means a different server on every host.
 */
#ifndef SBK_IDENTITY_H
#define SBK_IDENTITY_H

#include "sbk-run/run.h"

/*
 * A number above 0 that is the same on two nodes only if they use the same data and want the same
 * done with it. No secret goes into it.
 */
uint64_t sbk_target_identity(const sbk_run *run);

#endif
