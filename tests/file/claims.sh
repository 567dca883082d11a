# Runs that meet on one file do each other no harm.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

for target in file:data file:folder/ csv:rows.csv; do
    class=${target%:*} path=${target#*:}
    case_of "a second writer of $path is refused, and removes nothing"
    start first -file "$path"
    for options in '' '-recreate true' '-overwrite true' '-cleanup true' '-partition-count 2'; do
        # shellcheck disable=SC2086 # a list of words
        refused 'is in use: another run' -file "$path" -records 4 $options
    done
    run 1 -file "$path" -cleanup only
    expect_text err 'another run is using it'
    expect_cleaned 0 1
    run 0 -file "$path" -readers 1 -records 1 -verify true

    case_of 'a killed run leaves no claim'
    stop first KILL
    run 0 -file "$path" -records 4

    case_of "$path is neither emptied nor removed under a reader"
    start reader -file "$path" -readers 1 -verify true
    refused 'another run is reading it' -file "$path" -records 4 -recreate true
    run 1 -file "$path" -records 4 -cleanup true
    expect_text err 'another run is (using|reading) it'
    stop reader
    expect_json out 'total("read").errors == 0'
    run 0 -file "$path" -readers 1 -records 4 -verify true
done
class='file'

case_of 'of runs that start together, exactly one goes ahead'
for i in 1 2 3 4; do
    { sbk-run -class file -file raced -rate 20 -seconds 0 >/dev/null 2>&1 &
        echo $! >"racer$i.pid"
        wait $! || touch "refused$i"; } &
done
three_refused() { [ "$(find . -name 'refused?' | wc -l)" = 3 ]; }
wait_until three_refused
wait_until test -s raced
for i in 1 2 3 4; do [ -e "refused$i" ] || kill "$(cat "racer$i.pid")"; done
wait
run 0 -file raced -records 1

case_of 'partitions write side by side, each its own range'
set -- -file shared -filesize 96k -partition-count 3
start zero "$@" -partition-index 0 -recreate true
run 0 "$@" -partition-index 1 -records 8 -recreate true
refused 'another run or node is writing' "$@" -partition-index 0 -records 8
refused 'another run or node is writing' "$@" -partition-index 2 -records 8 -run-id 7
refused 'another run or node is writing' -file shared -filesize 96k -records 8 \
    -partition-count 4 -partition-index 3
refused 'another run is writing' -file shared -offset 1M -records 8
stop zero
run 0 "$@" -partition-index 0 -records 8
run 0 "$@" -partition-index 2 -records 8 -recreate true
run 0 -file shared -readers 1 -records 24 -verify true

case_of 'the last partition to end cleans up'
start zero "$@" -partition-index 0 -cleanup true
run 0 "$@" -partition-index 1 -records 8 -cleanup true
[ -e shared ] || fail 'one partition removed the file under another'
stop zero
expect_cleaned 1 0
[ ! -e shared ] || fail 'no partition removed the file'

# together OPTION...: four partitions start at once, and all succeed.
together() {
    pids=
    for index in 0 1 2 3; do
        sbk-run -class file -file together -size 1000 -totalrecords 400 -partition-count 4 \
            -partition-index $index "$@" >/dev/null &
        pids="$pids $!"
    done
    for pid in $pids; do wait "$pid" || fail "a partition failed under $*"; done
}

for options in '-readers 1 -verify true' '-recreate true' \
    '-recreate true -mix read=1,write=1 -access random -verify true'; do
    case_of "partitions that start together: $options"
    # shellcheck disable=SC2086 # a list of words
    together $options
    run 0 -file together -size 1000 -readers 1 -records 400 -verify true
done
together -cleanup true
[ ! -e together ] || fail 'no partition removed the file'

case_of 'data sets in one directory are written side by side'
start first -file sets/ -dataset a
run 0 -file sets/ -dataset b -records 4 -cleanup true
stop first
expect_equal "$(ls sets)" sbk-a-0.dat

case_of 'two names for one file in a directory'
ln -s sbk-a-0.dat sets/sbk-a-1.dat
refused 'sbk-a-1.dat is in use' -file sets/ -dataset a -writers 2 -records 4
