# shellcheck shell=sh
# Messages that pass between hosts whose clocks are 40 s apart still get their true latency.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
need faketime
need_driver redis
password=not-a-secret
# shellcheck disable=SC2119 # it needs no options
start_redis

listen both -clients 2
listener=$pid
set -- -class redis -uri "127.0.0.1:$port" -password "$password" -mode pubsub -connect "$address" \
    -writers 1 -readers 1 -rate 200 -records 100
background level.log sbk "$@"
FAKETIME_DONT_FAKE_MONOTONIC=1 ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" \
    faketime -f +40s sbk "$@"
finish 0 "$pid" "$listener"

# Each reader hears both writers, so without correction many messages would seem 40 s old.
report 0 both.sbk
expect_json out 'total("end-to-end") | .records > 200 and .latency_ns.max < 20e9'
expect_json out 'ending.findings | map(select(.code == "clock-skew").text) |
    any(test("40.0 s ahead")) and any(test("end-to-end.* off by up to"))'
