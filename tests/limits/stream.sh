#!/bin/sh
# The limits of sbk-stream(5) and of its readers: at each a stream is read, and past it refused.
# shellcheck source=tests/limits/lib.sh
. "$SBK_SRCDIR/tests/limits/lib.sh"

# all_read PYTHON
all_read() {
    echo "n = Node(); w = n.series(); n.add(w, [1])
$1
n.end(); end()" | script case.sbk
    for program in sbk-perl sbk-dump sbk-aggregate; do accepted $program case.sbk; done
}

# all_refuse PATTERN PYTHON
all_refuse() {
    echo "n = Node(); w = n.series(); n.add(w, [1])
$2
n.end(); end()" | script case.sbk
    for program in sbk-perl sbk-dump sbk-aggregate; do refused 1 "$1" $program case.sbk; done
}

case_of 'the size of a frame'
all_read 'frame(99, 1, bytes(2**20))'
all_refuse 'longer than 1 MiB' 'frame(99, 1, bytes(2**20 + 1))'
refused 1 'not an SBK record stream' sbk-perl /dev/zero

case_of 'the number of a node'
all_read 'Node(100000, "last").end()'
all_refuse 'more than 100000 nodes' 'Node(100001, "past").end()'

case_of 'the series of a node'
all_read 'for _ in range(65535): n.series()'
all_refuse 'malformed Series' 'for _ in range(65536): n.series()'

case_of 'time'
all_read 'n.add(w, [2**62])'
all_refuse 'malformed Tick' 'tick(2**62 + 1)'

case_of 'counts that promise more than a frame holds'
all_refuse 'malformed Run' 'frame(1, 2, "a", "b", "c", "d", *[0] * 9, 2**63)'

case_of 'many different counters, findings, failures and options'
all_read 'for i in range(100000): n.counter(f"c{i}", 1); n.finding(f"f{i}", "text")'
all_read 'Node(2, "two", options={f"{i:x}": "" for i in range(100000)}).end()'
accepted sbk-perl -json case.sbk

case_of 'the nodes of a merge'
echo 'for i in range(50001): Node(i + 1, f"a{i}").end()
end()' | script half.sbk
echo 'for i in range(50001): Node(i + 1, f"b{i}").end()
end()' | script other.sbk
refused 1 'more than 100000 nodes' sbk-aggregate half.sbk other.sbk

case_of 'failures that together pass the size of a frame'
echo 'frame(10, 0, 7, 0, 0, 0, 0, 0, 0, {"EIO": "on fire" * 100000})' | script failed.sbk
cp failed.sbk again.sbk
expect_exit 1 capped sbk-aggregate failed.sbk again.sbk
mv out merged.sbk
refused 1 'on fire' sbk-perl merged.sbk
expect_no_text err damaged

case_of 'the rows of a report'
script rows.sbk <<'END'
for number in 1, 2:
    n = Node(number)
    for i in range(50001): n.series(outcome=ERROR, cause=f"{number} {i}")
END
refused 1 'more than 100000 rows and causes' sbk-perl rows.sbk

case_of 'the windows that wait for a tick'
echo 'n = Node(); n.add(n.series(), range(0, 20000 * SECOND, SECOND)); n.end(); end()' |
    script untimed.sbk
accepted sbk-perl -json -interval 1 -percentiles 50 untimed.sbk
expect_json out 'total("write").records == 20000 and (windows("write") | length == 20000)'

case_of 'percentiles and the figures of a comparison'
accepted sbk-perl -percentiles "$(list 100 %d)" case.sbk
refused 2 'at most 100' sbk-perl -percentiles "0.5,$(list 100 %d)" case.sbk
refused 2 'at most 32' sbk-compare -metrics "$(list 33 p%d)" case.sbk -vs other.sbk
