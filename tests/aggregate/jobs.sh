# shellcheck shell=sh
# Clients of a listener that have jobs, not all the same ones.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"
# shellcheck disable=SC2016 # these are jq's variables
rows='def row($job): first(.[] | select(.type == "total" and .job == $job));'

case_of 'each job has its own partitions, and is cleaned up after all have ended'
listen all -clients 3
listener=$pid
for name in one two; do
    client "$name" -job slow -class file -file f -readers 1 -seconds 1 -verify true \
        -job quick -class file -file f -totalrecords 20 -cleanup true -job tail -until slow
    set -- "$@" "$pid"
done
client three -job apart -records 7
finish 0 "$@" "$pid" "$listener"
expect_equal "$(places_in all.sbk)" '0/1 0/2 0/2 0/2 1/2 1/2 1/2'
report 0 all.sbk
expect_json out "$rows"'ending.complete and row("quick").records == 20 and
    all(.[] | select(.type == "total"); .errors == 0) and
    row("apart").records == 7 and row("slow").records > 300 and row("tail").records > 300'
[ ! -e f ] || fail 'the file was not cleaned up'

case_of 'a client with jobs may join a listener that has no barrier'
listen free
listener=$pid
client joiner -job a -records 50 -job b -until a -readers 1 -json
finish 0 "$pid"
kill -TERM "$listener"
finish 0 "$listener"
report 0 free.sbk
expect_json out "$rows"'row("a").records == 50 and row("b").records > 0'
expect_json joiner.log "$rows"'row("a").records == 50'
