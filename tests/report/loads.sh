#!/bin/sh
# Rows take their span, rates and policy from the loads that their own nodes declare.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

null() {
    sbk-run -class null "$@"
}

case_of "a paced mix of reads alone achieves its rate"
null -delay-us 100 -mix read=1 -rate 20 -seconds 1 >reads.sbk
report 'total("read") | .offered_rate == 20 and .achieved_rate == .rate and .rate > 10' reads.sbk

case_of "the last window shows what is overdue, and a mix has its workers once"
null -delay-us 100000 -writers 4 -mix read=1,write=1 -rate 400 -seconds 0.5 >behind.sbk
report '(map(select(.type == "overall")) | map([.op, .window]) == [["all", true], ["all", false]]
        and (.[0] | .overdue > 100 and .backlog == .overdue and .max_workers == 4)) and
    (map(select(.type == "total").records) | add) == map(select(.type == "overall"))[1].records' \
    behind.sbk
expect_exit 0 sbk-perl behind.sbk
expect_text out '^Client: 4 workers,'
expect_text out 'Total +all '

# node FILE NAME STEP_MS COUNT [ARGUMENTS OF Node]: it misses 50 times besides.
node() {
    script "$1" <<END
n = Node(1, "$2", ${5:-}); paced = int("rate" in '${5:-}'); w = n.series(paced=paced)
n.add(w, range($3 * MS, ($4 + 1) * $3 * MS, $3 * MS))
n.add(n.series(outcome=MISS, paced=paced), range(50))
n.counter("of $2", 1); n.finding("odd", "so says $2"); n.end(); end()
END
}

case_of "nodes of format 1.0 keep their own spans, rates and policies, in either order"
node fast.sbk fast 1 500 'options={"allow-misses": "true"}, title="Zed"'
node slow.sbk slow 10 500 'rate=500.0'
sbk-aggregate fast.sbk slow.sbk >one.sbk
sbk-aggregate slow.sbk fast.sbk >other.sbk
for format in '-by node' '-json' '-csv'; do
    # shellcheck disable=SC2086 # several words
    sbk-perl $format -assert 'errors=50,max<1s' one.sbk >first
    # shellcheck disable=SC2086
    sbk-perl $format -assert 'errors=50,max<1s' other.sbk | cmp - first
done
report 'map(select(.type == "total") | [.node, .seconds, .rate, .offered_rate, .achieved_rate]) ==
        [["fast", 0.5, 1000, null, null], ["slow", 5, 100, 500, 100]] and
    (map(select(.type == "overall" and (.window | not)))[0] |
        .records == 1000 and .offered_rate == 500 and .achieved_rate == 100)' -by node one.sbk

case_of "a stream is not counted twice"
cp reads.sbk copy.sbk
expect_exit 1 sbk-aggregate reads.sbk ./reads.sbk
expect_text err 'given twice'
expect_exit 1 sbk-aggregate one.sbk slow.sbk
expect_text err 'would be counted twice'
expect_exit 1 sbk-aggregate reads.sbk copy.sbk
mv out twice.sbk
expect_exit 1 sbk-perl -json twice.sbk
expect_json out "total(\"read\").records == $(sbk-dump reads.sbk | grep -c '	ok	')"

script jobs.sbk <<'END'
db = Node(1, "host", job="db"); log = Node(2, "host", job="log", kinds=(WRITERS, FOLLOWERS))
times = range(MS, 200 * MS, MS)
db.add(db.series("get", READ), times, MS, ttfb=MS // 2); db.add(db.series("put"), times, 3 * MS)
log.add(log.series(), times, 2 * MS); log.add(log.series("read", READ), times, 900 * MS)
log.add(log.series("read", READ, ERROR), [MS]); log.add(log.series("end-to-end", END_TO_END), times)
db.end(shortfall=1); log.end(shortfall=1); end()
END

# judged STATUS GOAL ROWS
judged() {
    expect_exit "$1" sbk-perl -json -assert "$2" jobs.sbk
    expect_json out "(ending.verdicts | map(\"\\(.job).\\(.op)\") | join(\" \")) == \"$3\""
}

case_of "goals name jobs, sums and the time to first byte, and pass over the waits of followers"
judged 0 'db.get.p99<2ms' db.get
judged 3 'db.p99<2ms' 'db.get db.put'
judged 0 'p99<5ms' 'db.get db.put log.write log.end-to-end'
judged 3 'read.p99<5ms' log.read
judged 3 'log.errors=0' 'log.write log.read log.end-to-end'
judged 0 'all.records=398' db.all
judged 0 'get.ttfb.p99<600us' db.get
judged 3 'ttfb.max<400us' db.get
judged 3 'db.put.ttfb.p99<1s' db.put
judged 3 'nobody.get.p99<1s' null.null
expect_exit 2 sbk-perl -assert 'get.ttfb.rate>1' jobs.sbk

case_of "jobs on one host are one node, and survive sbk-dump"
report 'ending.nodes == 1 and (map(select(.type == "total").node) | unique) == ["host"] and
    (.[0].jobs | map(.job)) == ["db", "log"]' -by node jobs.sbk
sbk-dump jobs.sbk | sbk-dump -r >again.sbk
report '(map(select(.type == "total") | "\(.job).\(.op)") | join(" ")) ==
    "db.get db.put log.write log.read log.end-to-end"' again.sbk

case_of "-by size needs single records"
null -delay-us 10 -size-distribution weighted:3k=1,1M=1 -records 100 >sizes.sbk
report 'map(select(.type == "total") | [.size, .bytes / .records]) ==
    [[4096, 3072], [1048576, 1048576]]' -by size sizes.sbk
expect_exit 0 sbk-perl -by size sizes.sbk
expect_text out 'Total +write 4k '
sbk-aggregate -reduce true sizes.sbk >reduced.sbk
expect_exit 2 sbk-perl -by size reduced.sbk
expect_text err 'size needs single records'

case_of "a rare operation has the span of its mix"
sbk-run -class null -delay-us 10 -mix read=99,write=1 -rate 500 -records 120 >rare.sbk
report 'map(select(.type == "total").seconds) | length == 2 and .[0] == .[1]' rare.sbk
