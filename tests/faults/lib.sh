# shellcheck shell=sh
# Shared by the tests of faults. Programs run in ./work, so that what they leave can be found.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
[ -e /proc/self/cwd ] || skip 'there is no /proc to find processes by'
mkdir work
work=$(cd work && pwd -P)

# in_work COMMAND...: replaces the shell that it runs in.
in_work() {
    cd "$work" || exit
    TMPDIR=$work exec "$@"
}

# attempt COMMAND...: leaves its exit status in $status, and its output in the files out and err.
attempt() {
    status=0
    (in_work timeout -k 5 60 "$@") >out 2>err || status=$?
}

no_process_left() {
    [ -z "$(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$work" 2>/dev/null)" ]
}

# expect_clean [FILE...]: no process is left, and no file but these, which are now removed.
expect_clean() {
    no_process_left || fail 'a process is still running'
    (cd "$work" && rm -f -- "$@")
    expect_equal "$(ls -A "$work")" '' 'what was left behind'
}

# expect_fault PATTERN [FILE...]: the last attempt failed, said why, and left only these files.
expect_fault() {
    expect_equal "$status" 1 "the exit status ($(cat err))"
    expect_text err "$1"
    shift
    expect_clean "$@"
}
