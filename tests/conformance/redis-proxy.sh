# shellcheck shell=sh
# Two servers behind twemproxy, which passes on neither SCAN, INFO nor SUBSCRIBE.
# shellcheck source=tests/conformance/cache.sh
. "$SBK_SRCDIR/tests/conformance/cache.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
# shellcheck source=tests/servers/twemproxy.sh
. "$SBK_SRCDIR/tests/servers/twemproxy.sh"
need_driver redis
ports=
for _ in 1 2; do
    start_redis --maxmemory 13mb --maxmemory-policy allkeys-lru
    ports="$ports $port"
done
# shellcheck disable=SC2086 # two numbers
start_twemproxy "redis: true
redis_auth: $password" $ports

on_target() {
    shift
    "$@" -class redis -mode kv -uri "127.0.0.1:$proxy_port" -password "$password"
}

on_each() {
    for port in $ports; do redis_cli "$@"; done
}

on_proxy() {
    port=$proxy_port
    redis_cli "$@"
}

wipe() {
    on_each flushall
}

put() {
    on_proxy set "$1" precious
}

holds() {
    [ "$(on_proxy get "$1")" = precious ]
}

plant_many() {
    on_each eval "for i = 1, 1000 do redis.call('SET', 'theirs' .. i, string.rep('x', 4096)) end" 0
}

keys_like() {
    on_each --scan --pattern "$1*" | grep -c . || :
}

# Keys that lie too far apart to be found by trying one after the other.
conform_scattered() {
    wipe
    run 0 - -records "$records" -keys 1000000000 -access shuffle
    run 0 - -cleanup only
    expect_cleaned keys "$records" 0
    expect_keys sbk 0
}

conform scattered described eviction lookalike claimed partitions
