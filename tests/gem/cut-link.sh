# shellcheck shell=sh
# shellcheck source=tests/gem/isolated.sh
. "$SBK_SRCDIR/tests/gem/isolated.sh"
need nsenter

background far.log unshare --net sh -c 'echo ready && exec sleep 600'
wait_until grep -q ready far.log
far="nsenter --net=/proc/$pid/ns/net"
ip link add near type veth peer name far netns "$pid"
ip address add 192.0.2.1/24 dev near
ip link set near up
$far ip address add 192.0.2.2/24 dev far
$far ip link set far up
sshd_addresses=192.0.2.2 sshd_wrapper=$far start_sshd 'ClientAliveInterval 30'

case_of "the bundle gets through a socket that takes only part of each packet"
echo '4096 8192 8192' >/proc/sys/net/ipv4/tcp_wmem
expect_run 0 gem -class null -n 1 -records 10 -nodes 192.0.2.2
expect_records 10

case_of "when the link is cut, both ends notice by themselves"
start_load -nodes 192.0.2.2 -heartbeat-seconds 3
node=$(node_pid 192.0.2.2)
$far ip link set far down
expect_load_exit 1
expect_text load.err 'lost 192.0.2.2: .*silent for 3 s'
expect_json report 'ending.complete == false and total("write").records > 0'
wait_until is_gone "$node"

case_of "a host that does not answer at all"
expect_run 1 gem -class null -nodes 192.0.2.2 -login-seconds 1
expect_text err '^sbk-gem: 192.0.2.2: (timed out.*connection|cannot connect)'

# Lets the server learn that its session is over.
$far ip link set far up
