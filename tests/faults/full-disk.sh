#!/bin/sh
# A real file system fills up, in mid-run, under each thing that is written.
if [ "${1:-}" != inside ] && unshare -rm true 2>/dev/null; then
    exec unshare -rm sh "$0" inside
fi
# shellcheck source=tests/faults/lib.sh
. "$SBK_SRCDIR/tests/faults/lib.sh"
if [ "${1:-}" != inside ] || ! mount -t tmpfs -o size=1m tmpfs work; then
    skip 'cannot mount a small file system in a namespace'
fi
at_exit "umount '$work'"

# leave_room KIB
leave_room() {
    head -c $(((1024 - $1) * 1024)) /dev/zero >work/ballast
}

for way in '-engine psync' '-engine aio -async-depth 8' '-engine stdio' '-async-depth 8' \
    '-writers 3' '-writers 2 -readers 2'; do
    case_of "the target: $way"
    # shellcheck disable=SC2086 # a list of words
    attempt sbk -class file -file data -seconds 0 -json $way
    expect_json out 'ending.reason == "error" and (total("write").bytes | within(1044480; 1048576))'
    expect_fault 'No space left on device' data
done

case_of 'the target: what takes its room before the run'
attempt sbk -class file -file data -engine mmap -filesize 2M
expect_fault 'data: No space left on device' data
attempt sbk -class file -readers 1 -filesize 2M
expect_fault 'temporary file: No space left on device'

case_of 'the target: a buffer, a file each, and no room for the first byte'
attempt sbk -class file -file data -buffer true -records 300
expect_fault 'No space left on device' data
attempt sbk -class file -file each/ -writers 3 -seconds 0 -cleanup true
expect_fault 'No space left on device'
leave_room 0
attempt sbk -class file -file data -seconds 0
expect_fault 'data: No space left on device' ballast

case_of 'the temporary file makes do with the room that there is'
attempt sbk -class file -records 1000 -json
expect_json out 'ending.complete and total("write").records == 1000'
expect_clean

for name in run.sbk run.sbk.gz; do
    case_of "the saved stream: $name"
    leave_room 512
    attempt sbk -class perlbench -seconds 0 -save $name -json
    expect_json out 'total("write").records > 0'
    cp work/$name .
    expect_fault "-save $name: No space left on device" $name ballast
    expect_exit 1 sbk-perl -json $name
    expect_json out 'ending.reason == "truncated" and total("write").records > 0'
done

for option in csvfile jsonfile hlog; do
    case_of "-$option, where the run ends and the other outputs keep its totals"
    leave_room 4
    attempt sbk -class null -delay-us 100 -seconds 0 -interval 0.002 -$option report -json
    expect_json out 'total("write").records > 0'
    expect_fault 'report: No space left on device' report ballast
done

case_of '-html, for which there is no room from the start'
leave_room 4
attempt sbk -class perlbench -seconds 0 -html report -json
expect_json out 'ending.complete | not'
expect_fault 'report: No space left on device' report ballast

case_of 'standard output, where a report file keeps the totals'
leave_room 4
attempt sh -c 'exec sbk -class null -delay-us 100 -seconds 0 -interval 0.002 -jsonfile ../kept >report'
expect_json kept 'total("write").records > 0'
expect_fault 'standard output: No space left on device' report ballast

case_of 'the streams and reports of a sweep'
leave_room 64
attempt sbk-sweep -dir runs -repeat 3 -- -class perlbench -records 100000
rm -r work/runs
expect_fault 'No space left on device' ballast
