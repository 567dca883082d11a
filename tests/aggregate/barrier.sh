# shellcheck shell=sh
# -clients: the start barrier, places, clocks, trees, and clients that fail.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

need faketime

case_of 'nobody starts until all are there, and one that leaves can be replaced'
listen all -clients 3
listener=$pid
client a -seconds 1
a=$pid
client leaver -seconds 1
wait_until grep -q '2 of 3' all.log
sleep 1
kill "$pid"
finish 1 "$pid"
wait_until grep -q 'did not join' all.log
if runs_in all.sbk 1; then fail 'a client started early'; fi
client b -seconds 1
b=$pid
client c -seconds 1
finish 0 "$a" "$b" "$pid" "$listener"
report 0 all.sbk -by node
expect_json out 'map(select(.type == "total")) | (map(.node) | sort) == ["a", "b", "c"] and
    all(.records | within(150; 200)) and all(.seconds | within(0.9; 1.5))'
expect_json out 'finding("clock-skew") | not'
expect_equal "$(places_in all.sbk)" '0/3 1/3 2/3'

case_of 'a shifted clock is measured, corrected and named'
listen skew -clients 2
listener=$pid
client level -seconds 1
level=$pid
background odd.log env FAKETIME_DONT_FAKE_MONOTONIC=1 \
    ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" faketime -f -40s \
    sbk -class null -delay-us 1 -rate 200 -seconds 1 -connect "$address" -jsonfile odd.json
before_ms=$(($(date +%s) * 1000))
finish 0 "$level" "$pid" "$listener"
[ "$(date +%s)" -lt $((before_ms / 1000 + 30)) ] || fail 'a client went by its own clock'
expect_json odd.json ".[0].started_ms > $before_ms - 5000"
report 0 skew.sbk
expect_json out 'ending.findings | any(.code == "clock-skew" and (.text | test("40.0 s behind")))'

case_of 'a tree shares out the totals, and end-to-end latency states its bound'
listen root -clients 2
root=$pid root_address=$address
listen branch -clients 2 -connect "$root_address"
all=$pid
for name in x y z; do
    [ "$name" != z ] || address=$root_address
    background "$name.log" sbk -class queue -writers 1 -readers 1 -totalrecords 1000 \
        -totalrate 700 -connect "$address"
    all="$all $pid"
done
# shellcheck disable=SC2086 # a list of words
finish 0 $all "$root"
expect_equal "$(places_in root.sbk)" '0/3 1/3 2/3'
report 0 root.sbk
expect_json out 'total("write").records == 1000 and
    ([ending.findings[] | select(.text | test("end-to-end.* off by up to"))] | length == 1)'
expect_exit 0 sbk-perl root.sbk
expect_text out '3 connections'

case_of 'the client that prepared cleans up after the last one, through a tree'
listen root -clients 2
root=$pid root_address=$address
listen branch -clients 1 -connect "$root_address"
branch=$pid
set -- -class file -file data -filesize 1m -rate 100 -cleanup true
background quick.log env SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 \
    sbk "$@" -seconds 0.1 -connect "$address"
quick=$pid
background slow.log sbk "$@" -seconds 0 -connect "$root_address"
wait_until runs_in root.sbk 2
sleep 1
[ -e data ] || fail 'the file was removed while a client was using it'
kill "$pid"
finish 0 "$pid" "$quick" "$branch" "$root"
[ ! -e data ] || fail 'the file was left'

case_of 'a client that cannot open its storage starts no load anywhere'
listen none -clients 2
listener=$pid
client willing -seconds 30
wait_until grep -q '1 of 2' none.log
expect_exit 1 sbk -class file -file missing/directory/file -connect "$address"
finish 1 "$pid" "$listener"
expect_text none.log 'missing/directory/file'
if runs_in none.sbk 1; then fail 'a client started'; fi

case_of 'a client that freezes is lost, and the others finish'
listen frozen -clients 2 -lost-seconds 2 -lag-seconds 1.5
listener=$pid
client steady -seconds 3 -reduce false
steady=$pid
client victim -seconds 60 -reduce false
wait_until sh -c 'sbk-perl -json -by node frozen.sbk | grep -q "total.*victim.*records.:[1-9]"'
sender=$(pgrep -P "$pid" -x sbk-aggregate)
kill -STOP "$sender"
finish 0 "$steady"
finish 1 "$listener"
kill -CONT "$sender"
finish 1 "$pid"
expect_text frozen.log 'lost .*silent for 2 s'
report 1 frozen.sbk -by node
expect_json out 'ending.reason == "truncated" and
    (map(select(.type == "total" and .records > 0).node) | sort) == ["steady", "victim"]'

case_of 'the load stops when the listener dies or freezes'
for signal in KILL STOP; do
    listen gone -clients 1 -lost-seconds 1.5
    listener=$pid
    client orphan -seconds 0
    wait_until runs_in gone.sbk 1
    kill "-$signal" "$listener"
    finish 1 "$pid"
    expect_text orphan.log "the listener at $address: (the connection was closed|it was silent)"
done

case_of 'an interrupted listener stops its clients and ends the stream'
listen stopped -clients 1
listener=$pid
client endless -seconds 0
wait_until runs_in stopped.sbk 1
expect_exit 1 sbk -class null -connect "$address"
expect_text err 'has all the -clients'
kill "$listener"
finish 0 "$pid" "$listener"
report 0 stopped.sbk
expect_json out 'ending | .complete and .reason == "stop"'

case_of 'clients that never come'
expect_exit 1 sbk-aggregate -listen 0 -clients 2 -wait-seconds 0.2
expect_text err 'no client came for 0.2 s, with 0 of 2'
