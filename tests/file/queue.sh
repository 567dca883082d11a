# What the conformance suite leaves out of the queue driver.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

for class in queue concurrentq conqueue linkedbq atomicq syncq; do
    case_of "$class delivers each record once"
    run 0 -writers 3 -readers 3 -records 3000 -size-distribution uniform:32:2000 -verify true
    expect_total end-to-end 3000
    expect_json out 'total("read").bytes == total("write").bytes'
done
expect_fact capacity 1

class=queue
case_of 'a timed run drains a queue that was full'
run 0 -writers 4 -readers 1 -capacity 2 -size 64 -seconds 0.2
expect_json out 'total("read").records == total("write").records and
    (finding("messages-lost") | not)'

case_of 'a node does not wait for the records of others'
run 0 -writers 1 -readers 1 -records 10 -partition-count 2 -cleanup-seconds 60 \
    -idletimeoutseconds 5
expect_total read 10

case_of 'a signal frees the writers that wait for room'
: >stream
sbk-run -class queue -writers 4 -readers 1 -capacity 1 -seconds 0 >stream &
pid=$!
at_exit "end_child $pid"
wait_until sh -c 'sbk-dump <stream | grep -q read'
kill -TERM $pid
expect_exit 0 wait $pid

case_of 'bad usage'
run 2 -writers 1
expect_text err 'give both -writers and -readers'
run 2 -writers 1 -readers 1 -capacity 2000 -size 1M
expect_text err 'more than 1 GiB'
