#!/bin/sh
# The measured span: -steady and -span.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

totals() {
    sbk-perl -json "$@" | grep '"type": *"total"'
}

# A drive that does 1000/s at 1 ms for 6 s, and then 100/s at 10 ms.
script cliff.sbk <<'END'
n = Node(); w = n.series(); failed = n.series(outcome=ERROR, cause="EIO"); issued = 0
n.add(failed, [SECOND // 2]); n.exemplar(w, 2 * SECOND, 90 * MS, "early")
for s in range(20):
    count = 1000 if s < 6 else 100
    issued += count
    n.add(w, [s * SECOND + i * SECOND // count for i in range(count)], SECOND // count)
    n.gauges((s + 1) * SECOND, issued=issued); tick((s + 1) * SECOND)
n.exemplar(w, 8 * SECOND, 10 * MS, "within"); n.end(); end()
END
sbk-aggregate -reduce true cliff.sbk >reduced.sbk

case_of "the totals are those of the steady stretch, whatever the windows and also when reduced"
for arguments in cliff.sbk '-interval 0.3 cliff.sbk' '-exact -by node cliff.sbk' reduced.sbk; do
    # shellcheck disable=SC2086
    report '(total("write") | .start == 6 and .seconds == 7 and .records == 700 and .rate == 100
            and .latency_ns.min == 1e7 and .errors == 0 and .requests == 700) and
        (ending | .whole and .span == {kind: "steady", from: 6, to: 13} and
            (.slowest | map(.key)) == ["within"]) and
        (map(select(.type == "window").records) | add) == 7400' \
        -steady 10 -steady-seconds 7 $arguments
done
expect_exit 3 sbk-perl -steady 10 -steady-seconds 7 -assert 'rate>300' cliff.sbk
expect_text out 'The totals are of the stretch from 6 s to 13 s'
expect_text out 'FAIL rate>300: write rate is 100/s'

case_of "every output names the span"
set -- -steady 10 -steady-seconds 7
expect_exit 0 sbk-perl "$@" -out SystemLogger -csvfile steady.csv -hlog steady.hlog cliff.sbk
expect_text out 'Total .* 700 records, .*; Span: steady, 6 s to 13 s$'
expect_text steady.csv ',Total,.*,write,,,6\.0+,7\.0+,.*,whole,steady,'
expect_text steady.hlog '^#\[Span: steady, 6 s to 13 s\]$'

case_of "sbk-compare compares spans"
expect_exit 4 sbk-compare -json "$@" cliff.sbk -vs reduced.sbk
expect_json out '.[0] | .new_spans == [{kind: "steady", from: 6, to: 13}] and
    (.changes[0] | .metric == "rate" and .base_runs == [100] and .new_runs == [100])'
expect_exit 4 sbk-compare -span :3 cliff.sbk -vs reduced.sbk
expect_text out 'rate +1\.00 ?k/s +1\.00 ?k/s'
expect_text out 'The spans of the new runs: chosen, 0 s to 3 s'
expect_exit 1 sbk-compare -steady 10 cliff.sbk -vs reduced.sbk
expect_text err 'never became steady'

case_of "bands choose the figures"
script wander.sbk <<'END'
n = Node(); w = n.series()
for s in range(12):
    n.add(w, range(s * SECOND, (s + 1) * SECOND, MS), MS + s % 2 * MS // 3); tick((s + 1) * SECOND)
n.end(); end()
END
for bands in rate=10,p99=30 rate=1% 'write.MB/s=5, mean=20'; do
    report 'ending.span == {kind: "steady", from: 0, to: 5}' -steady "$bands" -steady-seconds 5 wander.sbk
done

case_of "a run that never settles is totalled whole, and passes no goal"
for bands in 10 rate=30,p99=10 rate=10,read.p99=50; do
    expect_exit 3 sbk-perl -json -steady $bands -steady-seconds 5 -assert errors=0 wander.sbk
    expect_json out 'total("write").records == 12000 and finding("never-steady") and
        (ending | .span.kind == "whole" and (.whole | not))'
done

case_of "-span reports a part, with its windows alone"
for stream in cliff.sbk reduced.sbk; do
    report '(total("write") | .start == 4 and .seconds == 3 and .records == 2100 and .rate == 700
            and .requests == 2100) and ending.span == {kind: "chosen", from: 4, to: 7} and
        (windows("write") | map([.start, .seconds, .records])) == [[4, 1, 1000], [5, 2, 1100]]' \
        -span 4:7 $stream
    report 'total("write") | .start == 0 and .records == 2000 and .errors == 1' -span :2 $stream
    for span in 18: 18:1h; do
        report 'total("write").records == 200 and (ending.span.to | within(19.9; 20))' \
            -span $span $stream
    done
    expect_equal "$(totals -span : $stream)" "$(totals $stream)" 'the totals of an open span'
done
report 'total("write") | .records == 550 and .seconds == 1' -span 5.5:6.5 cliff.sbk
report '(windows("write") | map(.seconds) | add | within(2.9999; 3.0001))' -span 4:7 -interval 0.001 cliff.sbk
expect_exit 2 sbk-perl -span 5.5:6.5 reduced.sbk
expect_text err 'a fractional -span needs single records'

case_of "a rate that was missed within the span passes no goal, though the run caught up"
script lag.sbk <<'END'
n = Node(rate=100.0); w = n.series(paced=1); issued = 0
for s, count in enumerate([100, 50, 150, 100]):
    issued += count
    n.add(w, [s * SECOND + i * SECOND // count for i in range(count)])
    n.gauges((s + 1) * SECOND, issued=issued, backlog=100 * (s + 1) - issued); tick((s + 1) * SECOND)
n.end(); end()
END
for span in : :1 1:3; do
    report 'ending.whole' -span $span -assert errors=0 lag.sbk
done
expect_exit 3 sbk-perl -span 1:2 -assert errors=0 lag.sbk
expect_text out 'target-missed: within the span, the load reached 50% of its rate'

case_of "a span after the end passes no goal"
expect_exit 3 sbk-perl -json -span 30:40 -assert errors=0 cliff.sbk
expect_json out 'windows("write") == [] and ending.shortfalls[0].code == "empty-span"'

case_of "bad spans and bands"
for options in '-span 5' '-span 7:4' '-span 4:4' '-span a:' '-span 1:2:3' '-span 1: -steady 5' \
    '-steady rate' '-steady rate=0' '-steady errors=5' '-steady 5,p99=9' '-steady ,'; do
    # shellcheck disable=SC2086
    expect_exit 2 sbk-perl $options cliff.sbk
done

case_of "a saved run replays with the totals that it had live"
expect_exit 0 sbk -class null -delay-us 20000 -writers 8 -seconds 200 -steady rate=60 \
    -steady-seconds 1 -save live.sbk -json
expect_json out 'ending.span.kind == "steady" and total("write").seconds == 1'
expect_equal "$(totals <live.sbk)" "$(grep '"type": *"total"' out)" 'the replayed totals'
report 'ending | .span.kind == "chosen" and .whole' -span : live.sbk
expect_exit 4 sbk-compare -json live.sbk -vs cliff.sbk
expect_json out '.[0] | .base_spans[0].kind == "steady" and any(.notes[]; test("Only some"))'

case_of "merged streams keep only the bands that they share"
sbk -class null -delay-us 20000 -seconds 0.2 -node-name other -save plain.sbk >out
for order in 'live.sbk plain.sbk' 'plain.sbk live.sbk'; do
    # shellcheck disable=SC2086
    sbk-aggregate $order >merged.sbk
    report 'ending | has("span") | not' merged.sbk
done

case_of "the stretch waits for every job"
expect_exit 0 sbk -class null -delay-us 20000 -writers 8 -seconds 200 -steady rate=60 \
    -steady-seconds 1 -json -job early -job late -start-delay 2
expect_json out '(ending.span | .kind == "steady" and .from > 1.79) and
    (map(select(.type == "total") | [.job, .seconds > 0.79]) == [["early", true], ["late", true]])'

case_of "a job that ends early is named as the reason that no stretch is steady"
expect_exit 0 sbk -class null -delay-us 100 -steady rate=10 -steady-seconds 1 -json \
    -job db -readers 1 -rate 200 -seconds 2 -job bulk -rate 50 -seconds 0 -records 5
expect_text out 'the load of bulk on .* ended at'
expect_no_text out 'still changing'

case_of "the stream that sbm saves carries its bands"
port=$(free_port)
background sbm.log sbm -listen "127.0.0.1:$port" -clients 1 -context no -steady rate=90 \
    -steady-seconds 3 -save sbm.sbk
expect_exit 0 sbk -class null -delay-us 20000 -writers 8 -seconds 200 -connect "127.0.0.1:$port"
wait "$pid"
report 'ending.span.kind == "steady" and total("write").seconds == 3' sbm.sbk

case_of "sbk-sweep gives the steady stretch, and marks a run that has none"
expect_exit 0 sbk-sweep -vary 'steady=rate=60;p99=0.0000001' -jsonfile sweep.json -csvfile sweep.csv \
    -- -class null -delay-us 20000 -writers 8 -seconds 2.5 -steady-seconds 1 -exact
expect_json sweep.json 'map(select(.type == "total")) |
    map([.outcome, .span.kind, .median]) == [["ok", "steady", true], ["unsteady", "whole", false]]
    and .[0].seconds == 1'
expect_text out 'whole 0-2.* unsteady .*never-steady'
expect_text sweep.csv ',steady,[0-9.]+,[0-9.]+$'
