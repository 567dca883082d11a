#!/bin/sh
# What a user at a terminal sees: the progress line, and totals after Ctrl-C.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need python3

# interrupt_at PATTERN COMMAND...: types Ctrl-C once the terminal shows the pattern.
interrupt_at() {
    python3 -c 'import contextlib, os, pty, re, sys
child, terminal = pty.fork()
if child == 0:
    os.execvp(sys.argv[2], sys.argv[2:])
shown, typed = b"", False
with contextlib.suppress(OSError):
    while more := os.read(terminal, 65536):
        shown += more
        if not typed and re.search(sys.argv[1].encode(), shown):
            typed = os.write(terminal, b"\x03")
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))' "$@"
}

for program in sbk sbk-run; do
    case_of "$program shows an estimate, and Ctrl-C brings the totals"
    expect_exit 0 interrupt_at 'running: \d+%, about \d+:\d\d:\d\d left' \
        $program -class null -delay-us 10000 -records 3000
    expect_text out 'Total +write'
    expect_text out 'FELL SHORT \(reason: stop\)'
done

case_of 'there is no progress line in a log'
expect_exit 0 sbk -class null -delay-us 100000 -records 15
expect_equal "$(cat err)" '' 'standard error'
