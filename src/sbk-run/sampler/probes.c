#include "sbk-run/sampler/probes.h"

#include "base/memory.h"
#include "sbk-run/sampler/files.h"

void sbk_probes_watch_thread(sbk_probes *probes)
{
    if (probes->thread_count == SBK_WATCHED_THREADS)
        return;
    const int fd = sbk_kernel_open("/proc/thread-self/schedstat");
    if (fd >= 0)
        probes->threads[probes->thread_count++].fd = fd;
}

/* The file of a thread that has ended cannot be read, and its count stands still. */
static void read_threads(sbk_probes *probes, sbk_amounts *process, sbk_interval *interval)
{
    uint64_t sum_ns = 0, least_ns = UINT64_MAX;
    for (size_t i = 0; i < probes->thread_count; i++) {
        char text[96];
        uint64_t *queued_ns = &probes->threads[i].queued_ns, columns[2] = {0, *queued_ns};
        sbk_kernel_numbers(sbk_kernel_read(probes->threads[i].fd, text, sizeof text), columns, 2);
        least_ns = SBK_MIN(least_ns, columns[1] - *queued_ns);
        interval->most_queued_ns = SBK_MAX(interval->most_queued_ns, columns[1] - *queued_ns);
        sum_ns += *queued_ns = columns[1];
    }
    if (probes->thread_count == 0)
        return;
    interval->least_queued_ns = least_ns;
    sbk_amounts_set(process, SBK_HOST_RUN_QUEUE, sum_ns / probes->thread_count);
}

static bool is_device_time(sbk_host_counter counter)
{
    return counter == SBK_HOST_READ_TIME || counter == SBK_HOST_WRITE_TIME ||
           counter == SBK_HOST_DEVICE_BUSY || counter == SBK_HOST_DISCARD_TIME ||
           counter == SBK_HOST_FLUSH_TIME;
}

/* A counter that falls has wrapped, if it is near the end of its range, or else tells nothing. */
static uint64_t growth_of(sbk_host_counter counter, uint64_t before, uint64_t now)
{
    if (now >= before)
        return now - before;
    const bool wrapped = is_device_time(counter) && before < SBK_DEVICE_TIME_WRAP_NS &&
                         before - now > SBK_DEVICE_TIME_WRAP_NS / 2;
    return wrapped ? SBK_DEVICE_TIME_WRAP_NS - before + now : 0;
}

static void put_growth(sbk_buffer *out, sbk_reading reading, sbk_amounts *previous,
                       sbk_amounts *sum)
{
    const sbk_amounts now = reading.amounts;
    reading.amounts = (sbk_amounts){0};
    for (sbk_host_counter counter = 0; counter < SBK_HOST_COUNTERS; counter++)
        if (sbk_amounts_has(&now, counter) && sbk_amounts_has(previous, counter))
            sbk_amounts_set(&reading.amounts, counter,
                            growth_of(counter, previous->of[counter], now.of[counter]));
    *previous = now;
    if (reading.amounts.present)
        sbk_put_reading(out, &reading);
    sbk_amounts_add(sum, &reading.amounts);
}

sbk_amounts sbk_probes_look(sbk_probes *probes, const sbk_amounts *process, sbk_buffer *readings,
                            sbk_interval *interval)
{
    if (!probes->previous)
        probes->previous = sbk_alloc(SBK_SCOPE_DEVICE + probes->devices.count, sizeof(sbk_amounts));
    sbk_amounts sum = {0}, *previous = probes->previous;
    for (size_t i = 0; i < probes->devices.count; i++)
        put_growth(readings, sbk_device_read(&probes->devices.items[i], &interval->in_flight),
                   previous++, &sum);
    sbk_reading own = {SBK_SCOPE_PROCESS, "", *process};
    read_threads(probes, &own.amounts, interval);
    put_growth(readings, own, previous++, &sum);
    put_growth(readings, sbk_system_machine(&probes->system), previous++, &sum);
    put_growth(readings, sbk_system_cgroup(&probes->system), previous++, &sum);
    put_growth(readings, sbk_system_network(&probes->system), previous, &sum);

    const uint64_t *grown = sum.of;
    interval->throttled_ns = grown[SBK_HOST_THROTTLED];
    interval->steal_ns = grown[SBK_HOST_CPU_STEAL];
    interval->has_device = sbk_amounts_has(&sum, SBK_HOST_READS) && !probes->devices.partial;
    interval->completed = grown[SBK_HOST_READS] + grown[SBK_HOST_WRITES] +
                          grown[SBK_HOST_DISCARDS] + grown[SBK_HOST_FLUSHES];
    interval->device_ns = grown[SBK_HOST_READ_TIME] + grown[SBK_HOST_WRITE_TIME] +
                          grown[SBK_HOST_DISCARD_TIME] + grown[SBK_HOST_FLUSH_TIME];
    return sum;
}
