# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
need_driver redis
start_redis --unixsocket "$PWD/socket" --user alice on '>secret' '~*' '&*' +@all
fanout=true

on_target() {
    name=$1
    shift
    "$@" -class redis -mode pubsub -uri "127.0.0.1:$port" -password "$password" -list "$name"
}

has_subscriber() {
    [ "$(redis_cli pubsub numsub "$1" | tail -n 1)" = 1 ]
}

published() {
    redis_cli info commandstats | sed -n 's/^cmdstat_publish:calls=\([0-9]*\).*/\1/p'
}

# Without -mode, a mixed run publishes.
conform_default() {
    redis_cli config resetstat
    expect_exit 0 pipeline -class redis -uri "unix://$PWD/socket" -user alice -password secret \
        -list "$quoted_name" -writers 2 -readers 3 -records "$records" -async-depth 8 -verify true
    expect_total read $((records * 3))
    expect_equal "$(published)" "$records"
}

conform_subscribed() {
    background listener env REDISCLI_AUTH="$password" redis-cli -h 127.0.0.1 -p "$port" \
        subscribe news
    wait_until has_subscriber news
    run 1 news -writers 1 -readers 1 -records 12
    expect_text err 'other subscribers'
}

# A quiet channel is no stall, but a frozen server is.
conform_quiet() {
    run 0 quiet -writers 1 -readers 1 -records 2 -rate 0.4 -stall-seconds 1.5
    expect_total read 2
    at_exit 'signal_server CONT'
    (wait_until has_subscriber frozen && sleep 0.5 && signal_server STOP) &
    run 1 frozen -readers 1 -seconds 100 -stall-seconds 1
    expect_text err 'no answer for 1 s'
    signal_server CONT
}

conform mixed paced default subscribed quiet password
