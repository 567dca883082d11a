# shellcheck shell=sh
# shellcheck source=tests/conformance/cache.sh
. "$SBK_SRCDIR/tests/conformance/cache.sh"
# shellcheck source=tests/servers/memcached.sh
. "$SBK_SRCDIR/tests/servers/memcached.sh"
# shellcheck source=tests/servers/twemproxy.sh
. "$SBK_SRCDIR/tests/servers/twemproxy.sh"
need_driver memcached
need memcdump memccp memccat memcstat

on_target() {
    shift
    "$@" -class memcached -url "127.0.0.1:${via:-$port}"
}

# Only a new server has all of its pages free.
wipe() {
    start_memcached -m 20 -I 1m "$@"
}

put() {
    printf precious >"$1"
    memccp --servers "127.0.0.1:$port" "$1"
}

holds() {
    [ "$(memccat --servers "127.0.0.1:$port" "$1")" = precious ]
}

# plant_many [OPTION...]: the options are those of memccp.
plant_many() {
    [ -e theirs0000 ] || head -c $((2000 * 4096)) /dev/zero | split -b 4096 -a 4 -d - theirs
    memccp --servers "127.0.0.1:$port" "$@" theirs*
}

keys_like() {
    memcdump --servers "127.0.0.1:$port" | grep -c "^$1" || :
}

# Memory that one class of sizes has freed is of no use to another.
conform_classes() {
    wipe
    plant_many
    run 0 - -size 100k -records 80 -overwrite true -cleanup true
    run 1 - -seconds 100
    expect_text err "evict others' data"
    expect_keys theirs 2000
    wipe
    plant_many
    run 1 - -seconds 100 -size-distribution uniform:3k:5k
    expect_text err "evict others' data"
    expect_keys theirs 2000
}

# The server evicts the oldest items first, so a key that arrives when it is full is found in time.
conform_late_when_full() {
    wipe
    (wait_until has_evicted && put latecomer) &
    run 1 - -size 40k -rate 500 -seconds 60
    wait $!
    expect_text err "evict others' data"
    holds latecomer || fail "the foreign value is gone"
}

has_evicted() {
    memcstat --servers "127.0.0.1:$port" | grep -q '[[:space:]]evictions: [1-9]'
}

# With -M the server refuses writes instead, and a full one can still be cleaned up.
conform_no_evictions() {
    wipe -M -m 10
    plant_many
    run 1 - -seconds 100 -size 30
    expect_no_text err evict
    run 0 - -cleanup only
    expect_keys sbk 0
    expect_keys theirs 2000
}

# A proxy passes on neither statistics nor the list of keys.
conform_proxied() {
    wipe
    start_twemproxy 'redis: false' "$port"
    via=$proxy_port
    run 1 - -records 12
    expect_text err 'does not tell.*-overwrite'
    fill - -overwrite true -cleanup true
    expect_cleaned keys "$records" 0
    expect_keys sbk 0
    via=
}

# bytes_in KEY...: on the server with a login; each value is followed by a newline.
bytes_in() {
    memccat --servers "127.0.0.1:$port" --binary --username sbk --password "$password" "$@" | wc -c
}

# A server that wants a login does not list its keys, and evictions leave a wide gap in them.
conform_unlisted() {
    start_memcached_with_login -m 20 -I 1m
    set -- -user sbk -password "$password"
    run 0 - -records 30000 -size 2k "$@"
    expect_json out 'finding("evictions")'
    [ "$(bytes_in sbk:000000029999)" -gt 0 ] || fail "the last key is missing"
    run 0 - -cleanup only "$@"
    expect_equal "$(bytes_in sbk:000000029999)" 0 "what is left of the last key"
    start_memcached -S -m 20 -I 1m
    plant_many --binary --username sbk --password "$password"
    run 1 - -seconds 100 "$@"
    expect_text err "evict others' data"
    expect_equal "$(bytes_in theirs*)" $((2000 * 4097)) "what is left of the foreign values"
}

conform_options() {
    wipe
    run 2 - -port 1
    expect_text err 'different ports'
    run 2 - -settings "server=127.0.0.1:$port"
    expect_text err 'pool of servers'
    fill - -settings namespace=team -cleanup true
    expect_cleaned keys "$records" 0
    expect_keys team 0
}

# SIGTERM ends a clean-up that waits for a frozen server. Without one, the clean-up waits it out.
conform_silent() {
    wipe
    at_exit 'signal_server CONT'
    start_holder -dataset silent -rate 0.02 -cleanup true -stall-seconds 100
    sleep 1
    signal_server STOP
    started=$(date +%s)
    kill "$holder"
    wait "$holder" || :
    [ $(($(date +%s) - started)) -lt 40 ] || fail "SIGTERM did not end the run"
    expect_text holder.err 'were removed|gave up'
    (sleep 4 && signal_server CONT) &
    run 0 - -dataset silent -cleanup only
    expect_keys sbk 0
}

conform eviction own_eviction late_keys late_when_full classes no_evictions described lookalike \
    claimed partitions proxied options drip silent unlisted
