#!/bin/sh
# Streams that SBK 1.0 saved, which every later version must read. Never make them again: when a
# report gains a field, only the expected reports change.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json
need python3
saved=$SBK_SRCDIR/tests/format-1

case_of 'between them they hold every kind of record frame'
kinds=$(cat "$saved"/*.sbk | python3 -c 'import sys
data, at, kinds = sys.stdin.buffer.read(), 0, set()
while at < len(data):
    kinds.add(data[at])
    at += 12 + (0 if data[at] == 0x89 else int.from_bytes(data[at + 1:at + 4], "little"))
print(*sorted(kinds))')
expect_equal "$kinds" '1 2 3 4 5 6 7 8 9 10 137' 'the list of frame types'

# gives EXPECTED COMMAND...
gives() {
    expected=$saved/$1
    shift
    expect_exit 0 "$@"
    diff "$expected" out || fail "$* does not give $expected"
}

case_of 'their reports'
gives records.txt sbk-perl -interval 1 "$saved/records.sbk"
gives records.csv sbk-perl -interval 1 -csv -percentiles 50,99 "$saved/records.sbk"
gives records.jsonl sbk-perl -interval 1 -json -percentiles 50,99 -by node "$saved/records.sbk"
gives records.tsv sbk-dump "$saved/records.sbk"
gives reduced.csv sbk-perl -interval 1 -csv -percentiles 50,99 "$saved/reduced.sbk"

case_of 'a merge still takes them'
sbk-aggregate -reduce true "$saved/records.sbk" >again.sbk
gives records.csv sbk-perl -interval 1 -csv -percentiles 50,99 again.sbk
