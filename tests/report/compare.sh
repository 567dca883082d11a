#!/bin/sh
# sbk-compare from streams to exit status. tests/unit/compare.c simulates its error rates.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

# runs NAME LATENCY...: a stream for each, of one worker.
runs() {
    name=$1
    shift
    for latency; do
        evenly 200 "$latency" "$latency" | sbk-dump -r >"$name-$latency.sbk"
    done
}

runs base 100000 101000 99000 100500
runs same 100200 99200 100900
runs slow 120000 121000 119000
runs slight 103000 103100 103200 103300
runs wild 70000 100000 150000

expect_exit 0 sbk-compare base-* -vs same-*
expect_text out 'Result: no detectable change'
expect_exit 0 sbk-compare slow-* -vs base-*
expect_text out 'Result: better'
expect_exit 0 sbk-compare base-* -vs slight-*
expect_text out 'Result: slightly worse'
expect_exit 0 sbk-compare -threshold 30% base-* -vs slow-*
expect_exit 3 sbk-compare base-* -vs slow-* -html page.html
expect_text out 'p99 \* .* \+19\.9% .* regression'
expect_no_text out '.{101}'
expect_text page.html 'Result: regression beyond 5%'
expect_exit 3 sbk-compare -json base-* -vs slow-* -metrics write.p75,rate
expect_json out '.[0] | .verdict == "regression" and .base_runs == 4 and
    (.changes | map(select(.gated)) | map(.metric) == ["rate", "p75"] and
        all(.low < .change and .change < .high) and (.[0].change | within(-0.17; -0.16)))'

case_of "too few runs, too much noise, or nothing to compare"
expect_exit 4 sbk-compare base-* -vs wild-*
expect_exit 4 sbk-compare base-* -vs slow-12*
expect_text out 'at least 3 runs'
expect_text out '\+20\.[0-9]%'
expect_exit 4 sbk-compare base-* -vs slow-120000.sbk slow-120000.sbk ./slow-120000.sbk
gzip <slow-120000.sbk >copy.sbk.gz
sbk-aggregate -reduce true slow-120000.sbk >reduced.sbk
expect_exit 4 sbk-compare base-* -vs slow-120000.sbk copy.sbk.gz reduced.sbk
expect_text out 'Runs: 4 base, 1 new'
expect_exit 4 sbk-compare base-* -vs same-* -metrics get.p99
evenly 200 1000 1000 read | sbk-dump -r >other.sbk
expect_exit 4 sbk-compare base-* -vs same-* other.sbk
expect_text out 'write has no results in 1 of the 4 new runs'

case_of "joined streams are several runs"
cat slow-* >joined.sbk
expect_exit 3 sbk-compare base-* -vs joined.sbk

case_of "the settings that differ"
for size in 4k 8k; do
    script $size.sbk <<END
n = Node(options={"size": "$size", "writers": "2", "run-id": "$size"})
n.add(n.series(), [MS]); n.end(); end()
END
done
expect_exit 4 sbk-compare -json 4k.sbk -vs 8k.sbk
expect_json out '.[0].settings == [{name: "-size", base: "4k", new: "8k"}]'

case_of "bad input"
head -c -1 joined.sbk >cut.sbk
expect_exit 1 sbk-compare base-* -vs cut.sbk
expect_text err 'only whole runs'
expect_exit 2 sbk-compare base-*
expect_exit 2 sbk-compare base-* -vs
expect_exit 2 sbk-compare base-* -vs same-* -metrics errors
expect_exit 2 sbk-compare base-* -vs same-* -html joined.sbk

case_of "which node of a cluster comes first is no difference"
for first in 0 1; do
    script from-$first.sbk <<END
for n in [Node(1 + i, options={"partition-index": str(i ^ $first)}) for i in (0, 1)]:
    n.add(n.series(), [MS]); n.end()
end()
END
done
expect_exit 4 sbk-compare -json from-0.sbk -vs from-1.sbk
expect_json out '.[0].settings == []'
