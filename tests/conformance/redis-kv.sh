# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/redis.sh
. "$SBK_SRCDIR/tests/servers/redis.sh"
need_driver redis
start_redis --databases 4
foreign=avoided

on_target() {
    name=$1
    shift
    "$@" -class redis -mode kv -uri "redis://:$password@127.0.0.1:$port/3" -dataset "$name"
}

stored() {
    redis_cli -n 3 --scan --pattern "sbk.$1:*" | grep -c . || :
}

sizes() {
    redis_cli -n 3 --scan --pattern "sbk.$1:*" | sed 's/^/STRLEN /' | redis_cli -n 3
}

descriptions() {
    redis_cli -n 3 exists "sbk-dataset:$1"
}

undescribe() {
    redis_cli -n 3 del "sbk-dataset:$1"
}

plant() {
    redis_cli -n 3 set "sbk.$1:0day" precious
}

planted() {
    [ "$(redis_cli -n 3 get "sbk.$1:0day")" = precious ]
}

conform count verify access missing sizes async mixed paced rerun cleanup foreign known_size ragged \
    password outage
