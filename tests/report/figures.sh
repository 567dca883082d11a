#!/bin/sh
# What each row and the ending hold.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

case_of "percentiles are nearest-rank, exact on request, and bounded on request"
evenly 1000 1000000 0 | awk -v OFS='\t' 'NR > 1 { $2 = (NR - 1) * 1001 } 1' | sbk-dump -r >ladder.sbk
report 'total("write").latency_ns | .p50 == 500500 and .["p99.9"] == 999999 and .min == 1001 and
    .mean == 501000.5 and .max == 1001000 and length == 32' -exact true ladder.sbk
report 'total("write").latency_ns | (.["p33.35"] | within(334000; 334668)) and .p100 == 1001000 and
    length == 6' -percentiles 100,33.35,33.35 ladder.sbk
report 'total("write") | .discarded_lower == 99 and .discarded_higher == 700 and .records == 1000
    and .latency_ns.p50 == 200200 and .latency_ns.max == 1001000 and .latency_ns.min == 1001' \
    -exact true -time mcs -minlatency 100.1 -maxlatency 300300ns ladder.sbk
# Nine terms of 1 to 9 below the median, and eighteen that add up to 11.93 above.
report 'total("write") | .slc1 == 5 and .slc2 == 1' -exact true ladder.sbk

case_of "batches, failures, response time and the first byte"
script rich.sbk <<'END'
n = Node(rate=100.0); w = n.series("put", paced=1)
n.add(w, range(0, 900 * MS, 10 * MS), latency=1000, wait=20, ttfb=300)
n.add(w, [900 * MS], latency=900, records=10, size=10240)
n.add(n.series("put", outcome=ERROR, paced=1, cause="503"), [MS, 2 * MS], latency=5)
n.add(n.series("put", outcome=MISS, paced=1, cause="404"), [3 * MS], latency=7 * SECOND)
n.gauges(SECOND, backlog=20); tick(SECOND)
n.add(n.series("put", outcome=OVERDUE, paced=1), [2 * SECOND] * 20, latency=0, wait=SECOND, size=0)
n.end(); end()
END
report 'total("put") | .records == 100 and .operations == 91 and .bytes == 102400 and
    .errors == 2 and .misses == 1 and .causes == {"503": 2, "404": 1} and
    (.latency_ns | .min == 900 and .p10 == 900 and .p15 == 1000 and .max == 1000) and
    (.failed_ns | .p50 == 5 and .max == 7e9) and .causes_ns["503"].max == 5 and
    (.response_ns | .p50 == 1020 and (.p90 | within(0.999e9; 1e9))) and .ttfb_ns.mean == 300 and
    .overdue == 20 and .max_backlog == 20 and .offered_rate == 100 and .achieved_rate == 50' rich.sbk
report 'total("write") | has("response_ns") or has("ttfb_ns") or has("failed_ns") | not' ladder.sbk

case_of "a batch counts once in the depth, also when reduced"
script batches.sbk <<'END'
n = Node(); s = n.series(); failed = n.series(outcome=ERROR)
n.add(s, [100 * MS, 200 * MS, 300 * MS], latency=10 * MS, records=1000)
n.add(s, [400 * MS, 600 * MS, 800 * MS], latency=200 * MS)
n.add(failed, [900 * MS], latency=20 * MS, records=50); n.add(failed, [1500 * MS], latency=100 * MS)
n.end(); end()
END
sbk-aggregate -reduce true batches.sbk >reduced.sbk
report 'total("write").depth == 0.5' batches.sbk
report 'total("write").depth == 0.5' reduced.sbk

case_of "few-samples follows the percentiles asked for"
evenly 99 1000 10 | sbk-dump -r >few.sbk
report 'finding("few-samples")' few.sbk
report 'ending.findings == []' ladder.sbk
report 'finding("few-samples")' -percentiles 50,99.99 ladder.sbk

cluster() {
    script cluster.sbk <<END
for i, name in enumerate(["a", "b", "c"], 1):
    n = Node(i, name, clock_error=i * 100, options={"slowest": "4", $1})
    for endpoint in "xy":
        s = n.series("end-to-end", END_TO_END, endpoint=endpoint)
        n.add(s, range(0, i * 100 * MS, MS)); n.exemplar(s, MS, i * MS + ord(endpoint), endpoint)
    n.exemplar(n.series("end-to-end", END_TO_END, ERROR, 0, "x"), 9 - i, 1, name, "no")
    n.counter("retries", i); n.counter(["messages-arrived", "messages-expected"][i % 2], $2)
    n.finding("reread", "again"); n.end()
tick(1, connections=3); end()
END
}

case_of "nodes add up, and -by takes them apart"
cluster '' '[5, 10, 5][i - 1]'
report '(total("end-to-end") | .records == 1200 and .clock_error_ns == 500 and .connections == 3)
    and (ending | .counters.retries == 6 and .nodes == 3 and
        [.slowest[] | .node + .key] == ["cy", "cx", "by", "bx"] and
        [.first_failed[].key] == ["c", "b", "a"] and
        .findings == [{code: "reread", text: "a and 2 more: again"}])' cluster.sbk
split='map(select(.type == "total") | [.node, .endpoint, .records])'
report "$split"' == [["a", null, 200], ["b", null, 400], ["c", null, 600]]' -by node cluster.sbk
report "$split"' | length == 6 and .[5] == ["c", "y", 300]' -by node,endpoint cluster.sbk

case_of "endpoint-metrics leaves the rows whole, and only the sums tell of lost messages"
cluster '"endpoint-metrics": "true"' 5
report "$split"' == [[null, null, 1200]] and finding("messages-lost")' cluster.sbk

case_of "split rows are in the order of their names, whichever came first"
script unordered.sbk <<'END'
for number, name in enumerate(["n10", "n9", "m", "n2b", "n2a"], 1):
    n = Node(number, name); n.add(n.series(), [MS]); n.end()
end()
END
report '[windows("write")[].node] == ["m", "n2a", "n2b", "n9", "n10"]' -by node unordered.sbk
