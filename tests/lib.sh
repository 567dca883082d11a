# shellcheck shell=sh
# Shared by the shell tests. Sourcing it moves into a fresh directory that is removed at exit.
scratch_parent=${TMPDIR:-/tmp}
# shellcheck source=contrib/scratch.sh
. "$SBK_SRCDIR/contrib/scratch.sh"

# Names the case that follows, in the log.
case_of() {
    printf '== %s\n' "$*" >&2
}

need_driver() {
    sbk-run -class "$1" -help >/dev/null 2>&1 || skip "the $1 driver is not built"
}

# need_feature JANSSON: configure found that library.
need_feature() {
    grep -q "^#define HAVE_$1 " "$SBK_BUILDDIR/config.h" || skip "built without $1"
}

need_json() {
    need jq
    need_feature JANSSON
}

# expect_exit STATUS COMMAND...: leaves the command's output in the files out and err.
expect_exit() {
    wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] && return
    tail -n 30 out err >&2
    fail "exit status $status instead of $wanted: $*"
}

# expect_text FILE PATTERN, with an extended regular expression.
expect_text() {
    grep -Eq -e "$2" "$1" || fail "no '$2' in $1: $(tail -n 30 "$1")"
}

expect_no_text() {
    [ -e "$1" ] || fail "$1 does not exist"
    ! grep -E -e "$2" "$1" >&2 || fail "'$2' appears in $1"
}

expect_equal() {
    [ "$1" = "$2" ] || fail "${3:-value} is '$1' instead of '$2'"
}

# expect_json FILE CONDITION: a jq condition on the array of a JSON report's lines, with the
# shorthands total("write"), windows("write"), ending, finding("code") and within(low; high).
expect_json() {
    # shellcheck disable=SC2016 # these are jq's variables
    jq -es 'def total($op): first(.[] | select(.type == "total" and .op == $op)) // null;
        def windows($op): map(select(.type == "window" and .op == $op));
        def ending: last(.[] | select(.type == "end"));
        def finding($code): ending | any(.findings[]; .code == $code);
        def within($low; $high): type == "number" and . >= $low and . <= $high;
        '"$2" "$1" >/dev/null || fail "not true of $1: $2
$(grep -v '"type": *"window"' "$1" | cut -c 1-1500)"
}
