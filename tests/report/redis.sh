#!/bin/sh
# Goals on a real server that stalls, or whose data runs out.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"
need_driver redis
password=open-sesame
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
# shellcheck disable=SC2119 # no options
start_redis
set -- -class redis -uri "redis://:$password@127.0.0.1:$port"

case_of "a stall that holds paced writes back shows in end-to-end time"
background stall.log sbk "$@" -writers 1 -readers 1 -rate 500 -seconds 4 -interval 0.2 \
    -assert 'end-to-end.p99<500ms' -jsonfile stall.json
wait_until grep -q ' end-to-end ' stall.log
kill -STOP "$server_pid"
sleep 1.5
kill -CONT "$server_pid"
ended=0
wait "$pid" || ended=$?
expect_equal "$ended" 3 "the exit status"
# shellcheck disable=SC2016 # jq's variable
expect_json stall.json 'total("end-to-end").latency_ns.p99 as $p99 |
    $p99 > 1.3e9 and ending.verdicts[0].value == $p99'

case_of "data that runs out before the time or the count passes no goal"
set -- "$@" -dataset few
while read -r code limit; do
    expect_exit 0 sbk "$@" -records 20
    # shellcheck disable=SC2086 # a list of words
    sbk-run "$@" -readers 1 $limit >read.sbk
    expect_exit "$code" sbk-perl -json -assert errors=0 read.sbk
    expect_json out "ending.shortfalls | map(.code) == if $code == 3 then [\"ran-dry\"] else [] end"
done <<'END'
3 -seconds 60
3 -records 21
0 -records 20
0 -seconds 0
0 -seconds 60 -once true
END

case_of "and ends a search, of whose rate it says nothing"
expect_exit 0 sbk "$@" -records 20
expect_exit 1 sbk-sweep -json -find-rate errors=0 -max-rate 500 -- "$@" -readers 1 -seconds 60
expect_json out 'map(.outcome // empty) == ["short"]'
