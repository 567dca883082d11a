/* The sampler's parts, on made-up counter files and made-up histories. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef SBK_LINUX
#include <sys/sysmacros.h>
#endif

#include "../unit/unit.h"
#include "base/memory.h"
#include "sbk-run/sampler/probes.h"
#include "sbk-run/sampler/stalls.h"

#define MS SBK_MILLISECOND

static sbk_history history;

/* Appends intervals of 100 ms that are otherwise like `model`. */
static void pass(size_t count, sbk_interval model)
{
    for (size_t i = 0; i < count; i++) {
        model.start_ns = history.count * 100 * MS;
        model.end_ns = model.start_ns + 100 * MS;
        sbk_history_add(&history, &model);
    }
}

static const sbk_interval busy = {
    .has_device = true, .completed = 1000, .device_ns = 90 * MS, .in_flight = 1};

/* An operation from 0.95 s to 2.05 s, in the midst of which the host is like `during`. */
static sbk_holder blame(sbk_interval during, bool in_kernel)
{
    history.count = 0;
    pass(10, busy);
    pass(10, during);
    pass(2, busy);
    return sbk_history_blame(&history, 2050 * MS, 1100 * MS, in_kernel);
}

START_TEST(the_part_that_accounts_for_half_is_blamed)
{
    const sbk_interval idle = {.has_device = true};
    ck_assert_int_eq(blame(idle, true), SBK_HELD_BY_KERNEL);
    ck_assert_int_eq(blame((sbk_interval){.has_device = true, .in_flight = 1}, true),
                     SBK_HELD_BY_DEVICE);
    ck_assert_int_eq(blame((sbk_interval){.least_queued_ns = 90 * MS}, true), SBK_HELD_BY_CLIENT);
    ck_assert_int_eq(blame((sbk_interval){.throttled_ns = 90 * MS}, true), SBK_HELD_BY_CLIENT);

    history.count = 0;
    pass(3, (sbk_interval){.has_device = true, .completed = 2, .device_ns = 90 * MS});
    ck_assert_int_eq(sbk_history_blame(&history, 180 * MS, 50 * MS, true), SBK_HELD_BY_DEVICE);
}

START_TEST(nothing_is_blamed_where_the_counters_leave_it_open)
{
    ck_assert_int_eq(blame(busy, true), SBK_HELD_UNKNOWN);
    ck_assert_int_eq(blame((sbk_interval){0}, true), SBK_HELD_UNKNOWN);
    ck_assert_int_eq(blame((sbk_interval){.has_device = true}, false), SBK_HELD_UNKNOWN);
    ck_assert_int_eq(blame((sbk_interval){.has_device = true, .steal_ns = 90 * MS}, true),
                     SBK_HELD_UNKNOWN);
    ck_assert_int_eq(blame((sbk_interval){.has_device = true, .most_queued_ns = 90 * MS}, true),
                     SBK_HELD_UNKNOWN);
    /* The history has forgotten most of this one. */
    pass(3 * (size_t)SBK_HISTORY_LENGTH, (sbk_interval){.has_device = true});
    ck_assert_int_eq(sbk_history_blame(&history, 300000 * MS, 299000 * MS, true), SBK_HELD_UNKNOWN);
}

START_TEST(a_stall_holds_only_the_operations_that_it_overlaps)
{
    history.count = 0;
    sbk_history_add(&history, &(sbk_interval){0, 700 * MS, 500 * MS, 700 * MS});
    ck_assert_int_eq(sbk_history_blame(&history, 700 * MS, 520 * MS, true), SBK_HELD_BY_CLIENT);
    ck_assert_int_eq(sbk_history_blame(&history, 100 * MS, 80 * MS, true), SBK_HELD_UNKNOWN);
}

