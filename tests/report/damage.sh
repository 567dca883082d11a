#!/bin/sh
# A stream that is cut, altered or inconsistent is reported as far as it is sound.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

script whole.sbk <<'END'
n = Node(); w = n.series(); n.add(w, [1, 2, 3]); tick(5 * SECOND); n.add(w, [6 * SECOND])
n.end(); end()
END

case_of "cut at every offset, and with every byte flipped"
python3 - <<'END'
import json, subprocess
whole = open("whole.sbk", "rb").read()
seen = set()
for at in range(len(whole)):
    flipped = whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1:]
    for data in whole[:at], flipped:
        result = subprocess.run(["sbk-perl", "-json"], input=data, capture_output=True)
        assert result.returncode == 1 and b"stream" in result.stderr, (at, result)
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        assert not lines or (lines[-1]["complete"], lines[-1]["reason"]) == (False, "truncated")
        seen.add(sum(line["records"] for line in lines if line["type"] == "total"))
assert seen == {0, 3, 4}, seen
END
head -c -1 whole.sbk >cut.sbk
expect_exit 1 sbk-dump cut.sbk
expect_equal "$(wc -l <out)" 5 'the number of lines'

# refused MESSAGE PYTHON
refused() {
    echo "n = Node(); w = n.series(); n.add(w, [1]); $2" | script bad.sbk
    for program in sbk-dump sbk-perl; do
        expect_exit 1 $program bad.sbk
        expect_text err "$1"
    done
}

case_of "sound frames that do not fit together"
refused 'do not add up' 'n.totals[0] += 1; n.end(); end()'
refused 'no End for one' 'end()'
refused 'not declared' 'n.add(7, [1]); n.end(); end()'
refused 'after a node.s End' 'n.end(); n.add(w, [2]); end()'
refused 'without a Run' 'frame(2, 2, 0, 0, 0, 0, "x", "", ""); n.end(); end()'
refused 'malformed Operations' 'frame(3, 1, 0, 2**60, 0, 0, 0, 1, 0, 0, 2, 2); n.end(); end()'
refused 'it has no End' 'begin(); n = Node(); n.end(); end()'

case_of "a failed run fails the report, and unknown frames are skipped"
refused 'disk on fire' 'frame(99, 1, "new"); n.end(0, {"EIO": "disk on fire", "x": "later"}); end()'
expect_text out 'INCOMPLETE'
expect_exit 1 sbk-perl -json -quiet true bad.sbk
expect_no_text err .
expect_json out 'total("write").records == 1 and
    (ending | .reason == "error" and [.failures[].cause] == ["EIO", "x"])'

case_of "each window is flushed as it closes, and the first signal does not end the report"
mkfifo pipe
background live sbk-perl -json pipe
exec 3>pipe
head -c -50 whole.sbk >&3
wait_until grep -q '"window"' live
kill -INT "$pid"
tail -c 50 whole.sbk >&3
exec 3>&-
wait "$pid"
sbk-perl -json whole.sbk | cmp - live

case_of "the second signal does"
background live2 sbk-perl -json pipe
exec 3>pipe
head -c -50 whole.sbk >&3
wait_until grep -q '"window"' live2
kill -TERM "$pid"
sleep 1
kill -TERM "$pid"
expect_exit 143 wait "$pid"
