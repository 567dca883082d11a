# shellcheck shell=sh
# A listener without a barrier: clients come and go, and strangers change nothing.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

need socat python3

listen open -expect-class NULL -max-clients 2
listener=$pid

case_of 'silent connections and garbage'
background silent.log python3 -c 'import socket, sys, time
held = [socket.create_connection(("127.0.0.1", int(sys.argv[1]))) for _ in range(200)]
time.sleep(100)' "${address##*:}"
client first -seconds 0
first=$pid
wait_until runs_in open.sbk 1
sbk-run -class null -delay-us 1 -records 10 >bare.sbk
head -c 100000 /dev/urandom >noise
printf 'GET / HTTP/1.0\r\n\r\n' >request
for garbage in bare.sbk noise request /dev/null; do
    socat -u - "TCP:$address" <"$garbage" 2>/dev/null || :
done
wait_until grep -q 'turned away.*sbk-aggregate -connect' open.log

case_of 'another driver is turned away'
expect_exit 1 sbk -class perlbench -rate 10 -seconds 5 -connect "$address"
expect_text err 'its driver is perlbench'

case_of 'a late client counts from when it joins; one too many is turned away'
client second -seconds 0
wait_until runs_in open.sbk 2
expect_exit 1 sbk-aggregate -connect "$address" bare.sbk
expect_text err 'max-clients'
sleep 1.5
kill "$first" "$pid"
finish 0 "$first" "$pid"

case_of 'the wait for the next one is left out'
sleep 2
sbk-run -class null -delay-us 1 -records 50 -node-name third | sbk-aggregate -connect "$address"
kill "$listener"
finish 0 "$listener"
report 0 open.sbk -by node
# shellcheck disable=SC2016 # these are jq's variables
expect_json out 'def starts($node):
        map(select(.type == "window" and .node == $node and .records > 0).start);
    ending.nodes == 3 and starts("first")[0] == 0 and starts("second")[0] >= 1 and
    starts("third")[0] <= (starts("first") + starts("second") | max) + 2 and
    any(.type == "total" and .node == "third" and .records == 50)'

case_of 'a client may start ahead of its listener, but not wait for ever'
port=$(free_port)
address=127.0.0.1:$port
expect_exit 1 sbk -class null -connect "$address" -connect-seconds 0.2
expect_text err "the listener at $address: cannot connect"
client early -records 20 -connect-seconds 60
sleep 0.3
expect_exit 0 sbm -port "$port" -clients 1 -json
expect_json out 'total("write").records == 20'
finish 0 "$pid"

case_of 'a consumer that pauses costs neither records nor clients'
sbk-aggregate -listen "$port" -clients 1 -lost-seconds 1.5 2>paused.log |
    { sleep 3; sbk-perl -json >paused.json; } &
expect_exit 0 sbk -class perlbench -records 20000000 -connect "$address" -reduce false
wait $!
expect_json paused.json 'total("write").records == 20000000 and ending.complete'

case_of 'only loopback goes without a key'
for everywhere in 0.0.0.0 '[::]'; do
    expect_exit 2 sbk-aggregate -listen "$everywhere:0"
    expect_text err 'needs -keyfile'
done
listen holder
expect_exit 1 sbk-aggregate -listen "$address"
expect_text err 'Address (already )?in use'

case_of 'another action is turned away'
address=127.0.0.1:$(free_port)
background action.log sbm -listen "$address" -action wr -context no -jsonfile action.json
set -- -class queue -records 5 -connect "$address"
expect_exit 1 sbk -class perlbench -records 5 -connect "$address"
expect_text err 'its action is Writing, and only Write_Reading is taken'
expect_exit 1 sbk "$@" -writers 1 -readers 1 -ro true
expect_text err 'its action is Write_OnlyReading'
expect_exit 0 sbk "$@" -writers 1 -readers 1
kill "$pid"
finish 0 "$pid"
expect_json action.json 'ending.nodes == 1 and total("write").records == 5'

case_of 'any class of the expected driver is taken'
listen alias -clients 1 -expect-class FileStream
expect_exit 0 sbk -class file -records 3 -connect "$address"
finish 0 "$pid"
