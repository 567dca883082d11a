#!/bin/sh
# How Host frames become rows: once for each host, through merges, reductions and spans.
# shellcheck disable=SC2016 # the conditions have jq's variables
# shellcheck source=tests/host/lib.sh
. "$SBK_SRCDIR/tests/host/lib.sh"

# node NAME HOST MACHINE RANK SECONDS READS [DEVICE [WARMUP_SECONDS]]: in each tick it reads 10
# times, is 1 ms late, and finds the CPUs busy for 50 ms and that the device has had READS reads,
# a Python expression of the tick's number n.
node() {
    script "$1.sbk" <<END
node = Node(name="$1", warmup=${8:-0} * SECOND, facts={"host": "$2"})
series = node.series("read", READ)
for n in range($5 * 10):
    time, reads = (n + 1) * 100 * MS, $6
    node.add(series, range(time - 100 * MS, time, 10 * MS), latency=2 * MS, size=4096)
    node.host(time, 100 * MS, reading(0, "", {0: MS, 1: 7}), reading(1, "", {3: 50 * MS}),
              reading(4, "${7:-sda}", {10: reads, 11: reads * 4096, 12: reads * MS, 40: 1}),
              reading(99, "later", {0: 5}), machine=$3, rank=$4)
    node.gauges(time)
    tick(time)
node.end()
end()
END
}

# hosts CONDITION ARGUMENT...
hosts() {
    condition=$1
    shift
    expect_exit 0 sbk-perl -json -interval 1 "$@"
    expect_host out "$condition"
}

case_of 'one node: absent counters stay absent, and unknown ones are passed over'
node a one 1 5 4 30
hosts 'host_totals == [{type: "host", window: false, host: "one", start: 0, seconds: 4,
    late_ns: 4e7, client_cpu_ns: 280, cpu_busy_ns: 2e9, devices: [{device: "sda", seconds: 4,
    reads: 1200, read_bytes: 4915200, read_ns: 12e8}]}] and
    (host_windows | map([.start, .devices[0].reads])) == [[0, 300], [1, 300], [2, 300], [3, 300]]' a.sbk

case_of 'nodes of one host count it once, also when the one that speaks for it ends first'
node b one 1 2 2 31
node c one 1 9 4 32 sdb
node d two 2 1 4 10
sbk-aggregate a.sbk b.sbk c.sbk d.sbk >all.sbk
hosts '(host_totals | map([.host, .cpu_busy_ns, .late_ns, .client_cpu_ns, (.devices | map(.reads))]))
    == [["one", 2e9, 4e7, 700, [1220, 1280]], ["two", 2e9, 4e7, 280, [400]]] and
    (ending.devices | length == 1 and .[0].device == "3 devices" and .[0].reads == {
        asked: {operations: 1400, bytes: 5734400, mean_ns: 2e6},
        seen: {operations: 2900, bytes: 11878400, mean_ns: 1e6}})' all.sbk
grep '"type":"host"' out >expected

case_of 'the order of the inputs, trees and reduction change nothing'
sbk-aggregate d.sbk c.sbk b.sbk a.sbk >reversed.sbk
sbk-aggregate -reduce true a.sbk d.sbk >left.sbk
sbk-aggregate c.sbk b.sbk >right.sbk
sbk-aggregate left.sbk right.sbk >tree.sbk
sbk-aggregate -reduce true tree.sbk >reduced.sbk
for stream in reversed tree reduced; do
    sbk-perl -json -interval 1 $stream.sbk | grep '"type":"host"' | diff expected -
done
frames=$(python3 -c 'import sys
data, at, count = sys.stdin.buffer.read(), 12, 0
while at < len(data):
    count += data[at] == 12
    at += 12 + int.from_bytes(data[at + 1:at + 4], "little")
print(count)' <reduced.sbk)
expect_equal "$frames" 14 'the number of Host frames, one for each second of a node'

case_of 'a burst that two nodes saw counts once, though the first ends between ticks'
script burst.sbk <<'END'
first, second = Node(1, "first"), Node(2, "second")
for node in first, second:
    node.host(100 * MS, 100 * MS, reading(4, "sda", {10: 1}), rank=node.number)
first.host(110 * MS, 10 * MS, reading(4, "sda", {10: 1000}), rank=1)
first.host(111 * MS, MS, reading(4, "sda", {10: 0}), rank=1)
first.end()
second.host(200 * MS, 100 * MS, reading(4, "sda", {10: 1005}), rank=2)
second.end()
end()
END
hosts 'host_totals[0].devices[0].reads == 1006' burst.sbk
sbk-aggregate -reduce true burst.sbk >reduced.sbk
hosts 'host_totals[0].devices[0].reads == 1006' reduced.sbk

case_of 'only the measured span counts'
node warm one 1 1 4 'n // 10 + 1' sda 1
hosts 'host_totals[0] | .seconds == 3 and .devices[0].reads == 90' warm.sbk
hosts 'host_totals[0] | .seconds == 1 and .start == 1 and .devices[0].reads == 30' -span 1:2 warm.sbk
hosts 'host_totals[0].devices[0].reads == 70' -span 1: warm.sbk
node long one 1 1 8 'n // 10 + 1'
hosts '(total("read") | [.start, .seconds]) == [0, 3] and
    (host_totals[0] | .seconds == 3 and .devices[0].reads == 60)' -steady 10 -steady-seconds 3 long.sbk

case_of 'a steady stretch that begins late, and a sample that spans windows'
script late.sbk <<'END'
node = Node()
series = node.series("read", READ)
for second in range(8):
    step = 10 * MS if second >= 2 else MS
    node.add(series, range(second * SECOND, (second + 1) * SECOND, step))
    if second % 2 == 0:
        node.host((second + 2) * SECOND, 2 * SECOND, reading(4, "sda", {10: 200 + second * 100}))
    tick((second + 1) * SECOND)
node.end()
end()
END
hosts '(host_windows | map(.devices[0].reads))[:4] == [100, 100, 200, 200] and
    (host_totals[0] | .start == 2 and .seconds == 3 and .devices[0].reads == 700)' \
    -steady 10 -steady-seconds 3 late.sbk

case_of 'a malformed reading is damage'
script bad.sbk <<'END'
node = Node()
node.host(SECOND, SECOND, reading(4, "sda", {10: 1, 11: 1})[:-1])
node.end()
end()
END
expect_exit 1 sbk-perl bad.sbk
expect_text err 'malformed Host frame'
