/* The start signal of a conductor. */
#ifndef SBK_GO_H
#define SBK_GO_H

#include "merge/member.h"

/*
 * Starts all members at one instant: that of a parent's Go, or with NULL the soonest that all can
 * hear of. Clocks that are far off become a finding.
 */
void sbk_give_go(sbk_member *const *members, size_t count, const sbk_go_frame *from_parent,
                 uint64_t now_ns);

#endif
