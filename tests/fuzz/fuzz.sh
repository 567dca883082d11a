#!/bin/sh
# Runs the fuzzers, in a build that tests/fuzz/sanitize has made: fuzz.sh [TARGET...]
# Each makes a fixed number of runs from a fixed seed, or with FUZZ_SECONDS goes on for that long.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
# shellcheck source=tests/fuzz/seeds.sh
. "$SBK_SRCDIR/tests/fuzz/seeds.sh"
need python3 socat

# fuzz TARGET SEEDS RUNS LONGEST
fuzz() {
    case " ${targets:-$1} " in *" $1 "*) ;; *) return ;; esac
    case_of "$1"
    [ -d "$2" ] || { mkdir "$2" && "seed_$2"; }
    limit=-runs=$3
    [ -z "${FUZZ_SECONDS:-}" ] || limit=-max_total_time=$FUZZ_SECONDS
    mkdir -p "$SBK_BUILDDIR/corpus/$1" "$SBK_BUILDDIR/findings"
    if ASAN_OPTIONS=detect_leaks=1:quarantine_size_mb=32 UBSAN_OPTIONS=halt_on_error=1 \
        "$SBK_BUILDDIR/tests/fuzz/$1.helper" -seed=1 "$limit" -max_len="$4" -len_control=0 \
        -timeout=60 -rss_limit_mb=1024 -malloc_limit_mb=256 -close_fd_mask=2 -print_funcs=0 \
        -artifact_prefix="$SBK_BUILDDIR/findings/$1-" "$SBK_BUILDDIR/corpus/$1" "$2" 2>log; then
        grep -E 'INITED|DONE' log
    else
        grep -av '^#[0-9]' log | cut -c 1-200 | head -n 60
        broken="$broken $1"
    fi
}

targets=$* broken=
fuzz report streams 1500 16384
fuzz merge streams 3000 16384
fuzz hello hellos 30000 5000
fuzz options commands_typed 10000 1024
fuzz import tables 4000 2048
fuzz object-file object_files 20000 2500
fuzz s3 replies 10000 8192
fuzz description descriptions 20000 512
fuzz bundle manifests 5000 1024
[ -z "$broken" ] || fail "see $SBK_BUILDDIR/findings for what broke:$broken"
