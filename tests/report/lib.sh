# shellcheck shell=sh
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json
need python3

# script FILE: runs the Python on stdin, with the names of stream.py, as the frames of one run.
script() {
    {
        echo 'from stream import *; begin()'
        cat
    } | PYTHONPATH=$SBK_SRCDIR/tests/report python3 -B - >"$1"
}

# evenly COUNT STEP_NS LATENCY_NS [OP]: lines for sbk-dump -r, with their header.
evenly() {
    awk -v count="$1" -v step="$2" -v latency="$3" -v op="${4:-write}" 'BEGIN {
        print "start_ns\tlatency_ns\tbytes\top"
        for (i = 0; i < count; i++) printf "%.0f\t%.0f\t4096\t%s\n", i * step, latency, op
    }'
}

# report CONDITION ARGUMENT...: the JSON report succeeds and meets the condition.
report() {
    condition=$1
    shift
    expect_exit 0 sbk-perl -json "$@"
    expect_json out "$condition"
}
