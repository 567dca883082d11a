#include "sbk-run/sampler/sampler.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/cpus.h"
#include "sbk-run/journal.h"
#include "sbk-run/sampler/probes.h"
#include "sbk-run/sampler/stalls.h"
#include "sbk-run/sampler/target.h"
#include "sbk-run/timer.h"

/* Throttling for less than either of these is not what limits a run. */
#define TOLERATED_THROTTLING_NS (100 * SBK_MILLISECOND)
#define TOLERATED_THROTTLING_SHARE 0.05
#define FEWEST_READS_TO_JUDGE 16
/* Readahead, and the requests in flight when warm-up ends, blur any finer line. */
#define LEAST_SHARE_FROM_DEVICE 0.5

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    const sbk_run *run;
    bool sampling, loading;
    sbk_probes probes;
    sbk_stalls stalls;
    sbk_history history;
    sbk_host_frame frame; /* the last one sent */
    sbk_buffer readings;
    uint64_t looked_ns;      /* when the counters were last read, a little after the frame's time */
    uint64_t warm_ns;        /* the last look within the warm-up */
    sbk_totals warmup_reads; /* SBK's, by then */
    uint64_t warmup_fetched_bytes;
    sbk_amounts measured; /* since then */
} sampler;

void sbk_sampler_watch_worker(uint32_t number, uint32_t count)
{
    if (number % ((count + SBK_WATCHED_THREADS - 1) / SBK_WATCHED_THREADS) != 0)
        return;
    pthread_mutex_lock(&lock);
    sbk_probes_watch_thread(&sampler.probes);
    pthread_mutex_unlock(&lock);
}

static uint64_t stream_now(void)
{
    return sbk_run_stream_time(sampler.run, sbk_now());
}

static sbk_amounts look(uint64_t cpu_ns, sbk_interval *interval)
{
    sbk_amounts process = {0};
    sbk_amounts_set(&process, SBK_HOST_LATE, sampler.stalls.late_ns);
    sbk_amounts_set(&process, SBK_HOST_CLIENT_CPU, cpu_ns);
    sampler.readings.size = 0;
    return sbk_probes_look(&sampler.probes, &process, &sampler.readings, interval);
}

void sbk_sampler_open(const sbk_run *run)
{
    sbk_devices devices = {0};
    sbk_target_devices(run, &devices);
    for (size_t i = 0; i < devices.facts.count; i++)
        sbk_journal_fact(devices.facts.items[i].name, "%s", devices.facts.items[i].value);
    struct utsname system = {0};
    uname(&system);
    pthread_mutex_lock(&lock);
    sampler.run = run;
    sampler.probes.devices = devices;
    sbk_system_open(&sampler.probes.system, "", system.nodename);
    sampler.frame.machine = sampler.probes.system.machine;
    sampler.frame.rank = (sbk_wall_ns() + (uint64_t)getpid()) * SBK_GOLDEN >> 36;
    pthread_mutex_unlock(&lock);
}

void sbk_sampler_start(void)
{
    pthread_mutex_lock(&lock);
    sampler.sampling = sampler.loading = sampler.run != NULL;
    if (sampler.sampling) {
        sampler.stalls.cpus = sbk_cpus_available();
        sampler.stalls.measure_ns = sampler.run->plan.options.warmup_ns;
        sampler.warmup_fetched_bytes = sbk_system_fetched_bytes(&sampler.probes.system);
        look(sbk_cpus_used_ns(), &(sbk_interval){0});
    }
    pthread_mutex_unlock(&lock);
}

void sbk_sampler_pulse(void)
{
    pthread_mutex_lock(&lock);
    if (sampler.loading)
        sbk_stalls_pulse(&sampler.stalls, stream_now(), sbk_cpus_used_ns());
    pthread_mutex_unlock(&lock);
}

static sbk_holder blame(uint64_t end_ns, uint64_t latency_ns)
{
    return sbk_history_blame(&sampler.history, end_ns, latency_ns,
                             sampler.run->plan.can.addressing == SBK_BYTES);
}

static void sample(uint64_t time_ns)
{
    const uint64_t now_ns = stream_now(), cpu_ns = sbk_cpus_used_ns();
    if (sampler.loading)
        sbk_stalls_pulse(&sampler.stalls, now_ns, cpu_ns);
    sbk_interval interval = {.start_ns = sampler.looked_ns,
                             .end_ns = SBK_MAX(now_ns, sampler.looked_ns),
                             .stalled_ns = sampler.stalls.recent.length_ns,
                             .stall_end_ns = sampler.stalls.recent.end_ns};
    const sbk_amounts grown = look(cpu_ns, &interval);
    sampler.looked_ns = interval.end_ns;
    sampler.stalls.recent = (sbk_stall){0};
    sbk_amounts_add(&sampler.measured, &grown);
    sbk_history_add(&sampler.history, &interval);
    sbk_journal_blame_slowest(interval.end_ns, blame);

    sbk_host_frame *frame = &sampler.frame;
    frame->span_ns = time_ns > frame->time_ns ? time_ns - frame->time_ns : 1;
    frame->time_ns += frame->span_ns;
    frame->readings =
        (sbk_cursor){sampler.readings.data, sampler.readings.data + sampler.readings.size};
    sbk_journal_host(frame);
}

