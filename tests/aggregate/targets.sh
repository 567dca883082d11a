#!/bin/sh
# Clients of one run whose targets differ, or whose first is lost.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"
need_driver redis
password=open-sesame
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
# shellcheck disable=SC2119 # no options
start_redis
redis_port=$port

ask() {
    REDISCLI_AUTH=$password redis-cli -p "$redis_port" "$@"
}

# pair 'FIRST OPTIONS' 'SECOND OPTIONS': sets $listener, $first and $second.
pair() {
    listen both -clients 2
    listener=$pid rank=0
    for options; do
        first=$pid
        # shellcheck disable=SC2086 # a list of words
        background $rank.log env OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 \
            sbk -connect "$address" \
            -class redis -mode kv -uri "redis://:$password@127.0.0.1:$redis_port" $options
        rank=1
    done
    second=$pid
}

case_of "the second client's target is guarded too"
ask set sbk.b:000000000001 foreign >/dev/null
pair '-records 4 -dataset a' '-records 4 -dataset b'
finish 1 "$listener" "$first" "$second"
expect_equal "$(ask get sbk.b:000000000001)" foreign
ask flushall >/dev/null

case_of 'and cleaned up'
pair '-records 40 -dataset a -cleanup' '-records 40 -dataset b -cleanup'
finish 0 "$listener" "$first" "$second"
expect_equal "$(ask dbsize)" 0 'the number of keys'
pair '-records 40' '-records 40 -cleanup'
finish 0 "$listener" "$first" "$second"
expect_equal "$(ask dbsize)" 0 'the number of keys'

has_keys() {
    [ "$(ask dbsize)" -gt 2 ]
}

case_of 'the report says so if the client that was to clean up is lost'
pair '-rate 20 -seconds 60 -cleanup' '-rate 20 -seconds 3 -cleanup'
wait_until has_keys
kill -KILL "$(pgrep -x -P "$first" sbk-run)"
finish 1 "$listener"
report 1 both.sbk
expect_json out 'finding("data-kept")'
