# shellcheck shell=sh disable=SC2154 # the driver's file sets $port
# The cases for a cache that others use too, on the unnamed data set. The server evicts, and has
# 16 to 20 MiB. Besides on_target, which ignores its NAME and connects to ${via:-$port}, the
# driver's file defines these, with the server's own client:
#
#   wipe            Empties the server.
#   put KEY         Stores the value "precious".
#   holds KEY       Succeeds if that is still there.
#   plant_many      Stores 2000 values of 4 KiB, with keys that start with "theirs".
#   keys_like TEXT  Prints how many keys start with TEXT.
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"

expect_keys() {
    expect_equal "$(keys_like "$1")" "$2" "the number of keys like $1"
}

# expect_cleaned THINGS REMOVED LEFT
expect_cleaned() {
    expect_json out "ending.counters | (.[\"cleanup removed $1\"] // 0) == $2 and
        (.[\"cleanup left $1\"] // 0) == $3"
}

conform_eviction() {
    wipe
    plant_many
    run 1 - -records 50000
    expect_text err "evict others' data.*-overwrite"
    expect_keys sbk 0
    run 1 - -writers 3 -seconds 100 -cleanup true "$@"
    expect_text err "evict others' data.*-overwrite"
    expect_json out 'total("write") | .records > 300 and (.causes | keys) == ["eviction"]'
    expect_cleaned keys "$(jq -s 'map(select(.type == "total"))[0].records' out)" 0
    run 1 - -writers 2 -seconds 100 -max-errors 1000 -partition-count 2 -partition-index 0 &
    on_target - sbk-run -size "$size" -writers 2 -seconds 100 -partition-count 2 \
        -partition-index 1 >/dev/null 2>&1 || :
    wait $!
    run 0 - -cleanup only
    # More is written than would fit, but over the same keys.
    run 0 - -writers 2 -keys 100 -records 6000
    expect_total write 6000
    expect_json out 'finding("evictions") | not'
    expect_keys theirs 2000
    run 0 - -records 8000 -overwrite true
    expect_json out 'finding("evictions")'
    [ "$(keys_like theirs)" -lt 2000 ] || fail "the server does not evict"
}

conform_own_eviction() {
    wipe
    fill - -dataset earlier
    run 0 - -writers 2 -records 20000
    expect_total write 20000
    expect_json out 'finding("evictions")'
    # The server has no other client, though it may be slow to notice that one has gone.
    expect_json out '(ending.counters["searches for foreign keys"] // 0) < 3'
    run 0 - -cleanup only
    expect_keys sbk: 0
}

# The run fills the cache in some five seconds, and foreign keys arrive in the first of them.
conform_late_keys() {
    wipe
    : >stream
    (wait_until has_written && put latecomer) &
    run 1 - -writers 2 -size 40k -rate 100 -seconds 60 -cleanup true
    wait $!
    expect_text err "evict others' data"
    holds latecomer || fail "the foreign value is gone"
}

# The description is no item, supplies the size, and goes with the data set.
conform_described() {
    wipe
    run 0 - -dataset big -size 9k -records 24
    expect_keys sbk.big: 24
    expect_keys sbk-dataset:big 1
    expect_exit 0 on_target - sbk-run -dataset big -mix read=1,write=1 -keys 24 -records 200 \
        -verify true
    run 0 - -dataset big -readers 2 -records 24
    expect_json out 'total("read").bytes == 24 * 9216 and finding("size-differs")'
    run 0 - -dataset big -cleanup only
    expect_cleaned keys 24 0
    expect_keys sbk 0

    run 0 - -dataset gaps -records 24 -keys 1000000 -access shuffle
    run 0 - -dataset gaps -readers 2 -once true -seconds 60 -verify true -cleanup true
    expect_total read 24

    put sbk-dataset:taken
    run 1 - -dataset taken -records 12
    run 0 - -dataset taken -cleanup only
    expect_cleaned keys 0 1
    holds sbk-dataset:taken || fail "the foreign value is gone"
    fill - -dataset taken -recreate true -cleanup true
    expect_keys sbk 0
}

conform_lookalike() {
    wipe
    fill -
    put sbk:000000000500
    run 1 - -records 1000 -cleanup true
    expect_text err 'sbk:000000000500 holds a value that SBK did not write'
    expect_keys sbk: $((records + 1))
    run 0 - -cleanup only
    expect_cleaned keys "$records" 1
    holds sbk:000000000500 || fail "the foreign value is gone"
    run 0 - -records 1000 -overwrite true -cleanup true
    expect_cleaned keys 1000 0
    run 0 - -cleanup only
    expect_keys sbk 0
}

# Sets $holder to a run that has opened its target, and writes until it is stopped.
start_holder() {
    : >stream
    on_target - exec sbk-run -size "$size" -seconds 100 "$@" >stream 2>holder.err &
    holder=$!
    at_exit "end_child $holder"
    wait_until grep -aq acknowledged stream
    mv stream holder.stream
}

conform_claimed() {
    wipe
    fill -
    start_holder -rate 50 -keys "$records"
    for rival in '-records 12 -cleanup true' '-records 12 -recreate true' '-cleanup only' \
        '-records 12 -cleanup true -partition-count 2 -partition-index 1'; do
        # shellcheck disable=SC2086 # several words
        run 1 - $rival
        expect_text err 'another run .*-dataset'
    done
    expect_keys sbk:0 "$records"
    read_back -
    fill - -dataset beside
    kill -KILL "$holder"
    fill -
    start_holder -rate 50 -partition-count 2 -partition-index 0
    run 0 - -records 12 -partition-count 2 -partition-index 1
    run 1 - -records 12 -partition-count 2 -partition-index 0 -recreate true
    expect_text err 'another run'
    kill "$holder"
    wait "$holder" || :
    fill - -cleanup true
    expect_keys sbk: 0
}

# Of partitions that were started by hand, the last to end removes the data.
conform_partitions() {
    wipe
    for work in '' '-dataset parts' '-dataset parts -readers 1 -access random'; do
        # shellcheck disable=SC2086 # several words
        set -- ${work%-readers*} -keys 24
        run 0 - "$@" -records 24
        # shellcheck disable=SC2086
        start_holder $work -keys 24 -rate 50 -partition-count 2 -cleanup true
        run 0 - "$@" -records 12 -partition-count 2 -partition-index 1 -cleanup true
        expect_json out 'finding("data-kept")'
        expect_cleaned keys 0 24
        kill "$holder"
        wait "$holder" || :
        expect_keys sbk 0
    done
}

# One run meets the drip in its set-up. The other waits for its first write, and meets it in its
# clean-up.
conform_drip() {
    wipe
    via=$(free_port)
    background drip.log python3 "$SBK_SRCDIR/tests/servers/drip.py" "$via" "$port"
    wait_until grep -q listening drip.log
    fill - -dataset drip
    start_holder -dataset drip -rate 0.02 -cleanup true -stall-seconds 100
    : >drip
    on_target - exec sbk-run -records 12 -stall-seconds 100 >/dev/null 2>&1 &
    starter=$!
    at_exit "end_child $starter"
    wait_until test -e dripping
    started=$(date +%s)
    kill "$starter" "$holder"
    wait "$starter" "$holder" || :
    [ $(($(date +%s) - started)) -lt 40 ] || fail "SIGTERM did not end the runs"
    expect_text holder.err 'were removed|gave up'
    via=
}
