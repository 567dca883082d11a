#!/bin/sh
# Each stage of a pipeline is frozen and thawed, and each is killed: under sbk, and joined by hand.
# shellcheck source=tests/faults/lib.sh
. "$SBK_SRCDIR/tests/faults/lib.sh"

load='-class file -filesize 1M -direct false -writers 2 -readers 1 -verify'
mkfifo raw merged

has_window() {
    grep -q '"type":"window"' report
}

# launch STAGE OPTIONS: sets $victim to that stage of an sbk.
launch() {
    rm -f saved.sbk report
    # shellcheck disable=SC2086 # lists of words
    background log in_work sbk $load $2 -interval 0.1 -save ../saved.sbk -jsonfile ../report
    wait_until has_window
    victim=$pid
    [ "$1" = sbk ] || victim=$(stage "$pid" "$1")
}

# join_by_hand STAGE OPTIONS: the same for sbk-run | sbk-aggregate | sbk-perl, each with a log of its name.
join_by_hand() {
    rm -f report
    pids=
    for command in "sbk-run $load $2 >../raw" 'sbk-aggregate <../raw >../merged' \
        'sbk-perl -interval 0.1 -jsonfile ../report <../merged'; do
        background "${command%% *}.log" in_work sh -c "exec $command"
        pids="$pids $pid"
        [ "${command%% *}" != "$1" ] || victim=$pid
    done
    wait_until has_window
}

# expect_ends 'STATUS STATUS STATUS': of the joined stages.
expect_ends() {
    statuses=
    for pid in $pids; do
        wait "$pid" && statuses="$statuses 0" || statuses="$statuses $?"
    done
    expect_equal "${statuses# }" "$1" "the exit statuses ($(cat ./*.log | grep '^sbk'))"
    expect_clean
}

# For longer than the run has left, and than its patience with the storage.
brief='-rate 1000 -records 1000 -idletimeoutseconds 1 -cleanup-seconds 1'
freeze() {
    kill -s STOP "$victim"
    sleep 1.5
    kill -s CONT "$victim"
}

expect_nothing_lost() {
    expect_json report 'ending.complete and total("write").records == 1000
        and total("read").records == 1000 and (windows("write") | map(.records) | add) == 1000'
}

for each in sbk sbk-run sbk-perl; do
    case_of "$each is frozen"
    launch $each "$brief"
    freeze
    expect_end 0
    expect_nothing_lost
    sbk-perl -json -interval 0.1 saved.sbk | cmp - report
    expect_clean
done

for each in sbk-run sbk-aggregate; do
    case_of "$each is frozen in a plain pipeline"
    join_by_hand $each "$brief"
    freeze
    expect_ends '0 0 0'
    expect_nothing_lost
done

case_of 'sbk-run is killed'
launch sbk-run '-seconds 0'
kill -s KILL "$victim"
expect_end 1
expect_text log 'sbk-run was ended by signal 9'
expect_json report 'ending.reason == "truncated" and total("write").records > 0'
expect_clean

case_of 'sbk-perl is killed'
launch sbk-perl '-seconds 0'
kill -s KILL "$victim"
expect_end 1
expect_clean

case_of 'sbk is killed, and the report still has what reached it'
launch sbk '-seconds 0'
kill -s KILL "$victim"
wait_until no_process_left
expect_text log 'the stream is truncated'
expect_json report 'ending.reason == "truncated" and total("write").records > 0'
expect_exit 1 sbk-perl saved.sbk
expect_clean

case_of 'sbk-run is killed in a plain pipeline'
join_by_hand sbk-run '-seconds 0'
kill -s KILL "$victim"
expect_ends '137 1 1'
expect_json report '(ending.complete | not) and total("write").records > 0'
expect_text sbk-aggregate.log 'End'

case_of 'sbk-aggregate is killed'
join_by_hand sbk-aggregate '-seconds 0'
kill -s KILL "$victim"
expect_ends '1 137 1'
expect_text sbk-run.log 'standard output: Broken pipe'
expect_text sbk-perl.log 'the stream is truncated'

case_of 'sbk-perl is killed in a plain pipeline'
join_by_hand sbk-perl '-seconds 0'
kill -s KILL "$victim"
expect_ends '1 1 137'
expect_text sbk-aggregate.log 'standard output: Broken pipe'
