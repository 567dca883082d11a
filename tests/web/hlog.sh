#!/bin/sh
# -hlog, read back by HdrHistogram's own library.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need java javac
need_json
jar=/usr/share/java/hdrhistogram.jar
[ -e "$jar" ] || skip 'libhdrhistogram-java is not installed'

story 20 | sbk-perl -hlog story.hlog >out
story 5 2 'far away,é' | sbk-perl -by endpoint,node -hlog split.hlog >out
two_jobs | sbk-perl -span 0: -hlog jobs.hlog >out

# Latencies from 0 ns to hours, and a pause that leaves empty windows.
awk 'BEGIN {
    srand(7)
    print "start_ns\tlatency_ns\tbytes\top"
    for (i = 0; i < 20001; i++) {
        latency = i ? int(exp(rand() * 30)) : 0
        printf "%.0f\t%.0f\t1\twrite\n", 2e13 + i * 1e9 + (i > 9000) * 5e12 - latency, latency
    }
}' | sbk-dump -r | sbk-perl -exact -interval 1000 -json -hlog wide.hlog >wide.json

java -cp "$jar" "$SBK_SRCDIR/tests/web/ReadLog.java" story.hlog split.hlog jobs.hlog wide.hlog >read.json

# expect_tag LOG TAG CONDITION
expect_tag() {
    expect_json read.json "def near(\$value): within(\$value * 0.998; \$value * 1.002);
        first(.[] | select(.log == \"$1\" and .tag == \"$2\")) // null | $3"
}

expect_tag story.hlog put '.intervals == 4 and .count == 160 and .from == 1800000000000 and
    (.to | within(1800000019999; 1800000020000))'
expect_tag story.hlog put '(.min | near(1100000)) and (.p50 | near(4400000)) and (.max | near(9e8))'
expect_tag story.hlog get '.count == 200 and (.p50 | near(550000))'
expect_tag story.hlog get.response '.count == 200 and (.p50 | near(1550000))'
expect_tag story.hlog get.ttfb '.max | near(55000)'
expect_tag split.hlog get@far_away___@node2 '.count == 50'
expect_tag split.hlog get@overall '.count == 100'
expect_tag jobs.hlog backup.write '.count == 40'
expect_tag jobs.hlog db.write '.count == 30'
expect_tag jobs.hlog db.all.response '.count == 100'
for figure in min p50 p99 max; do
    expect_tag wide.hlog write ".count == 20001 and
        (.$figure | near($(jq "select(.type == \"total\").latency_ns.$figure" wide.json)))"
done

case_of 'the command that the manual gives'
java -cp "$jar" org.HdrHistogram.HistogramLogProcessor -i story.hlog -tag copy >out
expect_text out 'Max += +44\.0.*Total count += +40\]'
