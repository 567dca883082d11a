#!/bin/sh
# -out Sl4jLogger, received by a real syslogd. A /dev of the test's own keeps the system's out of it.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need busybox unshare mount

if [ "${1:-}" != inside ]; then
    unshare -rm true || skip 'cannot make a mount namespace'
    unshare -rm sh "$SBK_SRCDIR/tests/web/syslog.sh" inside
    exit
fi
mkdir dev run
: >dev/null
mount --bind /dev/null dev/null
mount --rbind dev /dev
mount --bind run /var/run
at_exit 'umount -l /dev; umount -l dev/null'

background syslogd.log busybox syslogd -n -O "$scratch/messages"
daemon=$pid
wait_until test -S /dev/log

for name in Sl4jLogger syslog; do
    : >messages
    story 10 1 "$(printf '100%%s\nforged')" >story.sbk
    expect_exit 3 sbk-perl -out "$name" -assert 'copy.p50<1ms' story.sbk
    expect_text out put
    wait_until grep 'user.err' messages
    expect_equal "$(grep -c 'user.info sbk\[.* Story Writing 2 writers' messages)" 4
    expect_equal "$(grep -c 'user.notice sbk\[.* Total Story Reading' messages)" 1
    expect_text messages 'user.warn sbk\[.*: page-cache: 100%s.forged$'
    expect_text messages 'user.err sbk\[.*: copy.p50<1ms: '
done

case_of 'jobs, their sums and the span'
two_jobs | sbk-perl -out syslog -span 0: >out
wait_until grep 'user.notice .*: span: chosen, 0 s to' messages
expect_text messages 'user.notice .*: db: .*Overall total Null All '
expect_text messages 'user.notice .*: backup: .* File Writing '

case_of 'a log that is stuck does not hold up the report'
kill -STOP "$daemon"
story 3000 | sbk-perl -interval 1 -out GemSl4jLogger >out 2>err
expect_text out '24,?000'
expect_text err 'log did not keep up'
