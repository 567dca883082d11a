#!/bin/sh
# The report behind a real run.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

case_of "a saved stream gives the report that it gave live, and windows add up"
sbk-run -class perlbench -writers 2 -records 3000001 | tee run.sbk |
    sbk-perl -interval 0.01 -csvfile live.csv -jsonfile live.json >live.txt
sbk-perl -interval 0.01 -csvfile saved.csv -jsonfile saved.json run.sbk >saved.txt
for format in txt csv json; do
    cmp live.$format saved.$format
done
expect_json live.json 'total("write").records == 3000001 and
    (windows("write") | map(.records) | add) == 3000001 and (ending.slowest | length) == 10 and
    ending.slowest[0].latency_ns == total("write").latency_ns.max'

case_of "exact percentiles are those of the sorted dump"
sbk-run -class null -delay-us 20 -rate 5000 -records 1000 >paced.sbk
sbk-dump paced.sbk | tail -n +2 | cut -f 2 | sort -n >sorted
report "total(\"write\").latency_ns | .p50 == $(sed -n 500p sorted) and .p99 == $(sed -n 990p sorted)" \
    -exact true paced.sbk
expect_exit 0 sbk-perl paced.sbk
expect_text out 'Max +Failed Resp p99 Backlog$'
expect_no_text out '.{101}'
