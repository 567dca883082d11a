#!/bin/sh
# The formats agree, keep text harmless, and never write over what they must not.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

script run.sbk <<'END'
n = Node(rate=1000.0); w = n.series(paced=1)
for s in range(2):
    n.add(w, range(s * SECOND, (s + 1) * SECOND, MS), latency=1234567 + s)
    n.gauges((s + 1) * SECOND, workers=4, issued=(s + 1) * 1000 + 3, pending=3, timeouts=s)
    tick((s + 1) * SECOND)
n.end(); end()
END

# csv_as_json FILE: through an independent reader, which insists on whole rows.
csv_as_json() {
    python3 -c 'import csv, json, sys
for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"), strict=True):
    assert None not in row and None not in row.values()
    print(json.dumps(row))' "$1" >rows
}

case_of "CSV has Java SBK's columns first, and files are written beside stdout"
expect_exit 0 sbk-perl -interval 1 -exact true -wq true -csvfile r.csv -jsonfile r.json run.sbk
expect_text out '^write: 2000 records'
expect_text out 'engine: scripted'
expect_text out 'offered 1000/s, achieved 1001/s'
expect_no_text out '.{101}'
expect_equal "$(head -n 1 r.csv | cut -d, -f1,10,33,45,46,73,74,101,102)" \
    ID,LatencyTimeUnit,ReportSeconds,SLC2,Percentile_5,Percentile_99.99,Percentile_Count_5,Percentile_Count_99.99,Operation
csv_as_json r.csv
expect_json rows 'map([.ID, .Type, .Records, .WriteRequestRecords, .WriteTimeoutEvents]) ==
    [["1", "Regular", "1000", "1003", "0"], ["2", "Regular", "1000", "1000", "1"],
     ["3", "Total", "2000", "2003", "1"]] and (.[2] | .Action == "Writing" and .Writers == "4" and
    .Percentile_50 == "1.234567" and .Percentile_Count_50 == "1000" and .MaxLatency == "1.234568" and
    .WriteResponsePendingRecords == "3" and .Date == "2027-01-15" and .Time == "08:00:01")'
expect_json r.json 'total("write") | .latency_ns.p50 == 1234567 and .requests == 2003'
expect_exit 0 sbk-perl -out csvlogger -time ns run.sbk
csv_as_json out
expect_json rows '.[-1] | .MinLatency == "1234567" and .WriteRequestRecords == "0"'

case_of "SystemLogger"
expect_exit 0 sbk-perl -out SystemLogger -time mcs -exact true run.sbk
tr -s ' ' <out >line
expect_text line '^2027-01-15 08:00:01, Total Test Writing 4 writers, 0 readers, 4 max writers, .* 1 seconds, 2.0 MB, 2000 records, 1000.5 records/sec, 0.98 MB/sec, 1234.5675 mcs avg latency, .*; SLC-1: 0, SLC-2: 0; Latency Percentiles: 1234.567 mcs 5th, .* 1234.568 mcs 99.99th$'

case_of "the writers' rates are the same in the total of the readers, who went on for longer"
script mixed.sbk <<'END'
n = Node(); n.add(n.series(), [2 * SECOND]); n.add(n.series("read", READ), [4 * SECOND])
n.gauges(4 * SECOND, issued=100, timeouts=6); n.end(); end()
END
expect_exit 0 sbk-perl -wq true -out SystemLogger -csvfile r.csv mixed.sbk
expect_text out 'Total Test Reading.* 50.0 write request records/sec.* 3.00 write timeout events/sec'
csv_as_json r.csv
expect_json rows 'map(select(.Type == "Total") | [.["WriteRequestRecords/Sec"],
    .WriteTimeoutEventsPerSec]) == [["50.000", "3.000"], ["50.000", "3.000"]]'

case_of "other people's text stays text, and an empty row holds no NaN"
script hostile.sbk <<'END'
text = '=cmd|"a",\n\x1b[2J\udcff'
n = Node(name=text, title=text, options={text: text}); w = n.series(text, endpoint=text)
e = n.series(text, outcome=ERROR, endpoint=text, cause=text); n.add(e, [0], latency=2**64 - 1)
n.exemplar(e, 0, 1, text, text); n.counter(text, 1); n.finding(text, text); n.end(); end()
END
for format in '-time ms' -csv -json '-out SystemLogger'; do
    # shellcheck disable=SC2086 # several words
    expect_exit 0 sbk-perl hostile.sbk -by node,endpoint -csvfile r.csv -jsonfile r.json $format
    cat err >>out
    expect_no_text out "$(printf '\033|\377')|\\b(nan|inf)\\b"
done
csv_as_json r.csv
expect_json rows '.[0] | [.Storage, .Operation, .Node, .Endpoint, .Causes] | all(test("^.=cmd"))'
expect_json r.json 'map(select(.type == "total"))[0] | .errors == 1 and .failed_ns.max > 1.8e19'

case_of "a report replaces no input, saved stream or other report"
cp run.sbk copy.sbk
gzip -c run.sbk >saved.gz
ln -s run.sbk link
for target in run.sbk link copy.sbk saved.gz; do
    expect_exit 2 sbk-perl -csvfile $target run.sbk
done
expect_exit 2 sbk-perl -csvfile new -jsonfile ./new run.sbk
expect_exit 1 sbk-perl -csvfile r.json missing.sbk
cmp run.sbk copy.sbk
gzip -dc saved.gz | cmp - run.sbk
expect_json r.json 'length == 6'

case_of "bad options name themselves, and a full disk is an error"
for bad in 'percentiles 0' 'percentiles 99,x' 'by worker' 'out Nothing' 'maxlatency soon' \
    'steady 0' 'minlatency 2 -maxlatency 1' 'csv true -json true'; do
    # shellcheck disable=SC2086 # several words
    expect_exit 2 sbk-perl -$bad run.sbk
    expect_text err "-${bad%% *}"
done
if [ -c /dev/full ]; then
    expect_exit 1 sbk-perl -csvfile /dev/full run.sbk
    expect_text err '/dev/full: '
fi