START_TEST(a_stall_is_a_long_gap_in_which_the_workers_did_not_run)
{
    sbk_stalls stalls = {.cpus = 4, .measure_ns = 3000 * MS};
    sbk_stalls_pulse(&stalls, 2000 * MS, 0);
    ck_assert_uint_eq(stalls.late_ns, 0); /* it only heard the start late */
    sbk_stalls_pulse(&stalls, 2950 * MS, 0);
    sbk_stalls_pulse(&stalls, 3150 * MS, 0);
    sbk_stalls_pulse(&stalls, 4150 * MS, 3900 * MS);
    ck_assert_uint_eq(stalls.count, 0); /* in the warm-up, short, and busy */
    sbk_stalls_pulse(&stalls, 4700 * MS, 4000 * MS);
    ck_assert_uint_eq(stalls.count, 1);
    ck_assert_uint_eq(stalls.longest.length_ns, 500 * MS);
    ck_assert_uint_eq(stalls.longest.end_ns, 4700 * MS);
}

#ifdef SBK_LINUX

static char root[4096];
static sbk_pairs made; /* the paths under it, in order */

static void make_root(void)
{
    snprintf(root, sizeof root, "%s/sbk-host.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(root));
    sbk_pairs_add(&made, root, "");
}

static void remove_root(void)
{
    for (size_t i = made.count; i-- > 0;)
        remove(made.items[i].name);
    sbk_pairs_free(&made);
}

/* Makes the directories above it. The caller frees the full path. */
static char *path_for(const char *name)
{
    char *path = sbk_format("%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0700) == 0)
            sbk_pairs_add(&made, path, "");
    }
    sbk_pairs_add(&made, path, "");
    return path;
}

static void put(const char *name, const char *text)
{
    char *path = path_for(name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
    free(path);
}

static sbk_probes probes;

static sbk_amounts look(sbk_interval *interval)
{
    sbk_buffer readings = {0};
    const sbk_amounts grown = sbk_probes_look(&probes, &(sbk_amounts){0}, &readings, interval);
    sbk_buffer_free(&readings);
    return grown;
}

static void put_system(const char *stat, const char *throttled, const char *tcp, const char *ip)
{
    char text[256];
    put("proc/stat", stat);
    put("sys/fs/cgroup/pod/cpu.stat", throttled);
    snprintf(text, sizeof text,
             "Ip: RetransSegs\nIp: 1\nTcp: MaxConn RetransSegs X\nTcp: -1 %s 9\n", tcp);
    put("proc/net/snmp", text);
    snprintf(text, sizeof text, "IpExt: InOctets OutOctets\nIpExt: %s 5\n", ip);
    put("proc/net/netstat", text);
    snprintf(text, sizeof text, "Ip6InOctetsX\t1\nIp6InOctets   \t%s\n", ip);
    put("proc/net/snmp6", text);
}

START_TEST(a_system_is_read_and_the_tightest_quota_found)
{
    make_root();
    put("proc/self/cgroup", "3:cpuset:/x\n0::/pod/box\n");
    put("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
    put("sys/fs/cgroup/cpu.max", "400000 100000\n");
    put_system("cpu  1 1 1 1 1 1 1 1 0 0\n", "nr_throttled 1\nthrottled_usec 10\n", "3", "100");
    sbk_system_open(&probes.system, root, "name");
    ck_assert_double_eq(probes.system.quota_cpus, 0.5);
    ck_assert_uint_eq(look(&(sbk_interval){0}).present, 0);
    put_system("cpu  2 2 2 5 5 2 2 3 0 0\n", "nr_throttled 2\nthrottled_usec 30\n", "7", "150");
    const sbk_amounts grown = look(&(sbk_interval){0});
    remove_root();
    const uint64_t tick_ns = SBK_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    ck_assert_uint_eq(grown.of[SBK_HOST_CPU_BUSY], 5 * tick_ns);
    ck_assert_uint_eq(grown.of[SBK_HOST_CPU_IDLE], 8 * tick_ns);
    ck_assert_uint_eq(grown.of[SBK_HOST_CPU_STEAL], 2 * tick_ns);
    ck_assert_uint_eq(grown.of[SBK_HOST_THROTTLED], 20000);
    ck_assert_uint_eq(grown.of[SBK_HOST_RETRANSMITS], 4);
    ck_assert_uint_eq(grown.of[SBK_HOST_RECEIVED_BYTES], 100);
}

START_TEST(what_a_system_lacks_is_absent)
{
    make_root();
    put("proc/stat", "cpu  1 2\n");
    put("proc/net/snmp", "Tcp: RetransSegs\n");
    sbk_system_open(&probes.system, root, "name");
    sbk_devices_add(&probes.devices, root, root);
    remove_root();
    look(&(sbk_interval){0});
    ck_assert_uint_eq(look(&(sbk_interval){0}).present, 0);
    ck_assert(probes.devices.partial);
}

START_TEST(a_partition_has_its_own_counters_and_the_facts_of_its_disk)
{
    make_root();
    put("sys/nvme0n1/device/model", "Fast [2] Drive   \n");
    put("sys/nvme0n1/device/firmware_rev", "1.2\n");
    put("sys/nvme0n1/queue/scheduler", "none [kyber] bfq\n");
    put("sys/nvme0n1/nvme0n1p2/partition", "2\n");
    put("sys/nvme0n1/nvme0n1p2/stat", "   10 0 80 4294967290 0 0 0 0 0 5 5\n");
    put("proc/self/mounts", "a / ext4 rw 0 0\nb / xfs rw 0 0\nc /nowhere tmpfs rw 0 0\n");
    struct stat status;
    ck_assert_int_eq(stat(root, &status), 0);
    char name[64];
    snprintf(name, sizeof name, "sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
    char *link = path_for(name);
    ck_assert_int_eq(symlink("../../nvme0n1/nvme0n1p2", link), 0);
    free(link);
    sbk_system_open(&probes.system, root, "name");
    sbk_devices_add(&probes.devices, root, root);
    sbk_devices_add(&probes.devices, root, root);
    look(&(sbk_interval){0});
    put("sys/nvme0n1/nvme0n1p2/stat", "   12 0 96 4 0 0 0 0 3 5 5\n");
    sbk_interval interval = {0};
    const sbk_amounts grown = look(&interval);
    remove_root();

    const sbk_pairs *facts = &probes.devices.facts;
    ck_assert_str_eq(sbk_pairs_get(facts, "device"), "nvme0n1p2");
    ck_assert_str_eq(sbk_pairs_get(facts, "model"), "Fast [2] Drive");
    ck_assert_str_eq(sbk_pairs_get(facts, "firmware"), "1.2");
    ck_assert_str_eq(sbk_pairs_get(facts, "scheduler"), "kyber");
    ck_assert_str_eq(sbk_pairs_get(facts, "file-system"), "xfs");
    ck_assert_uint_eq(grown.of[SBK_HOST_READ_BYTES], 8192);
    ck_assert_uint_eq(grown.of[SBK_HOST_READ_TIME], 10 * MS); /* it has wrapped */
    ck_assert(!sbk_amounts_has(&grown, SBK_HOST_FLUSHES));
    ck_assert(interval.has_device && interval.completed == 2 && interval.in_flight == 3);
}

#endif

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_part_that_accounts_for_half_is_blamed);
    tcase_add_test(tests, nothing_is_blamed_where_the_counters_leave_it_open);
    tcase_add_test(tests, a_stall_holds_only_the_operations_that_it_overlaps);
    tcase_add_test(tests, a_stall_is_a_long_gap_in_which_the_workers_did_not_run);
#ifdef SBK_LINUX
    tcase_add_test(tests, a_system_is_read_and_the_tightest_quota_found);
    tcase_add_test(tests, what_a_system_lacks_is_absent);
    tcase_add_test(tests, a_partition_has_its_own_counters_and_the_facts_of_its_disk);
#endif
}
