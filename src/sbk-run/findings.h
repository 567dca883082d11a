/* What the engine can tell, once the load is over, about how far its numbers may be trusted. */
#ifndef SBK_FINDINGS_H
#define SBK_FINDINGS_H

#include "sbk-run/run.h"

/* Over the time from the start signal to the end of the load. */
typedef struct sbk_usage {
    uint64_t span_ns, cpu_ns;
    bool hindered; /* by a CPU quota or a stall, which has a finding of its own */
} sbk_usage;

/* Also says why the load ended, unless something else ended it. */
sbk_reason sbk_findings_raise(sbk_run *run, const sbk_usage *usage);
/* How the load, which ended for `reason`, fell short of the one that was asked for. */
sbk_shortfall sbk_findings_shortfall(const sbk_run *run, sbk_reason reason);

#endif
