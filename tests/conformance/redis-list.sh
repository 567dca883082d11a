# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/conformance/messages.sh
. "$SBK_SRCDIR/tests/conformance/messages.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
need_driver redis
start_redis --maxmemory-policy noeviction
appends=true

on_target() {
    name=$1
    shift
    "$@" -class redis -mode list -uri "127.0.0.1:$port" -password "$password" -list "$name"
}

stored() {
    redis_cli llen "$1"
}

plant() {
    redis_cli rpush "$1" precious
}

planted() {
    [ "$(redis_cli lrange "$1" 0 -1)" = precious ]
}

conform_draining() {
    fill draining
    run 0 draining -readers 2 -seconds 60
    expect_total read "$records"
    expect_json out 'ending.reason == "end-of-data"'
    expect_stored draining 0
    run 0 draining -writers 1 -readers 2 -records "$records" -async-depth 8 -verify true
    expect_total read "$records"
    run 2 draining -mix read=7,write=3
    expect_text err '-mix needs -mode kv'
}

conform_buried() {
    fill buried
    plant buried
    fill buried -overwrite true
    run 1 buried -readers 1 -seconds 60
    expect_text err 'SBK did not write'
    expect_stored buried $((records * 2 + 1))
    run 0 buried -cleanup only
    expect_json out ".[-1].counters | .[\"cleanup removed messages\"] == $((records * 2)) and
        .[\"cleanup left messages\"] == 1"
    planted buried || fail "the foreign message is gone, or is not alone"
}

# A queue that is empty at the start may still be someone's.
conform_latecomer() {
    : >stream
    (wait_until has_written && plant latecomer) &
    run 1 latecomer -writers 1 -readers 1 -rate 50 -seconds 60
    expect_text err 'is put back'
    redis_cli lrange latecomer 0 -1 | grep -aqx precious || fail "the message is gone"
}

# A reader with many pops in flight takes several foreign messages before it sees the first.
conform_order() {
    for readers in 1 3; do
        : >stream
        # shellcheck disable=SC2046 # a list of numbers
        (wait_until has_written && redis_cli rpush "order$readers" $(seq 40)) &
        run 1 "order$readers" -writers 1 -readers "$readers" -async-depth 8 -rate 50 -seconds 60 \
            -cleanup true
        wait $!
    done
    expect_equal "$(redis_cli lrange order1 0 -1)" "$(seq 40)" "the list of one reader"
    expect_equal "$(redis_cli lrange order3 0 -1 | sort -n)" "$(seq 40)" "the list of three"
}

conform_refusal() {
    redis_cli config set maxmemory 1
    run 1 refusal -records 12 -async-depth 4
    expect_json out 'total("write") | .records == 0 and .causes.OOM > 0'
    redis_cli config set maxmemory 0
}

conform_reconnection() {
    : >stream
    (wait_until has_written && redis_cli client kill type normal) &
    on_target again pipeline -records 300 -rate 100 -max-errors 5 >out 2>err || :
    expect_json out 'total("write") | .records == 299 and .causes == {"connection": 1}'
}

conform count verify sizes async mixed paced rerun cleanup foreign quotes draining buried \
    latecomer order bytes refusal reconnection password outage
