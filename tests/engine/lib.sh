# shellcheck shell=sh
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json
SBK_DRIVER_PATH=$SBK_DRIVER_PATH:$SBK_BUILDDIR/tests/engine/.libs

# bench STATUS OPTION...: runs sbk-run, keeps the stream in run.sbk and its report in out.
bench() {
    run_status=$1
    shift
    expect_exit "$run_status" sbk-run "$@"
    mv out run.sbk
    mv err run.err
    expect_exit "$run_status" sbk-perl -json -interval "${interval:-5}" run.sbk
}

refused() {
    message=$1
    shift
    expect_exit 2 sbk-run "$@"
    expect_text err "$message"
    [ ! -s out ] || fail "bad usage wrote a stream: $*"
}

# column NAME: that column of the last run's records, in order.
column() {
    sbk-dump run.sbk | awk -F '\t' -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next } { print $at }'
}
