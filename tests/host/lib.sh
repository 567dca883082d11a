# shellcheck shell=sh
# Shared by the tests of the hosts' counters.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

# expect_host FILE CONDITION: as expect_json, with the shorthands host_windows and host_totals.
expect_host() {
    expect_json "$1" 'def host_windows: map(select(.type == "host" and .window));
        def host_totals: map(select(.type == "host" and (.window | not))); '"$2"
}

need_linux() {
    grep -q '^#define SBK_LINUX ' "$SBK_BUILDDIR/config.h" || skip 'built without Linux calls'
}

# start_run OPTION...: sets $pid, and returns once the run has completed an operation.
start_run() {
    : >run.sbk
    sbk-run -seconds 0 "$@" >run.sbk &
    pid=$!
    at_exit "end_child $pid"
    wait_until has_records
}

has_records() {
    sbk-perl -json <run.sbk | jq -es 'any(.[]; .type == "total" and .records > 0)'
}

# Ends it a little later, and leaves its report in out.
finish_run() {
    sleep 0.3
    kill -TERM "$pid"
    wait "$pid"
    sbk-perl -json -interval 1 run.sbk >out
}
