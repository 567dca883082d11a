# shellcheck source=tests/brokers/lib.sh
. "$SBK_SRCDIR/tests/brokers/lib.sh"
# shellcheck source=tests/servers/kafka.sh
. "$SBK_SRCDIR/tests/servers/kafka.sh"
need_driver kafka
start_kafka 2
class=kafka

on_target() {
    name=$1
    shift
    "$@" -class "$class" -broker "$kafka_brokers" -topic "$name"
}

consume() {
    kcat -C -q -e -b "$kafka_brokers" -X fetch.wait.max.ms=10 -t "$1" -f "$2"
}

stored() {
    consume "$1" '%S\n' | grep -c "^$size\$" || :
}

plant() {
    echo precious | kcat -P -b "$kafka_brokers" -t "$1"
}

planted() {
    [ "$(consume "$1" %s)" = precious ]
}

# The mock cannot delete, so all that can be seen of -recreate and its like is a clean failure.
conform_again() {
    fill again
    class=redpanda
    fill again -settings acks=1,compression.type=lz4
    class=kafka
    expect_stored again $((records * 2))
    run 1 again -records 1 -create true -stall-seconds 1
    expect_text err 'cannot delete the topic again'
}

# The mock does not tell whether a topic has a size limit, so writers must look at every message.
conform_between() {
    fill between
    for partition in 0 1 2 3; do
        echo precious | kcat -P -b "$kafka_brokers" -t between -p "$partition"
    done
    fill between -overwrite true
    for option in create=true create=false; do
        run 1 between -records 1 "--$option"
        expect_text err "is not SBK's alone"
    done
}

# Any attempt to delete would fail the run, with other words.
conform_behind() {
    for partition in 0 1 2 3; do
        echo precious | kcat -P -b "$kafka_brokers" -t behind-set -p "$partition"
    done
    run 1 behind -dataset set -records 12 -overwrite true -cleanup true
    expect_text err "12 of SBK's messages are left"
    expect_cleaned messages 0 16
    run 0 lent -dataset set -cleanup only
    expect_cleaned topics 0 1
}

conform_two_mixed() {
    start_other pair -writers 1 -rate 100
    run 1 pair -writers 1 -readers 1 -records 20 -rate 20
    expect_text err 'another run or program wrote [0-9]+ messages'
    end_other
}

# Partitions that are started by hand share the topic, and leave the clean-up to the last.
conform_partitions() {
    start_other parts -writers 1 -readers 1 -rate 30 -partition-count 2 -partition-index 0
    run 0 parts -writers 1 -readers 1 -records 12 -partition-count 2 -partition-index 1 \
        -recreate true -cleanup true
    expect_total end-to-end 12
    expect_json out 'finding("not-emptied")'
    end_other
    expect_no_text other.err 'another run'
}

conform_promise() {
    run 0 promise -records 1
    expect_promise 'page cache on the replicas in sync'
    expect_json out 'ending.counters.retries == null'
    run 0 promise -records 1 -settings acks=1
    expect_promise 'on the leader'
    run 0 promise -records 20 -settings acks=0
    expect_promise "client's socket"
    expect_json out 'ending.counters.retries == null'
}

# expect_retries CAUSE: 45 writes have met 5 faults, and none of them failed.
expect_retries() {
    run 0 retries -records 45 -settings retry.backoff.ms=10
    expect_total write 45
    expect_json out "ending.counters | .retries == 5 and .[\"retries after $1\"] == 5"
}

conform_refusals() {
    run 2 "$quoted_name" -records 1
    bad_usage settings=no.such=Pa55 settings=acks=Pa55 insync=2 password=Pa55 size=0 \
        settings=group.id=Pa55
    bad_address kafka "broker=Pa55@$kafka_brokers" "broker=$kafka_brokers?password=Pa55"
    idle_option create -readers 1 -create true
    idle_option insync -replica 2 -insync 2 -settings acks=1
    run 0 refusals -records 1 -partitions 4 -replica 2
    for option in partitions replica; do
        run 1 refusals -records 1 "-$option" 3
        expect_text err "is not as -$option asks"
    done
    run 1 refusals -records 1 -settings message.max.bytes=1000
    expect_json out 'total("write") | .records == 0 and .causes.MSG_SIZE_TOO_LARGE == 1'
    run 1 refusals -records 1 -user sbk -password "$password" -stall-seconds 2
    expect_hidden
}

# The whole wait for stored messages is in the latency, however slow the broker is.
conform_distant() {
    plant distant
    run 0 distant -readers 1 -once true
    expect_json out 'total("read") | .records == 1 and .latency_ns.min >= 35e6'
}

conform count verify async sync mixed paced again foreign between behind together two_mixed \
    partitions promise ending batches bytes nodes options refusals idle outage

start_kafka 1 40
conform distant

start_proxy "${kafka_brokers##*:}"
kafka_brokers=127.0.0.1:$proxy_port
conform drip_start

case_of 'every tenth produce request lacks replicas, or loses its connection'
start_faulty_kafka 0 5 19 0 0 0 0 0 0 0 0 0
expect_retries refusal
start_faulty_kafka 0 5 -195 0 0 0 0 0 0 0 0 0
expect_retries 'no answer'

case_of 'the first requests for offsets find no leader'
start_faulty_kafka 2 3 6
run 0 offsets -records 1
