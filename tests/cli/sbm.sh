# shellcheck shell=sh
# sbm and its clients, with the command lines of Java SBK.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
need python3

case_of 'two clients start together'
port=$(free_port)
background log sbm -class perlbench -action w -port "$port" -max 5 -millisecsleep 10 -clients 2 \
    -jsonfile merged.json -save merged.sbk
listener=$pid
background quiet sbk -class perlbench -records 100 -connect "127.0.0.1:$port" -save first.sbk
expect_exit 0 sbk -class perlbench -records 23 -out GrpcLogger -sbm 127.0.0.1 -sbmport "$port"
expect_text out 'Total +write +23 '
expect_end 0
expect_equal "$(cat quiet)" '' 'the output of -connect'
pid=$listener
expect_end 0
expect_json merged.json 'total("write").records == 123 and ending.complete'
expect_json merged.json '.[0].command | test("^sbk -class perlbench -records [0-9]+$")'
sbk-perl -json merged.sbk | cmp - merged.json
sbk-perl -json first.sbk >first.json
expect_json first.json 'total("write").records == 100'

case_of 'without -clients it runs until it is stopped, and turns away another class'
port=$(free_port)
background log sbm -class perlbench -port "$port" -jsonfile open.json
expect_exit 1 sbk -class null -delay-us 1 -records 5 -connect "127.0.0.1:$port"
expect_exit 0 sbk -class perlbench -records 7 -connect "127.0.0.1:$port" -exact -json \
    -partition-index 2 -partition-count 3
expect_json out 'total("write").records == 7 and .[0].options["partition-index"] == "2"'
kill -s INT "$pid"
expect_end 0
expect_json open.json 'total("write").records == 7'

case_of '-records arms the idle timeout'
expect_exit 1 sbm -port "$(free_port)" -records 1 -idletimeoutseconds 0.2

case_of 'without a listener no load starts'
expect_exit 1 sbk -class file -file target -connect "127.0.0.1:$(free_port)" -connect-seconds 0.2
[ ! -e target ] || fail 'the target was written'

refused 'not both' sbm -port 1 -listen 2
refused 'cannot be combined' sbk -class null -nodes a -connect 127.0.0.1:1

case_of "the metrics port is Java SBM's, and a second listener does without it"
need_feature MICROHTTPD
background first sbm -port "$(free_port)"
background second sbm -port "$(free_port)"
wait_until grep 'no metrics are served: .* port 9719' first second
