# shellcheck shell=sh
# Shared by the tests of the launchers.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"

# refused PATTERN COMMAND...: bad usage, told in one line.
refused() {
    pattern=$1
    shift
    expect_exit 2 "$@"
    expect_text err "$pattern"
    expect_equal "$(wc -l <err)" 1 'the number of messages'
    expect_equal "$(cat out)" '' 'the output'
}

# stage PARENT PROGRAM: prints the process id of that child, or fails.
stage() {
    ps -e -o pid= -o ppid= -o comm= |
        awk -v parent="$1" -v name="$2" '$2 == parent && $3 == name { print $1; found = 1 }
            END { exit !found }'
}

is_gone() {
    ! ps -o stat= -p "$1" | grep -qv Z
}

# expect_end STATUS: of the process that `background` started last.
expect_end() {
    status=0
    wait "$pid" || status=$?
    expect_equal "$status" "$1" "the exit status ($(tail -n 5 "$log"))"
}

# on_terminal COMMAND...
on_terminal() {
    python3 -c 'import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))' "$@" </dev/null
}

# Writes ./here, a command for -rsh that runs every node on this machine, and ./prefix for -remote-path.
make_local_rsh() {
    mkdir -p prefix/bin prefix/lib
    cp "$SBK_BUILDDIR/bin/sbk-run" "$SBK_BUILDDIR/bin/sbk-aggregate" prefix/bin
    ln -s "$SBK_DRIVER_PATH" prefix/lib/sbk
    printf '#!/bin/sh\nshift\nexec sh -c "$*"\n' >here
    chmod +x here
}
