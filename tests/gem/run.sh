# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
need_driver file
start_sshd
three='127.0.0.[1-3]'

records_by_node() {
    jq -sc 'map(select(.type == "total" and .node != null)) | sort_by(.node) | map(.records)' report
}

case_of "counts are per node, and each node keeps its name"
expect_run 0 gem -class perlbench -nodes "$three,127.0.0.1" -writers 2 -records 1000
expect_records 4000
expect_json report 'map(select(.type == "total").node // empty) | sort ==
    ["127.0.0.1", "127.0.0.1#2", "127.0.0.2", "127.0.0.3"]'
expect_text err 'copying SBK .* to 3 hosts: 100%'

case_of "the report shows the command that was typed, not a node's"
expect_json report '.[0].command ==
    "sbk -nodes \u0027127.0.0.[1-3],127.0.0.1\u0027 -class perlbench -writers 2 -records 1000"'

case_of "totals are shared out exactly, even among more workers than records"
expect_run 0 gem -class perlbench -nodes "$three" -writers 4 -totalrecords 1001
expect_records 1001
expect_equal "$(cat err)" "" "stderr"
expect_run 0 gem -class perlbench -nodes "$three" -writers 4 -totalrecords 2
expect_records 2

case_of "-totalrate and -totalthroughput pace the whole cluster"
expect_run 0 gem -class perlbench -nodes "$three" -writers 4 -totalrate 10 -seconds 1
expect_json report 'map(select(.type == "total" and .node != null).records) | add | within(4; 11)'
expect_run 0 gem -class perlbench -nodes "$three" -size 1M -totalthroughput 20 -seconds 1
expect_json report 'map(select(.type == "total" and .node != null).records) | add | within(8; 21)'

case_of "only -reduce false brings single operations back"
expect_exit 2 sbk-dump stream
expect_text err reduced
expect_run 0 gem -class perlbench -nodes "$three" -records 100 -reduce false
expect_equal "$(sbk-dump stream | sed 1d | wc -l)" 300 "the number of operations"

case_of "options arrive unchanged, whatever they hold"
# shellcheck disable=SC2016 # none of it may be expanded
odd=$(printf '%s\n\t\303\251\377x' '-a b'\''c"d$(touch x)`touch x`;*\%s')
expect_run 0 gem -class file -nodes "$three" -file "./$odd" -records 8
for host in 1 2 3; do
    [ -s "hosts/127.0.0.$host/$odd" ] || fail "host $host has no file of that name"
    [ ! -e "hosts/127.0.0.$host/x" ] || fail "an option was run as a command"
done

case_of "login scripts may chatter, and remote stderr is shown harmlessly with its host"
printf '%s\n' 'printf "welcome\nno newline"' 'printf "disk \033[2J nearly full\n" >&2' \
    >hosts/127.0.0.2/profile
expect_run 0 gem -class perlbench -nodes "$three" -records 10
expect_records 30
expect_equal "$(cat err)" 'sbk-gem: 127.0.0.2: disk ?[2J nearly full'
rm hosts/127.0.0.2/profile

case_of "the launcher brings sbk-gem in, with Java's options"
expect_exit 0 sbk -class perlbench -nodes "$three" -gemport "$ssh_port" -identity "$ssh_dir/user" \
    -records 10 -localhost here -javacopy false -sbmport 9999 -json true
expect_json out 'total("write").records == 30'

case_of "OpenSSH's ssh as the transport"
expect_run 0 sbk-gem -rsh "ssh -F $ssh_dir/ssh_config" -class perlbench -nodes '127.0.0.[3-4]' \
    -totalrecords 777
expect_records 777
expect_text err 'to 1 host: 100%'

case_of "a consumer that stalls for longer than a heartbeat loses nothing"
gem -class perlbench -nodes '127.0.0.[1-2]' -records 4000000 -reduce false -heartbeat-seconds 3 |
    { sleep 5 && sbk-perl -json true -by node >report; }
expect_equal "$(records_by_node)" '[4000000,4000000]'

case_of "a shifted clock is measured, and the nodes still start together"
need faketime
# shellcheck disable=SC2016 # for the remote shell
echo 'DONT_FAKE_MONOTONIC=1 exec faketime -f +1h $SSH_ORIGINAL_COMMAND' >hosts/127.0.0.2/profile
expect_run 0 gem -class perlbench -nodes "$three" -records 10
expect_records 30
expect_json report 'ending.findings | any(.code == "clock-skew" and (.text | test("127.0.0.2.*ahead")))'
