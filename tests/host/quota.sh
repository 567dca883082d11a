#!/bin/sh
# A run under a CPU quota, in a cgroup of the test's own. Needs root.
# shellcheck source=tests/host/lib.sh
. "$SBK_SRCDIR/tests/host/lib.sh"
need_linux

parent=/sys/fs/cgroup/cpu
[ -e $parent/cpu.stat ] || parent=/sys/fs/cgroup
group=$parent/sbk-test.$$
mkdir $group 2>/dev/null || skip 'cannot make a cgroup'
at_exit "rmdir $group"
if [ -e $group/cpu.max ]; then
    echo 5000 100000 >$group/cpu.max
elif [ -e $group/cpu.cfs_quota_us ]; then
    echo 5000 >$group/cpu.cfs_quota_us
else
    skip 'cgroups have no CPU quota here'
fi

# shellcheck disable=SC2016 # the inner shell expands them
sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' $group sbk-run -class perlbench -seconds 1.5 |
    sbk-perl -json >out
expect_host out 'finding("cpu-quota") and host_totals[0].throttled_ns > 3e8'
expect_text out 'quota of 0.05 CPUs'
expect_no_text out 'other programs'
expect_json out 'ending.slowest | any(.held_by == "client") and all(.held_by // "client" == "client")'
