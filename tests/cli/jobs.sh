# shellcheck shell=sh
# Several jobs in one run of sbk, on this host and on nodes.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
null='-class null -delay-us 200'
# shellcheck disable=SC2016 # these are jq's variables
rows='def row($job): first(.[] | select(.type == "total" and .job == $job));'

# shellcheck disable=SC2086 # $null is several words
jobs_of() {
    expected=$1
    shift
    expect_exit "$expected" sbk $null -json "$@"
}

case_of 'options before the first -job are shared, and a job may differ in everything'
jobs_of 0 -records 20 -size 1k -file f -job a -readers 2 -job b -class file -size 8k -records 5
expect_json out "$rows"'ending.complete and
    (row("a") | .op == "read" and .records == 20 and .bytes == 20480) and
    (row("b") | .op == "write" and .records == 5 and .bytes == 40960)'
expect_equal "$(wc -c <f | tr -d ' ')" 40960
expect_text out '"command": ?"sbk -class null .* -job a -readers 2 -job b -class file'
expect_no_text out '"command": ?"[^"]*run-id'

case_of 'the jobs of one host are one node, and no cluster'
expect_no_text out 'connections'
# shellcheck disable=SC2086
expect_exit 0 sbk $null -seconds 0.3 -csvfile local.csv -job a -job b -readers 1
expect_no_text out 'connections'
expect_no_text local.csv SBM

case_of 'a job that -until ends is whole, and outlasts the default time only by order'
jobs_of 0 -assert errors=0 -job a -seconds 1 -job b -until a -rate 100 -job c -until b -readers 1
expect_json out "$rows"'ending.complete and (row("b").records | within(90; 300))'
jobs_of 0 -assert errors=0 -job a -records 2000 -job b -until a -seconds 100
jobs_of 3 -assert errors=0 -job a -records 10 -job b -until a -start-delay 100
jobs_of 3 -assert 'db.rate>1' -rate 100 -job db -readers 1 -seconds 0.3 \
    -job bulk -start-delay 100 -until db
expect_text out 'the load of bulk on .* was stopped'

case_of '-start-delay holds a job back, and its rate is that of its own span'
jobs_of 0 -interval 1 -rate 100 -job a -seconds 2 -job b -start-delay 1 -seconds 1
expect_json out "$rows"'(row("b") | (.records | within(90; 100)) and .start == 1 and .seconds < 1.5) and
    (row("a").records | within(190; 200)) and
    ([.[] | select(.type == "window" and .job == "b")] | last.records >= 80)'

case_of 'refusals'
refused 'job b: -until: there is no job called .c.' sbk -class null -job a -job b -until c
refused 'no job called' sbk -class null -until c
refused 'leads from job a back' sbk -class null -job a -until b -job b -until a
refused 'leads from job a back' sbk -class null -job a -until a
refused 'two jobs are called a' sbk -class null -job a -job a
refused '-job takes a name' sbk -class null -job a.b
refused 'job b: unknown option -file' sbk -class null -job a -class file -job b -file x
refused 'job a: -class NAME is required' sbk -job a -job b -class null
refused 'job b: .*-rate or by -throughput' sbk -class null -rate 1 -job a -job b -throughput 1
refused 'applies to the whole run' sbk -class null -job a -interval 1 -job b -interval 2
refused 'before the first -job' sbk -class null -job a -run-id 1
refused 'every job or to none' sbk -class null -job a -nodes localhost -job b
refused 'needs the other job' sbk-run -class null -job a -until b

case_of 'a job that cannot start keeps the others from starting'
echo precious >foreign
jobs_of 1 -seconds 100 -job a -job b -class file -file foreign
expect_text err 'job b: foreign holds data'
expect_json out 'all(.[]; .type != "total" or .records == 0)'
jobs_of 2 -seconds 100 -job a -job b -class file -append true

case_of '-recreate empties nothing in a run that another job refuses'
expect_exit 0 sbk -class file -file kept -size 1k -records 200
for other in '-file foreign' '-file absent/f -readers 1'; do
    # shellcheck disable=SC2086
    expect_exit 1 sbk -class file -records 10 -job a -file kept -recreate true -job b $other
    expect_text err 'job b: '
    expect_equal "$(wc -c <kept | tr -d ' ')" 204800
done
expect_exit 0 sbk -class file -records 10 -job b -file ./kept -readers 1 \
    -job a -file kept -filesize 1M -recreate true

if sbk-run -class sqlite -help >/dev/null 2>&1; then
    case_of 'a job may not empty the items that another needs'
    expect_exit 0 sbk -class sqlite -dataset m -records 20
    refused 'job db needs stored data, which the -recreate of job bulk' \
        sbk -class sqlite -dataset m -records 5 -job db -readers 1 -job bulk -recreate true
    expect_exit 0 sbk -class sqlite -json -job db -dataset m -readers 1 -once true \
        -job bulk -dataset other -recreate true -records 5
    expect_json out "$rows"'row("db").records == 20'
fi

case_of 'a signal winds all jobs down, and one that dies fails the run'
# shellcheck disable=SC2086
background log sbk $null -rate 100 -interval 0.1 -seconds 0 -job a -job b -until a -readers 1
wait_until grep -q read log
kill -TERM "$pid"
expect_end 0
# shellcheck disable=SC2086
background log sbk $null -rate 100 -interval 0.1 -seconds 0 -job a -job b -readers 1
wait_until grep -q read log
kill -KILL "$(stage "$pid" sbk-run | tail -n 1)"
expect_end 1
expect_text log 'lost job [ab]'

need_feature OPENSSL
make_local_rsh
case_of 'under -nodes every job has its own nodes and partitions'
jobs_of 0 -rsh ./here -remote-path "$PWD/prefix" -nodes 'n[1-2]' -cleanup true \
    -job a -class file -file shared -totalrecords 30 \
    -job b -nodes 'n[1-3]' -readers 1 -totalrecords 10 -cleanup false \
    -job c -until a -rate 10 -cleanup false
expect_json out "$rows"'ending.complete and row("a").records == 30 and row("b").records == 10'
[ ! -e shared ] || fail 'the file was not cleaned up'
expect_exit 0 sbk-gem -rsh ./here -remote-path "$PWD/prefix" -nodes n1,n2 -class null -delay-us 1 \
    -job a -records 3 -job b -records 4
mv out stream
expect_exit 0 sbk-perl -json stream
expect_json out "$rows"'row("a").records == 6 and row("b").records == 8'

case_of 'under -nodes too, -recreate waits for the other jobs to open'
size=$(wc -c <kept)
expect_exit 1 sbk -rsh ./here -remote-path "$PWD/prefix" -nodes n1 -class file -records 10 \
    -job a -file "$PWD/kept" -recreate true -job b -file "$PWD/foreign"
expect_text err 'foreign holds data'
expect_equal "$(wc -c <kept)" "$size"