void sbk_sampler_tick(uint64_t time_ns, const sbk_counts *tally)
{
    pthread_mutex_lock(&lock);
    if (sampler.sampling && time_ns > sampler.frame.time_ns) {
        sample(time_ns);
        if (time_ns <= sampler.stalls.measure_ns) {
            sampler.warm_ns = sampler.looked_ns;
            sampler.warmup_reads = tally->succeeded[SBK_ROLE_READ];
            sampler.warmup_fetched_bytes = sbk_system_fetched_bytes(&sampler.probes.system);
            sampler.measured = (sbk_amounts){0};
        }
    }
    pthread_mutex_unlock(&lock);
}

static bool check_stalls(const sbk_stalls *stalls)
{
    if (stalls->count == 0)
        return false;
    const uint64_t start_ns = stalls->longest.end_ns - stalls->longest.length_ns;
    char others[96] = "";
    if (stalls->count > 1)
        snprintf(others, sizeof others, " (the longest of %" PRIu64 " stalls, %s in all)",
                 stalls->count, sbk_show_duration((double)stalls->total_ns).text);
    sbk_journal_finding("client-stall",
                        "the client stood still for %s at %.1f s%s; the operations of that time "
                        "were held by it and not by the storage",
                        sbk_show_duration((double)stalls->longest.length_ns).text,
                        sbk_seconds(start_ns - SBK_MIN(start_ns, stalls->measure_ns)), others);
    return true;
}

static bool check_quota(uint64_t span_ns)
{
    const uint64_t throttled_ns = sampler.measured.of[SBK_HOST_THROTTLED];
    if (throttled_ns < TOLERATED_THROTTLING_NS ||
        (double)throttled_ns < TOLERATED_THROTTLING_SHARE * (double)span_ns)
        return false;
    sbk_journal_finding("cpu-quota",
                        "the client's cgroup used up its quota of %.3g CPUs and was throttled for "
                        "%s, which counts in latencies; raise the container's CPU limit",
                        sampler.probes.system.quota_cpus,
                        sbk_show_duration((double)throttled_ns).text);
    return true;
}

/*
 * The device also counts the reads of other jobs and programs, which the process's own count leaves
 * out. Under FUSE that one is of no use, since a daemon does the reading.
 */
static uint64_t most_bytes_from_device(void)
{
    const uint64_t seen = sampler.measured.of[SBK_HOST_READ_BYTES];
    const uint64_t fetched = sbk_system_fetched_bytes(&sampler.probes.system);
    const char *file_system = sbk_pairs_get(&sampler.probes.devices.facts, "file-system");
    if (fetched == UINT64_MAX || (file_system && strstr(file_system, "fuse")))
        return seen;
    return SBK_MIN(seen, fetched - sampler.warmup_fetched_bytes);
}

static void check_reads(const sbk_totals *reads)
{
    const uint64_t asked = reads->bytes - sampler.warmup_reads.bytes;
    const uint64_t seen = most_bytes_from_device();
    if (!sbk_amounts_has(&sampler.measured, SBK_HOST_READ_BYTES) ||
        sampler.probes.devices.partial ||
        reads->operations - sampler.warmup_reads.operations < FEWEST_READS_TO_JUDGE ||
        (double)seen >= LEAST_SHARE_FROM_DEVICE * (double)asked)
        return;
    sbk_journal_finding(
        "device-bypassed",
        "SBK read %s and %s supplied only %s, so most reads never reached the device",
        sbk_show_size((double)asked).text, sbk_pairs_get(&sampler.probes.devices.facts, "device"),
        sbk_show_size((double)seen).text);
}

bool sbk_sampler_end_load(const sbk_counts *tally)
{
    pthread_mutex_lock(&lock);
    sample(stream_now());
    sampler.loading = false;
    bool explained = check_stalls(&sampler.stalls);
    if (sampler.looked_ns > sampler.stalls.measure_ns) {
        explained |= check_quota(sampler.looked_ns - sampler.warm_ns);
        check_reads(&tally->succeeded[SBK_ROLE_READ]);
    }
    pthread_mutex_unlock(&lock);
    return explained;
}

void sbk_sampler_stop(void)
{
    pthread_mutex_lock(&lock);
    if (sampler.sampling && !sampler.loading)
        sample(stream_now());
    sampler.sampling = sampler.loading = false;
    pthread_mutex_unlock(&lock);
}
