#!/bin/sh
# A client that stands still, and nodes that share a host.
# shellcheck source=tests/host/lib.sh
. "$SBK_SRCDIR/tests/host/lib.sh"

case_of 'a stopped client is named, with when and for how long'
start_run -class null -delay-us 20000 -writers 4
before_ms=$(($(date +%s) * 1000))
kill -STOP "$pid"
sleep 1
kill -CONT "$pid"
finish_run
after_ms=$(($(date +%s) * 1000 + 1000))
expect_host out "(host_totals[0].late_ns | within(8e8; 2e10)) and (ending.slowest[0] |
    .held_by == \"client\" and (.wall_ms | within($before_ms + 1000; $after_ms)))"
# shellcheck disable=SC2016 # these are jq's variables
expect_json out 'ending | .slowest[0] as $op | .findings[] | select(.code == "client-stall") | .text |
    capture("still for (?<length>[0-9.]+) (?<unit>m?s) at (?<at>[0-9.]+) s") |
    ((.length | tonumber) * {s: 1e9, ms: 1e6}[.unit] / $op.latency_ns | within(0.6; 1.1)) and
    ((.at | tonumber) - ($op.time - $op.latency_ns / 1e9) | within(-0.2; 0.5))'
expect_exit 3 sbk-perl -assert findings=0 run.sbk
expect_text out 'write at [0-9.]+ s \([0-9:.]{12} UTC\).*held by the client'

case_of 'a reduced stream tells the same'
sbk-aggregate -reduce true run.sbk | sbk-perl -json >reduced
for file in out reduced; do
    [ $file = reduced ] || sbk-perl -json run.sbk >out
    jq -c 'select(.type == "host" and (.window | not)), .slowest // empty' $file >$file.host
done
cmp out.host reduced.host

case_of 'a reader that stands still is no stall of the client'
sbk-run -class perlbench -seconds 1 | { sleep 1.5 && cat; } | sbk-perl -json >out
expect_json out 'finding("consumer-stall") and (finding("client-stall") | not)'

case_of 'a slow target is not blamed on the host'
sbk -class null -delay-us 600000 -records 1 -json >out
expect_json out '(ending.slowest[0] | has("held_by") | not) and (ending | has("devices") | not)'

case_of 'two nodes on this host count it once'
need_linux
sbk-run -class null -delay-us 1000 -seconds 1 -node-name a >a.sbk &
sbk-run -class null -delay-us 1000 -seconds 1 -node-name b >b.sbk
wait $!
sbk-aggregate a.sbk b.sbk | sbk-perl -json >out
cpus=$(grep -c '^cpu[0-9]' /proc/stat)
expect_host out "host_totals | length == 1 and (.[0] | has(\"run_queue_ns\") and
    ((.cpu_busy_ns + .cpu_idle_ns + .cpu_steal_ns) / 1e9 / .seconds / $cpus | within(0.5; 1.6)))"
