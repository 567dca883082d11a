# shellcheck shell=sh
# librdkafka's mock cluster on loopback, inside a kcat. Source this after tests/lib.sh.
# It creates any topic on first use, with 4 partitions, and keeps about 5 MB of each.

# start_kafka BROKERS [DELAY_MS]: sets $kafka_brokers and $server_pid.
# shellcheck disable=SC2034,SC2154 # results are for the caller; background sets $pid
start_kafka() {
    need kcat
    # The library drops the address for the mock's own. The producer waits for input for ever.
    rm -f kafka.input kafka.log
    mkfifo kafka.input
    background kafka.log sh -c "exec kcat -P -b 127.0.0.1:1 -t idle -X test.mock.num.brokers=$1 \
        -X test.mock.broker.rtt=${2:-0} <>kafka.input"
    server_pid=$pid
    wait_until grep -q 'replaced with 127' kafka.log
    kafka_brokers=$(sed -n 's/.*replaced with //p' kafka.log)
}

# start_faulty_kafka API COUNT CODE...: one broker, which refuses requests as kafka_mock.py says.
# shellcheck disable=SC2034,SC2154 # as above
start_faulty_kafka() {
    need python3
    rm -f kafka.log
    background kafka.log python3 "$SBK_SRCDIR/tests/brokers/kafka_mock.py" "$@"
    server_pid=$pid
    wait_until grep -q '^address' kafka.log
    kafka_brokers=$(sed -n 's/^address //p' kafka.log)
}
