# shellcheck shell=sh
# sbk-sweep runs a grid.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
need python3

case_of 'every point, in rounds, in every format'
expect_exit 0 sbk-sweep -vary writers=1,2 -vary size=1k,4k -repeat 3 -dir runs -csvfile runs/all.csv \
    -jsonfile all.json -html all.html -- -class null -delay-us 200 -records 20
expect_equal "$(sed -n 's/.*point \(.\) of 4, run \(.\).*/\1\2/p' err | paste -sd ' ')" \
    '11 21 31 41 12 22 32 42 13 23 33 43' 'the order of the runs'
expect_text out '^ +3 +2 +1k +2 +write '
expect_no_text out '.{101}'
expect_json all.json 'map(select(.type == "total")) | length == 12 and
    all(.bytes == 20 * {"1k": 1024, "4k": 4096}[.settings.size] and .outcome == "ok") and
    all((.max_workers | tostring) == .settings.writers) and
    (group_by(.point) | all(sort_by(.rate) | map(.median) == [false, true, false]))'
python3 - <<'END'
import csv, json, math, subprocess
rows = [row for row in map(json.loads, open("all.json")) if row["type"] == "total"]
lines = list(csv.DictReader(open("runs/all.csv")))
assert len(lines) == len(rows)
for row, line in zip(rows, lines):
    report = subprocess.check_output(["sbk-perl", "-json", line["stream"]]).splitlines()
    total, = [item for item in map(json.loads, report) if item["type"] == "total"]
    assert float(line["rate"]) == row["rate"] == total["rate"]
    assert int(line["p99_ns"]) == row["latency_ns"]["p99"] == total["latency_ns"]["p99"]
    assert line["settings.size"] == row["settings"]["size"]
page, = [line for line in open("all.html") if '"SBK sweep"' in line]
curves = json.loads(page[page.index("{"):page.rindex("}") + 1])["sections"][0]["chart"]["series"]
assert [curve["name"] for curve in curves] == ["write size=1k", "write size=4k"]
medians = [row for row in rows if row["median"] and row["settings"]["size"] == "4k"]
assert len(curves[1]["points"]) == len(medians) == 2
for (rate, p99, _), row in zip(curves[1]["points"], medians):
    assert math.isclose(rate, row["rate"], rel_tol=1e-4)
    assert math.isclose(p99, row["latency_ns"]["p99"], rel_tol=1e-4)
END

case_of 'values stay text, and secrets stay hidden'
expect_exit 0 sbk-sweep -vary 'node-name==1+1,x;a://me:hunter2@b' -csv -html text.html -dir text \
    -- -class perlbench -records 1
expect_text out "^1,\"'=1\+1,x\","
cat out err text.html >everything
expect_no_text everything hunter2

case_of 'a failed run is marked, and the sweep goes on'
expect_exit 1 sbk-sweep -vary n=0,1 -json -- -class null -idletimeoutseconds 0.3 -cleanup-seconds 0.1 -records 2
expect_json out 'map(select(.type == "total") | [.outcome, .median]) ==
    [["failed", false], ["ok", true]]'
expect_exit 3 sbk-sweep -vary records=1,2 -json -- -class perlbench -assert 'records>1'
expect_json out 'map(select(.type == "total") | .outcome) == ["missed", "met"]'

case_of 'a signal keeps what has been measured'
background log sbk-sweep -vary seconds=0.1,0,0.1 -dir cut -jsonfile cut.json -- -class null -delay-us 1000
wait_until test -s cut/002-01.sbk
kill -s TERM "$pid"
expect_end 1
expect_json cut.json 'map(select(.type == "total") | .outcome) == ["ok", "stopped"]'

case_of 'every point is checked first'
expect_exit 0 sbk-sweep -dry-run -vary class=null,perlbench -- -size 1
expect_equal "$(paste -sd ';' out)" 'sbk -size 1 -class null;sbk -size 1 -class perlbench'
bad() {
    message=$1
    shift
    refused "$message" sbk-sweep -dir new "$@"
    if [ -e target ] || [ -e new ]; then fail "something was made for: $*"; fi
}
bad "not 'many'" -vary writers=1,many -- -class file -file target
bad 'did you mean -writers' -vary writer=1 -- -class file -file target
bad 'NAME=VALUE' -vary writers -- -class file -file target
bad 'given twice' -vary size=1 -vary size=2 -- -class file -file target
for address in 'x://u:hunter,two@h' 'x://u:hunter;two@h' 'hunter,and,two@h'; do
    bad 'part of a password' -vary "uri=$address" -- -class file -file target
    expect_no_text err hunter
done
bad 'more than 10000' -vary size=1,2 -repeat 5001 -- -class file -file target
bad 'the file of -file' -vary file=other,target -html target -- -class file
bad 'before the --' -- -class file -file target -csvfile a.csv
bad 'follow --' -vary writers=1 -class file
refused 'new or empty' sbk-sweep -dir runs -- -class perlbench

case_of 'a report goes to standard output if asked, and never over a stream of the sweep'
refused 'a name that the sweep gives' sbk-sweep -dir own -jsonfile own/002-01.sbk -- -class perlbench
expect_exit 0 sbk-sweep -dir own -csvfile - -jsonfile own/all.json \
    -- -class perlbench -records 3 -percentiles 75
expect_text out '^point,run,'
expect_text out '^1,1,,write,[^,]+,[^,]+,[0-9]+,[0-9]+,,latency,'
expect_text own/all.json '"type":"sweep"'
sbk-perl own/001-01.sbk >out
