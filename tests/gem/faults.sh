# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
need_driver file
start_sshd
two='127.0.0.[1-2]'

case_of "every unreachable host is named in a line, and no load starts"
closed=$(free_port) mute=$(free_port)
background mute.log python3 -c 'import socket, sys, time
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("ready", flush=True)
time.sleep(300)' "$mute"
wait_until grep -q ready mute.log
expect_run 0 gem -class file -file warm -records 1 -nodes "$two"
expect_run 1 gem -class file -file data -login-seconds 5 \
    -nodes "127.0.0.1,127.0.0.1:$closed,127.0.0.1:$closed,127.0.0.1:$mute"
expect_text err "^sbk-gem: 127.0.0.1:$closed: cannot connect.*refused"
expect_text err "^sbk-gem: 127.0.0.1:$mute: timed out.*greeting"
expect_equal "$(wc -l <err)" 2 "the number of lines"
expect_json report 'ending.complete == false'
[ ! -e hosts/127.0.0.1/data ] || fail "storage was touched"
expect_run 1 sbk-gem -rsh "ssh -F $ssh_dir/ssh_config" -class null -nodes "127.0.0.1:$closed"
expect_text err "^sbk-gem: 127.0.0.1:$closed: ssh: .*refused"

case_of "a node that cannot open its storage keeps all from starting"
mkdir hosts/127.0.0.1/disk
expect_run 1 gem -class file -file disk/data -nodes "$two"
expect_text err '^sbk-gem: 127.0.0.2: .*disk.*No such file'
expect_equal "$(wc -l <err)" 1 "the number of lines"
expect_json report 'ending.complete == false and all(.records // 0 | . == 0)'

case_of "Ctrl-C ends the run with whole results"
start_load -nodes "$two" -heartbeat-seconds 30
kill -INT "$load_pid"
expect_load_exit 0
expect_json report 'ending | .complete and .reason == "stop"'

case_of "a killed node stops the run, and what it sent is kept"
start_load -nodes "$two" -heartbeat-seconds 30
survivor=$(node_pid 127.0.0.1)
kill -KILL "$(node_pid 127.0.0.2)"
expect_load_exit 1
expect_text load.err '127.0.0.2'
expect_json report 'ending.complete == false and
    any(.type == "total" and .node == "127.0.0.2" and .records > 0)'
wait_until is_gone "$survivor"

case_of "a node that is stopped on its own is named, and stops the run"
start_load -nodes "$two" -heartbeat-seconds 30
kill -TERM "$(node_pid 127.0.0.2)"
expect_load_exit 1
expect_text load.err '127.0.0.2 was stopped on its own'
expect_json report 'ending | .complete == false and (.failures | map(.cause) == ["node-left"])'

case_of "a frozen node is given up"
start_load -nodes "$two" -heartbeat-seconds 3
frozen=$(node_pid 127.0.0.2)
kill -STOP "$frozen"
expect_load_exit 1
kill -CONT "$frozen"
expect_text load.err 'lost 127.0.0.2: .*silent'
wait_until is_gone "$frozen"

case_of "the load ends with a killed controller"
start_load -nodes "$two" -heartbeat-seconds 600
first=$(node_pid 127.0.0.1) second=$(node_pid 127.0.0.2)
kill -KILL "$load_pid"
wait_until is_gone "$first"
wait_until is_gone "$second"

case_of "the load ends with its consumer"
{ gem -class null -delay-us 2000 -seconds 0 -nodes "$two" 2>err || echo $? >status; } | head -c 2000 >/dev/null
expect_equal "$(cat status)" 1 "the exit status"
expect_no_text err 'pipe|lost'
