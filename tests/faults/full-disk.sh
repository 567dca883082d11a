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

# fill_during OPTION...: the run finds room for 900 KiB, and something else then takes it.
fill_during() {
    (wait_until test -s work/data && cat /dev/zero >work/ballast 2>/dev/null) &
    attempt sbk -file data -filesize 900k -rate 50 -json "$@"
    wait $! || :
}

for way in '-engine psync' '-engine aio -async-depth 8' '-engine stdio' '-async-depth 8' \
    '-writers 3' '-writers 2 -readers 2'; do
    case_of "the target: $way"
    # shellcheck disable=SC2086 # a list of words
    fill_during -class file -seconds 0 $way
    expect_json out 'ending.reason == "error" and total("write").causes.ENOSPC > 0'
    expect_fault 'No space left on device' data ballast
done

case_of 'the target: only the rows that were stored are counted'
fill_during -class csv -records 60 -max-errors 100%
expect_json out "total(\"write\") | .errors > 0 and .records == $(wc -l <work/data)"
expect_clean data ballast

case_of 'the target: only the writes that a buffer could store are counted'
umount work
mount -t tmpfs -o size=4m tmpfs work
has_reserved() {
    [ "$(du -k work/data | cut -f 1)" -ge 64 ]
}
(wait_until has_reserved && cat /dev/zero >work/ballast 2>/dev/null) &
attempt sbk -class file -file data -buffer true -size 64k -records 60 -rate 30 -max-errors 100% -json
wait $! || :
expect_json out "ending.complete and (total(\"write\") | .errors > 0 and .bytes == $(wc -c <work/data))"
expect_clean data ballast
umount work
mount -t tmpfs -o size=1m tmpfs work

case_of 'the target: no room for the first record'
leave_room 0
attempt sbk -class file -file data -seconds 0
expect_fault 'data needs 4.00 KiB' ballast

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
