# shellcheck shell=sh
# Shared by the benchmarks, which use the SBK programs on PATH and work in a scratch directory
# under BENCH_DIR (default: the current one).
SBK_SRCDIR=$(cd "$(dirname "$0")/../.." && pwd)
export SBK_SRCDIR
PATH=${SBK_TOOLS:+$SBK_TOOLS/bin:}$PATH
scratch_parent=${BENCH_DIR:-$PWD}
# shellcheck source=contrib/scratch.sh
. "$SBK_SRCDIR/contrib/scratch.sh"

# median COMMAND...: the middle one of the numbers that BENCH_RUNS runs print.
median() {
    for _ in $(seq "${BENCH_RUNS:-3}"); do "$@"; done | sort -g |
        awk '{ seen[NR] = $1 } END {
            if (NR == 0) print "a run failed, so the next figure is void" >"/dev/stderr"
            print seen[int((NR + 1) / 2)]
        }'
}

# compare LABEL OURS PEER '>='|'<='|'<' TARGET: prints both figures, their ratio and the verdict.
compare() {
    awk -v label="$1" -v ours="$2" -v peer="$3" -v sense="$4" -v target="$5" 'BEGIN {
        ratio = ours / peer
        met = sense == ">=" ? ratio >= target : sense == "<" ? ratio < target : ratio <= target
        printf "%-52s %10.4g %10.4g %7.2fx  target %s %s: %s\n", label, ours, peer, ratio,
            sense, target, met ? "met" : "MISSED"
    }'
}
