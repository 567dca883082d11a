#!/bin/sh
# Pacing, and what it shows of a back end that cannot keep up. The margins allow for a busy machine.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"

case_of 'a rate below one per worker per second'
bench 0 -class null -delay-us 10 -records 3 -seconds 3 -writers 16
expect_json out '(total("write").records | within(8; 10)) and (finding("target-missed") | not)'
expect_json out 'total("write") | .records / .seconds | within(2.6; 3.05)'

case_of 'a freeze shows in the response time, in the middle or at the very end, at any depth'
for way in '0.5 1' '1 1' '1 4'; do
    bench 0 -class faulty -rate 1000 -seconds 2 -freeze-at "${way% *}" -freeze 1 \
        -async-depth "${way#* }"
    expect_json out 'total("write") | (.response_ns.p99 | within(9e8; 1.4e9)) and .latency_ns.p50 < 1e6'
done
expect_json out 'total("write").records < 1100 and finding("target-missed")'

case_of 'nothing beyond the limit is overdue, however late the run is'
bench 0 -class faulty -readers 4 -records 100 -rate 1e8
expect_equal "$(column outcome | sort | uniq -c | xargs)" '100 ok'
bench 1 -class faulty -fail-every 1 -size-distribution sweep:999:1001 -bytes 10000 -rate 1e10
expect_equal "$(column records | awk '{ sum += $1 } END { print sum }')" 11 'the failed and overdue'

case_of 'a missed target is named with both rates'
bench 0 -class null -delay-us 500000 -rate 10 -seconds 1.5
expect_json out 'ending.findings[] | select(.code == "target-missed")
    | .text | test("asked for 10 operations/s and reached (1\\.[0-9]+|2) ")'

case_of 'a rate is for the writers, and again for the readers'
bench 0 -class perlbench -rate 500 -writers 3 -readers 2 -records 250
expect_json out '[total("write"), total("read")] | all(.seconds | within(0.495; 0.9))'

case_of 'throughput holds for each size distribution'
for sizes in fixed uniform:1:8k sweep:1k:2k weighted:512=9,64k=1; do
    bench 0 -class perlbench -throughput 100 -bytes 30M -writers 2 -size-distribution $sizes
    # When the last operation was due does not depend on the machine.
    due=$(sbk-dump run.sbk | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { due = $at["start_ns"] - $at["wait_ns"]; if (due > last) last = due }
        END { printf "%d", last / 1e5 }')
    expect_json out "total(\"write\").bytes / 1048576 / ($due / 1e4) | within(98; 102)"
done

case_of 'idle windows are rows of zeros, and the windows add up'
interval=0.2
bench 0 -class faulty -delay 0.001 -seconds 1.6 -freeze-at 0.3 -freeze 1
expect_json out '(windows("write") | map(select(.records == 0)) | length >= 3)
    and (windows("write") | map(.records) | add) == total("write").records'

case_of 'a timed run has as many windows as fit in it'
interval=0.5
bench 0 -class null -delay-us 1000 -writers 4 -seconds 0.5
expect_json out '(windows("write") | length == 1) or total("write").seconds >= 0.6'
expect_json out 'windows("write")[-1].workers > 0'

case_of 'warm-up is real load that the results leave out'
bench 0 -class null -delay-us 10 -rate 100 -warmup 0.5 -seconds 0.5
expect_json out "(total(\"write\").records | within(40; 60)) and total(\"write\").seconds < 0.7"
early=$(sbk-dump -warmup true run.sbk | awk 'NR > 1 && $1 < 5e8' | wc -l)
[ "$early" -ge 25 ] || fail "only $early operations in the warm-up"
expect_json out 'windows("write")[0].start == 0'
expect_json out 'ending.findings | all(.text | test("warm-up") | not)'
