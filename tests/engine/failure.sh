#!/bin/sh
# Failures, hung drivers, signals and a slow or missing consumer.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"

case_of 'the first failure ends the run and stays first'
bench 1 -class faulty -fail-every 10 -fail-close -records 1000
expect_json out 'total("write") | .records == 9 and .errors == 1'
expect_json out 'ending | .reason == "error" and (.complete | not)
    and (.failures | map(.text)) == ["write failed: call 10 failed on cue", "closing failed on cue"]'

case_of 'tolerated failures are counted by cause, and in no latency or byte count'
bench 0 -class faulty -fail-every 10 -delay 0.001 -records 200 -max-errors 20%
expect_json out 'total("write") | .records == 180 and .bytes == 180 * 4096 and .causes == {EIO: 20}
    and .latency_ns.min >= 1e6 and .failed_ns.min < 1e6'
bench 0 -class faulty -fail-every 10 -records 200 -max-errors 20 -async-depth 8
expect_json out 'total("write").errors == 20 and ending.complete'
bench 1 -class faulty -fail-every 10 -records 200 -max-errors 19
bench 1 -class faulty -fail-every 10 -records 50 -max-errors 5%
expect_text run.err '5 of 50 operations failed'
bench 1 -class faulty -fail-every 1 -seconds 100 -max-errors 50%

case_of 'a miss is a failure unless it is allowed'
bench 1 -class faulty -readers 1 -miss-every 4 -records 100
bench 0 -class faulty -readers 1 -miss-every 4 -records 100 -allow-misses
expect_json out 'total("read") | .records == 75 and .misses == 25 and .errors == 0'

case_of 'the deadlines hold when a call never returns'
bench 1 -class faulty -hang-after 5 -records 100 -idletimeoutseconds 0.3
expect_json out 'total("write").records == 5 and ending.reason == "idle-timeout"'
bench 1 -class faulty -hang-after 5 -rate 100 -seconds 0.5 -cleanup-seconds 0.2 -async-depth 2
expect_json out '(ending.complete | not) and total("write").response_ns.p50 > 1e9'
expect_text run.err 'cancelled [12] unfinished'
bench 1 -class null -seconds 0.1 -cleanup-seconds 0.2
bench 1 -class faulty -records 5 -hang-close -teardown-seconds 0.3
expect_json out 'total("write").records == 5'
expect_text run.err 'gave up on close'

case_of 'waiting for the schedule or the ramp is not idleness, but a paced call that hangs is'
bench 0 -class faulty -rate 2 -records 1 -idletimeoutseconds 0.25 -writers 1 -readers 1 -ro
bench 0 -class faulty -writers 2 -wsec 0.6 -records 2 -idletimeoutseconds 0.25
bench 1 -class faulty -hang-after 1 -rate 100 -records 5 -idletimeoutseconds 0.1 -cleanup-seconds 0.1
expect_json out 'ending.reason == "idle-timeout"'

case_of 'writes that time out and empty reads are events, not records'
bench 0 -class null -timeout 20 -writers 1 -readers 1 -seconds 0.3
expect_json out '[total("write"), total("read")] | all(.records == 0 and .timeouts >= 2)'

case_of 'messages that never arrive are reported'
bench 0 -class faulty -writers 1 -readers 2 -ro -records 100 -lose-every 10 -cleanup-seconds 0.5
expect_json out 'total("read").records == 90 and finding("messages-lost")'
bench 0 -class faulty -writers 1 -readers 2 -ro -records 100
expect_json out 'total("read").records == 100 and (finding("messages-lost") | not)'

has_records() {
    [ "$(sbk-dump "$1" | wc -l)" -gt 1 ]
}

case_of 'a signal ends the run with its totals'
for signal in INT TERM; do
    rm -f signalled.sbk
    sbk-run -class null -delay-us 1000 -seconds 0 >signalled.sbk &
    pid=$!
    at_exit "end_child $pid"
    wait_until has_records signalled.sbk
    kill -$signal $pid
    wait $pid
    expect_exit 0 sbk-perl -json signalled.sbk
    expect_json out 'ending.reason == "stop" and total("write").records > 0'
done

case_of 'a signal ends a set-up that hangs'
sbk-run -class faulty -hang-open -cleanup-seconds 0.2 >stuck.sbk 2>stuck.err &
pid=$!
at_exit "end_child $pid"
wait_until test -s stuck.sbk
kill -TERM $pid
expect_exit 1 wait $pid

case_of 'a closed pipe or a full disk ends the run'
{ sbk-run -class null -delay-us 1000 -seconds 0 2>err || echo $? >status; } | head -c 100 >/dev/null
expect_equal "$(cat status)" 1
expect_text err 'standard output: Broken pipe'
expect_exit 1 sh -c 'sbk-run -class perlbench -seconds 0 >/dev/full'
expect_text err 'No space left'
expect_exit 1 sh -c 'sbk-run -class perlbench -seconds 0 >&-'

case_of 'a stalled consumer loses nothing, and is no fault of the storage'
sbk-run -class perlbench -records 8000000 -writers 2 -idletimeoutseconds 0.5 |
    { sleep 1.5; sbk-perl -json; } >out
expect_json out 'total("write").records == 8000000 and finding("consumer-stall") and ending.complete'
bench 0 -class null -delay-us 100000 -seconds 0.4
expect_json out '[finding("consumer-stall", "client-bound", "targets-exhausted", "catalog-truncated")]
    | any | not'

case_of 'a pipe that does not block is waited for, and gzip in a pipe is explained'
need python3 gzip
sbk-run -class null -delay-us 300000 -records 1 | python3 -c 'import os
os.set_blocking(0, False)
os.execlp("sbk-perl", "sbk-perl", "-json")' >out
expect_json out 'total("write").records == 1 and ending.complete'
expect_exit 1 sh -c 'gzip <run.sbk | sbk-perl'
expect_text err 'through zcat'

case_of 'a client that never waits for the storage is the limit, also when it must share its CPU'
# Where the kernel keeps no account of waiting, only an idle machine could show it.
if [ -r /proc/thread-self/schedstat ] && grep -q '^#define SBK_LINUX ' "$SBK_BUILDDIR/config.h"; then
    busy='-class file -direct false -filesize 4M -size 1M -readers 1'
    # shellcheck disable=SC2086 # a list of words
    bench 0 $busy -seconds 1
    expect_json out 'finding("client-bound")'
    cpu=$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    # shellcheck disable=SC2086 # a list of words
    {
        background rival.log sbk-run $busy -seconds 0 -cpus "$cpu"
        bench 0 $busy -seconds 1 -cpus "$cpu"
    }
    end_child "$pid"
    expect_json out 'ending.findings | any(.code == "client-bound" and (.text | test("other programs")))'
fi

case_of 'the slowest operations are named'
bench 0 -class faulty -records 50 -delay 0.001 -freeze-at 0.01 -freeze 0.5 -slowest 3
expect_json out 'ending.slowest | length == 3 and .[0].latency_ns > 4e8'
