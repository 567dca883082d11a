#include "sbk-run/sampler/stalls.h"

#include "base/memory.h"

#define SHORTEST_FINDING_NS (300 * SBK_MILLISECOND)

void sbk_stalls_pulse(sbk_stalls *stalls, uint64_t now_ns, uint64_t cpu_ns)
{
    const uint64_t gap_ns = now_ns - SBK_MIN(now_ns, stalls->pulse_ns);
    /* A pulse that its own workers kept from the CPUs shows no stall: they were running. */
    const uint64_t ran_ns = (cpu_ns - SBK_MIN(cpu_ns, stalls->pulse_cpu_ns)) / stalls->cpus;
    const uint64_t explained_ns = SBK_MAX(SBK_PULSE_NS, ran_ns);
    stalls->pulse_ns += gap_ns;
    stalls->pulse_cpu_ns = cpu_ns;
    const bool first = !stalls->begun;
    stalls->begun = true;
    if (first || gap_ns <= explained_ns)
        return;
    const sbk_stall stall = {now_ns, gap_ns - explained_ns};
    stalls->late_ns += stall.length_ns;
    if (stall.length_ns > stalls->recent.length_ns)
        stalls->recent = stall;
    /* Even a stall that began in the warm-up lengthens the operations that end after it. */
    if (stall.length_ns < SHORTEST_FINDING_NS || now_ns <= stalls->measure_ns)
        return;
    stalls->count++;
    stalls->total_ns += stall.length_ns;
    if (stall.length_ns > stalls->longest.length_ns)
        stalls->longest = stall;
}
