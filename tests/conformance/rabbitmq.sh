# shellcheck source=tests/brokers/lib.sh
. "$SBK_SRCDIR/tests/brokers/lib.sh"
# shellcheck source=tests/servers/rabbitmq.sh
. "$SBK_SRCDIR/tests/servers/rabbitmq.sh"
need_driver rabbitmq
/usr/bin/python3 -c 'import pika' || skip 'python3-pika is not installed'
fanout=true

on_target() {
    name=$1
    shift
    "$@" -class rabbitmq -broker "$address" -user sbk -password "$password" -topic "$name"
}

stored() {
    rabbit_client count "$1-0"
}

plant() {
    rabbit_client put "$1-0" precious
}

planted() {
    [ "$(stored "$1")" = 1 ] && [ "$(rabbit_client first "$1-0")" = precious ]
}

# Readers and -cleanup take SBK's messages, and stop at one that was put in behind them.
conform_intruder() {
    fill intruder -persist true
    plant intruder
    run 1 intruder -readers 1 -once true
    expect_json out "total(\"read\").records == $records"
    planted intruder || fail 'a reader took a foreign message'
    run 0 behind -records 10 -size 200k
    plant behind
    run 0 behind -records 1 -cleanup true -prefetch 4
    expect_stored behind 2
    expect_equal "$(rabbit_client first behind-0)" precious 'the message that cleanup left'
    fill whole -dataset set
    run 0 whole -dataset set -writers 1 -readers 1 -records 1 -cleanup true
    expect_stored whole-set 0
}

conform_refusals() {
    bad_usage settings=no_such=Pa55 settings=frame_max=Pa55
    run 0 small -records 10 -async-depth 4 -max-errors 5 \
        -settings x-max-length=5,x-overflow=reject-publish
    expect_json out 'total("write") | .records == 5 and .causes.nack == 5'
    run 1 small -records 1 -settings x-queue-type=quorum
    expect_text err 'is not as -settings asks'
    run 0 small -records 1 -settings x-max-length=9 -recreate true
    run 0 small -records 1 -settings x-max-length=9
    run 1 small -records 1 -vhost absent
    expect_text err 'vhost absent not found'
}

make_certificates
tls_port=$(free_port)
start_rabbitmq "listeners.ssl.1 = 127.0.0.1:$tls_port" "ssl_options.certfile = $PWD/server.crt" \
    "ssl_options.keyfile = $PWD/server.key" "ssl_options.cacertfile = $PWD/authority.crt" \
    'ssl_options.verify = verify_peer' 'ssl_options.fail_if_no_peer_cert = true'
address=amqps://127.0.0.1:$tls_port
conform tls

address=127.0.0.1:$rabbit_port
conform count verify async sync mixed paced rerun cleanup foreign intruder quotes password ending \
    batches nodes refusals idle outage
