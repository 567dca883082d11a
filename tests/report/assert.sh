#!/bin/sh
# Goals pass only on evidence.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

script run.sbk <<'END'
n = Node(); g = n.series("get", READ); p = n.series("put", paced=1)
n.add(g, range(MS, 1001 * MS, MS), latency=2 * MS, size=2**20)
n.add(n.series("get", READ, ERROR), [1]); n.add(n.series("get", READ, MISS), [1])
n.add(p, range(5 * MS, 1001 * MS, 5 * MS), latency=MS, wait=9 * MS); n.end(); end()
END

# verdict STATUS GOALS TEXT [FILE]
verdict() {
    expect_exit "$1" sbk-perl -assert "$2" "${4:-run.sbk}"
    expect_text out "$3"
}

verdict 0 'get.p99<5ms, get.rate >= 1k, get.MB/s>999,errors<0.5%,findings=0' 'PASS get.rate>=1k'
verdict 0 'get.p99.9<=2000us,put.errors==0,misses<2' 'PASS misses<2: put'
verdict 3 'get.rate>1000' 'FAIL get.rate>1000: get rate is 1.00 k/s'
verdict 3 'get.p99<5ms,get.errors<0.15%' 'FAIL get.errors<0.15%: get errors is 0.2%'

case_of "on a paced run percentiles mean response time"
verdict 3 'p99<5ms' 'FAIL p99<5ms: put response p99 is 10.0 ms'

case_of "format 1.0 leaves the writers' delay out of end-to-end time, which then passes no goal"
script stall.sbk <<'END'
n = Node(); w = n.series(paced=1); e = n.series("end-to-end", END_TO_END)
n.add(w, range(150), latency=1000); n.add(w, range(50), latency=1000, wait=2 * SECOND)
n.add(e, range(200), latency=3 * MS); n.end(); end()
END
verdict 3 'end-to-end.p99<5ms' 'end-to-end cannot be judged' stall.sbk
verdict 0 'write.p50<5ms,end-to-end.records=200' PASS stall.sbk

case_of "a verdict owns up to the latencies that it leaves out"
script tail.sbk <<'END'
n = Node(); w = n.series(); n.add(w, range(100)); n.add(w, range(7), latency=SECOND); n.end(); end()
END
expect_exit 0 sbk-perl -maxlatency 5 -assert 'p99<5ms' tail.sbk
expect_text out 'p99 is 1.00 ms, without 7 latencies out of range'

case_of "what never passes"
verdict 3 'put.p99.9<1s' 'too few samples: 200 of the 1000'
verdict 3 'delete.errors<1' 'matches no row'
head -c -1 run.sbk >cut.sbk
verdict 1 'get.p99<5ms' 'FAIL .* the run is incomplete' cut.sbk
script missed.sbk <<'END'
n = Node(); n.add(n.series(), range(200)); n.finding("target-missed", "slow"); n.end(); end()
END
verdict 3 'p50<1s' 'FAIL .* target rate was missed' missed.sbk

case_of "a node without data does not carry its share of the rate"
for idle_rate in 0.0 200.0; do
    script idle-$idle_rate.sbk <<END
n = Node(rate=200.0); idle = Node(2, "two", rate=$idle_rate); idle.end(reason=END_OF_DATA)
n.add(n.series(paced=1), range(5 * MS, 1001 * MS, 5 * MS)); n.end(); end()
END
done
verdict 0 'p50<1s' PASS idle-0.0.sbk
verdict 3 'p50<1s' 'target-missed: .* 50% of' idle-200.0.sbk

case_of "verdicts show in every format"
expect_exit 3 sbk-perl -json -assert 'get.median<3ms' -assert 'put.rate>1M' run.sbk
expect_json out 'ending.verdicts | map([.op, .passed, .value]) == [["get", true, 2e6], ["put", false, 200]]'
expect_exit 3 sbk-perl -csv -assert 'put.rate>1M' run.sbk
expect_text err 'FAIL put.rate>1M'

case_of "a goal that could be misread is refused"
for goal in 'p99<5' p99 'p999<5ms' 'speed>1' 'rate>5%' 'rate>10,000' 'get.findings<1' ','; do
    expect_exit 2 sbk-perl -assert "$goal" run.sbk
    expect_text err -assert
done
