#include "stats/host-rows.h"

#include "base/memory.h"

const char *sbk_host_counter_name(sbk_host_counter counter)
{
    static const char *const names[SBK_HOST_COUNTERS] = {[SBK_HOST_LATE] = "late_ns",
                                                         [SBK_HOST_CLIENT_CPU] = "client_cpu_ns",
                                                         [SBK_HOST_RUN_QUEUE] = "run_queue_ns",
                                                         [SBK_HOST_CPU_BUSY] = "cpu_busy_ns",
                                                         [SBK_HOST_CPU_IDLE] = "cpu_idle_ns",
                                                         [SBK_HOST_CPU_STEAL] = "cpu_steal_ns",
                                                         [SBK_HOST_THROTTLED] = "throttled_ns",
                                                         [SBK_HOST_RECEIVED_BYTES] =
                                                             "received_bytes",
                                                         [SBK_HOST_SENT_BYTES] = "sent_bytes",
                                                         [SBK_HOST_RETRANSMITS] = "retransmits",
                                                         [SBK_HOST_READS] = "reads",
                                                         [SBK_HOST_READ_BYTES] = "read_bytes",
                                                         [SBK_HOST_READ_TIME] = "read_ns",
                                                         [SBK_HOST_WRITES] = "writes",
                                                         [SBK_HOST_WRITE_BYTES] = "write_bytes",
                                                         [SBK_HOST_WRITE_TIME] = "write_ns",
                                                         [SBK_HOST_DEVICE_BUSY] = "busy_ns",
                                                         [SBK_HOST_DISCARDS] = "discards",
                                                         [SBK_HOST_DISCARD_TIME] = "discard_ns",
                                                         [SBK_HOST_FLUSHES] = "flushes",
                                                         [SBK_HOST_FLUSH_TIME] = "flush_ns"};
    return names[counter];
}

struct sbk_traffic sbk_device_traffic(const sbk_amounts *seen, size_t direction)
{
    const bool writes = direction == SBK_ROLE_WRITE;
    const uint64_t count = seen->of[writes ? SBK_HOST_WRITES : SBK_HOST_READS];
    const uint64_t time_ns = seen->of[writes ? SBK_HOST_WRITE_TIME : SBK_HOST_READ_TIME];
    return (struct sbk_traffic){count,
                                seen->of[writes ? SBK_HOST_WRITE_BYTES : SBK_HOST_READ_BYTES],
                                count ? (double)time_ns / (double)count : 0};
}

double sbk_cpu_share(const sbk_amounts *amounts, sbk_host_counter counter)
{
    const double all = (double)amounts->of[SBK_HOST_CPU_BUSY] +
                       (double)amounts->of[SBK_HOST_CPU_IDLE] +
                       (double)amounts->of[SBK_HOST_CPU_STEAL];
    return all > 0 ? (double)amounts->of[counter] / all : 0;
}

sbk_amounts sbk_host_rows_sum(const sbk_host_rows *hosts)
{
    sbk_amounts sum = {0};
    for (size_t i = 0; i < hosts->count; i++) {
        sbk_amounts_add(&sum, &hosts->items[i].amounts);
        for (size_t k = 0; k < hosts->items[i].device_count; k++)
            sbk_amounts_add(&sum, &hosts->items[i].devices[k].amounts);
    }
    return sum;
}

const char *sbk_holder_name(uint64_t holder)
{
    static const char *const names[] = {[SBK_HELD_UNKNOWN] = "",
                                        [SBK_HELD_BY_CLIENT] = "client",
                                        [SBK_HELD_BY_KERNEL] = "kernel",
                                        [SBK_HELD_BY_DEVICE] = "device"};
    return holder < SBK_COUNT_OF(names) ? names[holder] : "";
}
