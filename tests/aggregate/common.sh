# shellcheck shell=sh
# Shared by the tests of sbk-aggregate.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json

# listen NAME OPTION...: a listener that writes NAME.sbk and NAME.log; sets $pid and $address.
listen() {
    name=$1
    shift
    rm -f "$name.log"
    sbk-aggregate -listen 0 "$@" >"$name.sbk" 2>"$name.log" &
    pid=$!
    at_exit "end_child $pid"
    wait_until grep -q 'listening on' "$name.log"
    address=$(sed -n 's/.*listening on //p' "$name.log")
}

# client NAME OPTION...: a light load that reports to $address and logs to NAME.log; sets $pid.
client() {
    name=$1
    shift
    background "$name.log" sbk -class null -delay-us 1 -rate 200 -connect "$address" \
        -node-name "$name" "$@"
}

# finish STATUS PID...
finish() {
    expected=$1
    shift
    for each; do
        ended=0
        wait "$each" || ended=$?
        [ "$ended" = "$expected" ] || fail "status $ended, not $expected: $(tail ./*.log)"
    done
}

# report STATUS STREAM OPTION...: leaves the JSON report in the file out.
report() {
    report_status=$1 stream=$2
    shift 2
    expect_exit "$report_status" sbk-perl -json -interval 1 "$@" "$stream"
}

# runs_in STREAM N: that many nodes have started.
runs_in() {
    [ "$(grep -a -o 'clock-cost' "$1" | wc -l)" -ge "$2" ]
}

# places_in STREAM: prints "index/count" for each node, in order.
places_in() {
    tr '\0' '\n' <"$1" | awk 'last == "partition-count" { count = $0 }
        last == "partition-index" { print $0 "/" count } { last = $0 }' | sort -n | xargs
}
