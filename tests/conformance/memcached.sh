# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/memcached.sh
. "$SBK_SRCDIR/tests/servers/memcached.sh"
need_driver memcached
need memcdump memccp memccat memcrm
# shellcheck disable=SC2119 # no options
start_memcached_with_login
login_port=$port
start_memcached
foreign=avoided

on_target() {
    name=$1
    shift
    if [ "$name" = password ]; then
        set -- "$@" -port "$login_port" -user sbk -password "$password"
    else
        set -- "$@" -port "$port"
    fi
    "$@" -class memcached -url 127.0.0.1 -dataset "$name"
}

stored() {
    memcdump --servers "127.0.0.1:$port" | grep -c "^sbk\\.$1:" || :
}

sizes() {
    for key in $(memcdump --servers "127.0.0.1:$port" | grep "^sbk\\.$1:"); do
        memccat --servers "127.0.0.1:$port" --file=value "$key" && wc -c <value
    done
}

descriptions() {
    memccat --servers "127.0.0.1:$port" "sbk-dataset:$1" 2>/dev/null | grep -c '^SBK data set' || :
}

undescribe() {
    memcrm --servers "127.0.0.1:$port" "sbk-dataset:$1" 2>/dev/null || :
}

plant() {
    printf precious >"sbk.$1:0day"
    memccp --servers "127.0.0.1:$port" "sbk.$1:0day"
}

planted() {
    [ "$(memccat --servers "127.0.0.1:$port" "sbk.$1:0day")" = precious ]
}

conform_refusal() {
    run 1 refusal -records 1 -size 5M
    expect_json out 'total("write") | .records == 0 and .errors == 1'
    expect_text err 'TOO BIG'
}

conform_settings() {
    fill settings -settings binary-protocol=true
    read_back settings
    run 2 settings -settings noreply=true
    expect_text err unacknowledged
    run 2 settings -settings binary-protocl=true
    expect_text err 'setting binary-protocl'
}

conform count verify access missing sizes mixed paced rerun cleanup foreign refusal settings \
    known_size ragged password outage
