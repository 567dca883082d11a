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

# Any attempt to delete would fail the run, with other words.
conform_between() {
    set -- -settings sticky.partitioning.linger.ms=0 -overwrite true
    fill between "$@"
    plant between
    fill between "$@"
    run 0 between -records 1 -cleanup true
    run 1 between -records 1 -create true
    expect_text err "is not SBK's alone"
}

conform_refusals() {
    run 2 "$quoted_name" -records 1
    bad_usage settings=no.such=Pa55 settings=acks=Pa55 insync=2 password=Pa55 size=0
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

conform count verify async sync mixed paced again foreign between ending batches nodes refusals \
    idle outage

start_kafka 1 40
conform distant
