# shellcheck shell=sh
# However a pipeline ends, the cause is named and nothing is left running.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
need python3

# Starts an endless run, and sets $producer and $consumer.
start() {
    rm -f log saved.sbk
    background log sbk -class null -delay-us 2000 -seconds 0 -interval 0.1 -json "$@"
    wait_until grep -q '"type":"window"' log
    producer=$(stage "$pid" sbk-run)
    consumer=$(stage "$pid" sbk-perl)
}

expect_stages_gone() {
    if ! is_gone "$producer" || ! is_gone "$consumer"; then fail 'a stage is still running'; fi
}

for signal in INT TERM HUP; do
    case_of "SIG$signal winds the run down"
    start -save saved.sbk
    kill -s "$signal" "$pid"
    expect_end 0
    expect_json log 'ending | .complete and .reason == "stop"'
    expect_exit 0 sbk-perl saved.sbk
    expect_stages_gone
done

case_of 'Ctrl-C reaches every stage, and counts once'
start
kill -s INT "$pid" "$producer" "$consumer"
expect_end 0
expect_json log 'total("write").records > 0 and ending.complete'

case_of 'a second signal ends a run that is stuck'
start
kill -s STOP "$producer"
kill -s TERM "$pid"
signal_again() {
    kill -s TERM "$pid"
    grep -q 'interrupted again' log
}
wait_until signal_again
expect_end 1
expect_stages_gone

case_of 'the producer dies'
start
kill -s KILL "$producer"
expect_end 1
expect_text log 'sbk-run was ended by signal 9'
expect_text log '"complete":false'
expect_stages_gone

case_of 'the report dies, and the saved stream is still whole'
start -save saved.sbk
kill -s KILL "$consumer"
expect_end 1
expect_text log 'sbk-perl was ended by signal 9'
expect_exit 0 sbk-perl saved.sbk
expect_stages_gone

case_of 'sbk itself dies'
start -steady 0.001 -steady-seconds 1000 -node-name a://me:hunter2@b
ps -o args= -p "$producer" -p "$consumer" >arguments
expect_no_text arguments hunter2
kill -s KILL "$pid"
wait_until is_gone "$producer"
wait_until is_gone "$consumer"

case_of 'the reader of the report goes away'
{ sbk -class null -delay-us 2000 -seconds 0 -interval 0.1 2>err || echo $? >status; } | head -n 1
expect_equal "$(cat status)" 1 'the exit status'
expect_text err 'Broken pipe'

case_of 'a signal ends the wait for a reader of -save'
mkfifo unread
expect_exit 1 timeout --preserve-status 1 sbk -class perlbench -records 1 -save unread

case_of 'a stage is missing'
mkdir -p home/bin
ln -s "$SBK_BUILDDIR/bin/sbk-run" home/bin
expect_exit 1 env SBK_HOME="$PWD/home" sbk -class null -delay-us 2000 -seconds 0
expect_text err 'cannot start .*sbk-perl'
