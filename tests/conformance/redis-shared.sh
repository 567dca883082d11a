# shellcheck shell=sh
# shellcheck source=tests/conformance/cache.sh
. "$SBK_SRCDIR/tests/conformance/cache.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
need_driver redis
start_redis --maxmemory 20mb --maxmemory-policy allkeys-lru \
    --user blind on ">$password" '~*' +@all -@dangerous -@scripting -scan resetchannels \
    --user narrow on ">$password" '~sbk.set:*' +@all
mode=kv

on_target() {
    shift
    "$@" -class redis -mode "$mode" -uri "$password@127.0.0.1:${via:-$port}"
}

wipe() {
    redis_cli flushall
}

put() {
    redis_cli set "$1" precious
}

holds() {
    [ "$(redis_cli get "$1")" = precious ]
}

# plant_many [DATABASE [OPTION...]]: the options are those of SET.
plant_many() {
    database=${1:-0}
    shift $(($# > 0))
    redis_cli -n "$database" eval "for i = 1, 2000 do
        redis.call('SET', 'theirs' .. i, string.rep('x', 4096), unpack(ARGV)) end" 0 "$@"
}

keys_like() {
    redis_cli --scan --pattern "$1*" | grep -c . || :
}

evicted() {
    redis_cli info stats | sed -n 's/^evicted_keys:\([0-9]*\).*/\1/p'
}

# stopped OPTION...: the guard ends an endless run, and nothing is evicted.
stopped() {
    redis_cli config resetstat
    run 1 - -seconds 100 "$@"
    expect_text err "evict others' data"
    expect_equal "$(evicted)" 0 "the number of evictions"
}

conform_elsewhere() {
    wipe
    plant_many 5
    stopped -cleanup true
    fill -
    stopped -cleanup true
    wipe
    plant_many 0 EX 1000
    redis_cli config set maxmemory-policy volatile-lru
    stopped -cleanup true
    # Keys that never expire are safe, so the server's own refusal ends the run.
    wipe
    plant_many
    run 1 - -seconds 100
    expect_text err OOM
    run 0 - -cleanup only
    expect_keys sbk 0
    redis_cli config set maxmemory-policy allkeys-lru
}

subscribes() {
    [ "$(redis_cli pubsub numsub list-1 | tail -n 1)" = 1 ]
}

conform_messages() {
    wipe
    plant_many
    mode=list
    stopped -writers 2 -async-depth 8 -cleanup true
    run 0 - -writers 1 -readers 1 -records 3000 -rate 600
    expect_total read 3000
    start_holder -rate 50
    run 1 - -records 12 -cleanup true
    expect_text err 'another run .*-dataset'
    fill - -dataset beside
    expect_equal "$(redis_cli llen list-1-beside)" "$records"
    kill "$holder"
    wait "$holder" || :
    set -- -dataset beside -partition-count 2 -cleanup true
    start_holder -rate 50 "$@"
    run 0 - -records 12 -partition-index 1 "$@"
    expect_json out "finding(\"data-kept\") and ending.counters[\"cleanup left messages\"] > $records"
    kill "$holder"
    wait "$holder" || :
    expect_equal "$(redis_cli llen list-1-beside)" 0
    # What a subscriber does not collect piles up in the server.
    mode=pubsub
    background listener env REDISCLI_AUTH="$password" redis-cli -h 127.0.0.1 -p "$port" \
        subscribe list-1
    wait_until subscribes
    kill -STOP "$pid"
    stopped -writers 1
    end_child "$pid"
    mode=kv
    expect_keys theirs 2000
}

# A user without INFO, SCAN and channels.
conform_blind() {
    wipe
    set -- -user blind -password "$password"
    run 1 - -records 12 "$@"
    expect_text err 'does not tell.*-overwrite'
    start_holder -rate 50 -overwrite true "$@"
    run 1 - -cleanup only
    expect_text err 'another run'
    kill "$holder"
    wait "$holder" || :
    fill - -overwrite true -cleanup true "$@"
    expect_keys sbk 0
}

# A user who may use the items of a data set, but not its description.
conform_narrow() {
    wipe
    set -- -dataset set -user narrow -password "$password"
    fill - "$@"
    read_back - "$@" -cleanup true
    expect_keys sbk 0
}

acknowledged() {
    run 0 - -records 1
    expect_json out "any(.. | strings; test(\"$1\"))"
}

conform_acknowledged() {
    wipe
    acknowledged 'memory .appendonly no'
    redis_cli config set appendonly yes
    acknowledged 'a second later'
    redis_cli config set appendfsync always
    acknowledged 'disk .appendfsync always'
    redis_cli config set appendonly no
    mode=pubsub
    acknowledged 'keeps nothing'
    mode=kv
}

conform_options() {
    run 2 - -list q
    expect_text err '-list has no effect'
    mode=auto
    run 2 - -keys 1000 -access zipf
    expect_text err '-keys needs -mode kv'
    run 2 - -access random
    expect_text err '-access needs -mode kv'
    run 2 - -writers 1 -readers 1 -cleanup true
    expect_text err 'keeps nothing'
    mode=kv
    fill -
    expect_hidden
    expect_exit 2 sbk-run -class redis -uri "redis://$password?$password=x@127.0.0.1:$port"
    expect_no_text err "$password"
}

conform_eviction_in_depth() {
    conform_eviction -async-depth 16
}

conform eviction_in_depth own_eviction late_keys elsewhere messages described narrow lookalike \
    claimed partitions blind acknowledged options drip
