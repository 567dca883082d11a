/* The text report: what the clients' hosts and their devices did. */
#include <inttypes.h>

#include "base/memory.h"
#include "text.h"

static void put_traffic(sbk_buffer *out, const char *kind, const char *who,
                        struct sbk_traffic traffic)
{
    text_line(out, 4, "  %-7s %12" PRIu64 " %10s %10s  %s", kind, traffic.operations,
              sbk_show_size((double)traffic.bytes).text,
              traffic.mean_ns > 0 ? sbk_show_duration(traffic.mean_ns).text : "-", who);
}

static void put_other_requests(sbk_buffer *out, const sbk_amounts *seen, const char *kind,
                               sbk_host_counter count, sbk_host_counter time)
{
    if (seen->of[count] > 0)
        text_line(out, 4, "  %-7s %12" PRIu64 " %10s %10s  seen by the device", kind,
                  seen->of[count], "",
                  sbk_show_duration((double)seen->of[time] / (double)seen->of[count]).text);
}

void text_devices(sbk_buffer *out, const sbk_device_totals *totals)
{
    for (const sbk_device_total *each = totals->items; each < totals->items + totals->count;
         each++) {
        sbk_buffer_append_text(out, "\n");
        text_line(out, 4, "Under the target%s%s: %s", *each->jobs ? " of " : "", each->jobs,
                  each->devices);
        text_line(out, 4, "  %-7s %12s %10s %10s", "", "operations", "bytes", "mean");
        for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
            const struct sbk_traffic seen = sbk_device_traffic(&each->seen, d);
            const char *kind = d == SBK_ROLE_WRITE ? "writes" : "reads";
            if (each->asked[d].operations > 0)
                put_traffic(out, kind, "asked by SBK", each->asked[d]);
            if (each->asked[d].operations > 0 || seen.operations > 0)
                put_traffic(out, kind, "seen by the device", seen);
        }
        put_other_requests(out, &each->seen, "trims", SBK_HOST_DISCARDS, SBK_HOST_DISCARD_TIME);
        put_other_requests(out, &each->seen, "flushes", SBK_HOST_FLUSHES, SBK_HOST_FLUSH_TIME);
    }
}

static void put_worst_delay(sbk_buffer *line, const sbk_host_rows *hosts, sbk_host_counter counter,
                            const char *name)
{
    uint64_t worst_ns = 0;
    for (size_t i = 0; i < hosts->count; i++)
        worst_ns = SBK_MAX(worst_ns, hosts->items[i].amounts.of[counter]);
    if (worst_ns >= SBK_MILLISECOND)
        sbk_buffer_printf(line, ", %s %s", name, sbk_show_duration((double)worst_ns).text);
}

void text_hosts(sbk_buffer *out, const sbk_host_rows *hosts)
{
    const sbk_amounts sum = sbk_host_rows_sum(hosts);
    sbk_buffer line = {0};
    if (sum.of[SBK_HOST_CPU_BUSY] > 0)
        sbk_buffer_printf(&line, ", CPUs %.0f%% busy",
                          100 * sbk_cpu_share(&sum, SBK_HOST_CPU_BUSY));
    if (sum.of[SBK_HOST_CPU_STEAL] > 0)
        sbk_buffer_printf(&line, ", %.1f%% stolen", 100 * sbk_cpu_share(&sum, SBK_HOST_CPU_STEAL));
    put_worst_delay(&line, hosts, SBK_HOST_LATE, "late by");
    put_worst_delay(&line, hosts, SBK_HOST_RUN_QUEUE, "waited for a CPU");
    put_worst_delay(&line, hosts, SBK_HOST_THROTTLED, "throttled");
    if (sum.of[SBK_HOST_RECEIVED_BYTES] > 0 || sum.of[SBK_HOST_SENT_BYTES] > 0)
        sbk_buffer_printf(&line, ", %s received, %s sent",
                          sbk_show_size((double)sum.of[SBK_HOST_RECEIVED_BYTES]).text,
                          sbk_show_size((double)sum.of[SBK_HOST_SENT_BYTES]).text);
    if (sum.of[SBK_HOST_RETRANSMITS] > 0)
        sbk_buffer_printf(&line, ", %" PRIu64 " TCP retransmits", sum.of[SBK_HOST_RETRANSMITS]);
    if (line.size > 0 && hosts->count > 1)
        text_line(out, 4, "%zu hosts:%s", hosts->count, sbk_buffer_text(&line) + 1);
    else if (line.size > 0)
        text_line(out, 4, "Host:%s", sbk_buffer_text(&line) + 1);
    sbk_buffer_free(&line);
}
