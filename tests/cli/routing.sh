# shellcheck shell=sh
# sbk hands each option to its stage, and filters point to sbk.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
need python3

case_of 'options of the load, the driver and the report'
expect_exit 0 sbk -class NULL -delay-us 50 --writers 2 --size=1k -records 101 -throughput -1 \
    -thread v -json -percentiles 50,75
expect_json out 'total("write") | .records == 101 and .bytes == 103424 and .latency_ns.p75 >= 50000'

case_of 'the exit status'
expect_exit 0 sbk -class perlbench -records 10 -assert 'records>=10'
expect_exit 3 sbk -class perlbench -records 10 -assert 'records>10'
expect_exit 1 sbk -class null -idletimeoutseconds 0.3 -cleanup-seconds 0.1 -records 10 -assert 'records>10'

case_of 'bad usage touches no storage'
for bad in '-wirters 2' '-percentiles 200' '-assert p99' '-out Nothing' '-csvfile missing/a.csv' \
    '-gemuser me' '-keyfile key' '-sbmport 1' '-control-fd 0' 'stray'; do
    # shellcheck disable=SC2086 # the option and its value
    refused '^sbk: ' sbk -class file -file target -records 1 $bad
    [ ! -e target ] || fail "$bad did not keep the run from starting"
done
refused 'did you mean -writers' sbk -class null -wirters 2
refused '-gemuser needs -nodes' sbk -class null -gemuser me
refused '-class NAME is required' sbk -writers 1
refused 'need -class' sbk -filesize 1M
refused 'needs -sbm' sbk -class null -out GrpcLogger
refused '^sbk-run: .*exclude' sbk -class null -n 1 -delay-us 1

case_of 'an option that could have no effect is refused'
refused '-boardname needs' sbk -class perlbench -records 1 -boardname mine
refused '-precision needs' sbk-sweep -precision 1 -- -class perlbench -records 1
refused 'needs -records' timeout 10 sbm -idletimeoutseconds 1
refused 'no effect beside' timeout 10 sbm -class file -expect-class s3

case_of 'no amount above 0 becomes the 0 that means no limit'
for tiny in '-seconds 0.0000000001' '-seconds 1e-400' '-stall-seconds 0.0004' '-warmup 0.1ns' \
    '-rate 1e-400' '-bytes 1e-400%'; do
    # shellcheck disable=SC2086 # the option and its value
    refused "${tiny% *} " timeout 10 sbk -class perlbench $tiny
done

case_of 'a filter shows the command that was meant'
refused 'use: sbk -class null -writers 2 -csv true$' sbk-run -class null -writers 2 -csv
refused "use: sbk -class null -node-name 'a://me:\*\*\*@b' -save 'a b'$" \
    sbk-run -class null -node-name a://me:hunter2@b -save 'a b'
refused 'use: sbk-aggregate a.sbk b.sbk \| sbk-perl -json true$' sbk-aggregate a.sbk -json b.sbk
refused 'use: sbm -listen 9717 -by node$' sbk-aggregate -listen 9717 -by node

case_of 'on a terminal a filter shows the report'
expect_exit 0 on_terminal sbk-run -class perlbench -records 1234
expect_text out 'Total +write +1234 '
expect_exit 1 on_terminal sbk-run -class null -idletimeoutseconds 0.3 -cleanup-seconds 0.1 -records 1

case_of '-steady stops the run'
expect_exit 0 sbk -class null -delay-us 20000 -writers 8 -seconds 200 -steady 60 \
    -steady-seconds 1 -interval 0.2 -json
expect_json out 'ending | .complete and .reason == "steady"'

expect_exit 0 sbk -class perlbench -steady 0.0001 -steady-seconds 0.05 -json
expect_json out '.[0].options.seconds == "0.5"'
refused 'at least -steady-seconds, 30' sbk -class perlbench -steady 5 -seconds 10

case_of '-nodes brings in sbk-gem'
need_feature OPENSSL
make_local_rsh
expect_exit 0 sbk -nodes a,b -rsh ./here -remote-path "$PWD/prefix" -class perlbench \
    -totalrecords 101 -by node -exact -json
expect_json out 'map(select(.type == "total") | .records) | sort == [50, 51]'
expect_exit 0 sbk -nodes a,b -rsh ./here -remote-path "$PWD/prefix" -class null -delay-us 1000 \
    -steady 90 -steady-seconds 0.5 -seconds 0.6
refused 'needs single records' sbk -nodes a -class null -reduce true -steady 5 -steady-seconds 1
refused "use: sbk -nodes a -gempass '\*\*\*' -class null -json true" \
    sbk-gem -nodes a -gempass hunter2 -class null -json
refused "-rsh '\*\*\*'" sbk-gem -nodes a -rsh 'sshpass -p hunter2 ssh' -class null -json

case_of "a Java driver that is absent is not taken for a misspelling"
refused 'unknown -class nsq; .*sbk-stores' sbk -class nsq
