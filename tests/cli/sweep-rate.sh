# shellcheck shell=sh
# sbk-sweep -find-rate, with goals that no noise can tip. sweep-capacity.sh times a real limit.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json

case_of 'a goal that holds only below 300 operations a second'
expect_exit 0 sbk-sweep -find-rate 'records<150' -max-rate 400 -precision 20 -json -html rate.html \
    -- -class perlbench -seconds 0.5
# shellcheck disable=SC2016 # a variable of jq
expect_json out 'last.rate as $found | ($found | within(200; 300)) and
    (map(select(.target_rate == $found and .outcome == "met")) | length == 2)'
expect_text rate.html 'Capacity for'

case_of 'a loose goal is not met by a rate that the storage cannot keep up'
expect_exit 3 sbk-sweep -find-rate 'errors=0' -min-rate 860 -max-rate 860 -json \
    -- -class null -delay-us 5000 -writers 4 -seconds 0.5
expect_json out 'last.rate == null'

case_of 'no rate meets the goal'
expect_exit 3 sbk-sweep -find-rate 'max<1us' -min-rate 100 -max-rate 120 \
    -- -class null -delay-us 100 -seconds 0.1
expect_text out 'none was confirmed; even 100 operations/s missed'
expect_text err 'missed max<1us: write response max is '

refused 'sets the rate' sbk-sweep -find-rate 'p99<1ms' -- -class null -rate 5
refused 'it is a rate' sbk-sweep -find-rate 'p99<1ms' -- -class null -records 5 -seconds 1
refused 'p99' sbk-sweep -find-rate p99 -- -class null

case_of "with -nodes the rate is the cluster's"
need_feature OPENSSL
make_local_rsh
expect_exit 0 sbk-sweep -find-rate 'errors=0' -max-rate 20 -json -- -class perlbench -seconds 1 \
    -nodes a,b -rsh 'env PASSWORD=hunter2 ./here' -remote-path "$PWD/prefix"
expect_no_text out hunter2
expect_json out 'last.rate == 20 and (total("write").records | within(18; 22))'

case_of 'failures that the run tolerates are no capacity'
need_driver sqlite
sbk-run -class sqlite -url half.db -records 5 -sync 5 >/dev/null
set -- -find-rate 'p50<1s' -min-rate 100 -max-rate 100 -json \
    -- -class sqlite -url half.db -readers 1 -keys 10 -records 20
expect_exit 3 sbk-sweep -dir failing "$@" -max-errors 1000
expect_json out 'first(.[] | select(.type == "total")).outcome == "behind"'
expect_exit 0 sbk-sweep -dir allowed "$@" -allow-misses true
