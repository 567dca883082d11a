# shellcheck shell=sh
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

memory_mb=256

# capped COMMAND...: with $memory_mb of data and 20 s of CPU time, which other load does not use up.
# AddressSanitizer reserves terabytes, so there it watches the resident size instead.
# shellcheck disable=SC3045 # dash, bash and busybox all have these
capped() (
    ulimit -t 20
    if grep -q '^CFLAGS = .*-fsanitize=address' "$SBK_BUILDDIR/Makefile"; then
        export ASAN_OPTIONS="hard_rss_limit_mb=$((memory_mb * 3)):quarantine_size_mb=16"
    else
        ulimit -d $((memory_mb * 1024))
    fi
    exec timeout 120 "$@"
)

accepted() {
    expect_exit 0 capped "$@"
}

# refused STATUS PATTERN COMMAND...
refused() {
    refusal=$1 pattern=$2
    shift 2
    expect_exit "$refusal" capped "$@"
    expect_text err "$pattern"
}

# numbered COUNT FORMAT: the format for each number from 1, with nothing between.
numbered() {
    awk -v count="$1" -v format="$2" 'BEGIN { for (i = 1; i <= count; i++) printf format, i }'
}

# list COUNT FORMAT: the same, with commas between.
list() {
    numbered "$1" "$2," | sed 's/,$//'
}
