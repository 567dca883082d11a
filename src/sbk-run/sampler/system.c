#include "sbk-run/sampler/system.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "sbk-run/sampler/files.h"

#define TABLE_SIZE 16384

/* Machines that were cloned from one snapshot share a boot id, but not the time of the boot. */
static uint64_t identify_machine(const char *root, const char *host_name)
{
    char *boot_id = sbk_kernel_text("%s/proc/sys/kernel/random/boot_id", root);
    char *stat = sbk_kernel_text("%s/proc/stat", root);
    uint64_t booted = 0;
    sbk_kernel_field(stat, "btime", &booted);
    char *identity = sbk_format("%s %" PRIu64, *boot_id ? boot_id : host_name, booted);
    const uint64_t hash = sbk_hash(identity, strlen(identity));
    free(identity);
    free(stat);
    free(boot_id);
    return hash;
}

/* In CPUs, or 0. Version 2 of cgroups has both numbers in one file, and version 1 has two. */
static double quota_of(const char *directory)
{
    char *both = sbk_kernel_text("%s/cpu.max", directory);
    char *quota = sbk_kernel_text("%s/cpu.cfs_quota_us", directory);
    char *period = sbk_kernel_text("%s/cpu.cfs_period_us", directory);
    uint64_t us[2];
    const bool limited =
        sbk_kernel_numbers(both, us, 2) == 2 ||
        (sbk_kernel_numbers(quota, us, 1) && sbk_kernel_numbers(period, us + 1, 1));
    free(period);
    free(quota);
    free(both);
    return limited && us[1] > 0 ? (double)us[0] / (double)us[1] : 0;
}

/*
 * Throttling is counted where the quota is set, which may be an ancestor. Going up also finds the
 * cgroup of a container that is told its full path and sees only its own part of the tree.
 */
static void find_tightest_quota(sbk_system *system, const char *root, const char *mount, char *path)
{
    for (char *slash = path + strlen(path); slash; slash = strrchr(path, '/')) {
        *slash = '\0';
        char *directory = sbk_format("%s%s%s", root, mount, path);
        const double cpus = quota_of(directory);
        if (cpus > 0 && (system->quota_cpus == 0 || cpus < system->quota_cpus)) {
            if (system->cgroup_fd >= 0)
                close(system->cgroup_fd);
            system->cgroup_fd = sbk_kernel_open("%s/cpu.stat", directory);
            system->quota_cpus = cpus;
        }
        free(directory);
    }
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = sbk_text_next_item(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* Its lines read "NUMBER:CONTROLLERS:PATH", and that of version 2 names no controllers. */
static void open_cgroup(sbk_system *system, const char *root)
{
    char *text = sbk_kernel_text("%s/proc/self/cgroup", root), *rest = text;
    for (char *line; (line = sbk_text_next_item(&rest, "\n"));) {
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        if (!*controllers)
            find_tightest_quota(system, root, "/sys/fs/cgroup", path);
        else if (lists_cpu(controllers))
            find_tightest_quota(system, root, "/sys/fs/cgroup/cpu", path);
    }
    free(text);
    sbk_kernel_name_after(&system->cgroup, system->cgroup_fd);
}

void sbk_system_open(sbk_system *system, const char *root, const char *host_name)
{
    *system = (sbk_system){.machine = identify_machine(root, host_name),
                           .stat_fd = sbk_kernel_open("%s/proc/stat", root),
                           .cgroup_fd = -1,
                           .snmp_fd = sbk_kernel_open("%s/proc/net/snmp", root),
                           .snmp6_fd = sbk_kernel_open("%s/proc/net/snmp6", root),
                           .netstat_fd = sbk_kernel_open("%s/proc/net/netstat", root),
                           .io_fd = sbk_kernel_open("%s/proc/self/io", root),
                           .cgroup.scope = SBK_SCOPE_CGROUP,
                           .network.scope = SBK_SCOPE_NETWORK};
    open_cgroup(system, root);
    const int namespace_fd = sbk_kernel_open("%s/proc/self/ns/net", root);
    sbk_kernel_name_after(&system->network, namespace_fd);
    if (namespace_fd >= 0)
        close(namespace_fd);
}

sbk_reading sbk_system_machine(const sbk_system *system)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IOWAIT,
        IRQ,
        SOFTIRQ,
        STEAL,
        COLUMNS
    };
    sbk_reading reading = {SBK_SCOPE_MACHINE};
    char text[256];
    uint64_t ticks[COLUMNS];
    if (strncmp(sbk_kernel_read(system->stat_fd, text, sizeof text), "cpu ", 4) != 0 ||
        sbk_kernel_numbers(text + 4, ticks, COLUMNS) < COLUMNS)
        return reading;
    const uint64_t tick_ns = SBK_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    const uint64_t busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ];
    sbk_amounts_set(&reading.amounts, SBK_HOST_CPU_BUSY, busy * tick_ns);
    sbk_amounts_set(&reading.amounts, SBK_HOST_CPU_IDLE, (ticks[IDLE] + ticks[IOWAIT]) * tick_ns);
    sbk_amounts_set(&reading.amounts, SBK_HOST_CPU_STEAL, ticks[STEAL] * tick_ns);
    return reading;
}

sbk_reading sbk_system_cgroup(const sbk_system *system)
{
    sbk_reading reading = system->cgroup;
    char text[1024];
    uint64_t time;
    sbk_kernel_read(system->cgroup_fd, text, sizeof text);
    if (sbk_kernel_field(text, "throttled_usec", &time))
        sbk_amounts_set(&reading.amounts, SBK_HOST_THROTTLED, time * SBK_MICROSECOND);
    else if (sbk_kernel_field(text, "throttled_time", &time))
        sbk_amounts_set(&reading.amounts, SBK_HOST_THROTTLED, time);
    return reading;
}

uint64_t sbk_system_fetched_bytes(const sbk_system *system)
{
    char text[512];
    uint64_t bytes;
    sbk_kernel_read(system->io_fd, text, sizeof text);
    return sbk_kernel_field(text, "read_bytes:", &bytes) ? bytes : UINT64_MAX;
}

static void add(sbk_reading *reading, sbk_host_counter counter, uint64_t number)
{
    sbk_amounts_set(&reading->amounts, counter, reading->amounts.of[counter] + number);
}

/* Bytes are those of IP, since a packet may pass several interfaces: a VLAN, a bond and its port.
 */
sbk_reading sbk_system_network(const sbk_system *system)
{
    sbk_reading reading = system->network;
    char text[TABLE_SIZE];
    uint64_t number;
    sbk_kernel_read(system->snmp_fd, text, sizeof text);
    if (sbk_kernel_column(text, "Tcp:", "RetransSegs", &number))
        add(&reading, SBK_HOST_RETRANSMITS, number);
    sbk_kernel_read(system->netstat_fd, text, sizeof text);
    if (sbk_kernel_column(text, "IpExt:", "InOctets", &number))
        add(&reading, SBK_HOST_RECEIVED_BYTES, number);
    if (sbk_kernel_column(text, "IpExt:", "OutOctets", &number))
        add(&reading, SBK_HOST_SENT_BYTES, number);
    sbk_kernel_read(system->snmp6_fd, text, sizeof text);
    if (sbk_kernel_field(text, "Ip6InOctets", &number))
        add(&reading, SBK_HOST_RECEIVED_BYTES, number);
    if (sbk_kernel_field(text, "Ip6OutOctets", &number))
        add(&reading, SBK_HOST_SENT_BYTES, number);
    return reading;
}
