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

# expect_deliveries NAME COUNT: takes the foreign message, which is first in the queue.
expect_deliveries() {
    expect_equal "$(rabbit_client take "$1-0")" "precious after $2 deliveries" 'the foreign message'
}

refuse_thrice() {
    for side in writers readers writers; do
        run 1 "$1" "-$side" 1 -records 1
        expect_text err "is not SBK's alone"
    done
}

# A message that was put behind SBK's is noticed without being delivered.
conform_intruder() {
    run 0 intruder -records 10 -settings x-queue-type=quorum,x-delivery-limit=2
    expect_promise 'disk, synced'
    plant intruder
    refuse_thrice intruder
    run 0 intruder -cleanup only
    expect_cleaned messages 10 1
    run 0 intruder -cleanup only
    expect_deliveries intruder 0
    run 0 intruder -records 1
    expect_promise 'quorum queue'

    # A run that was killed leaves no note of the queue's length, so the next has to look, once.
    run 0 intruder -readers 1 -once true
    rabbit_client delete sbk.intruder:note
    plant intruder
    refuse_thrice intruder
    expect_deliveries intruder 1

    fill whole -dataset set
    run 0 whole -dataset set -writers 1 -readers 1 -records 1 -cleanup true
    expect_stored whole-set 0
}

# A message that comes during a run stops the reader that meets it, and is not delivered again.
conform_meeting() {
    fill meeting
    start_other meeting -readers 1 -max-errors 5
    plant meeting
    if wait "$other"; then fail 'a reader accepted a foreign message'; fi
    refuse_thrice meeting
    expect_deliveries meeting 1
}

# In a full queue a foreign message pushes out one of SBK's, and the length stays the same.
conform_limited() {
    run 0 limited -records 3 -settings x-max-length=5
    run 0 limited -records 10
    plant limited
    run 1 limited -records 10
    expect_text err 'drops messages'
    run 0 limited -readers 1 -records 4 -prefetch 1
    planted limited || fail 'writes pushed out a foreign message'
}

conform_borrowed() {
    plant borrowed
    rabbit_client take borrowed-0
    fill borrowed -overwrite true
    fill borrowed -recreate true -cleanup true
    expect_cleaned messages "$records" 0
    expect_cleaned queues 0 1
    expect_equal "$(rabbit_client exists borrowed-0)" true "the user's queue"
    fill made -persist true -cleanup true
    expect_cleaned queues 1 0
    expect_promise 'synced unless|without fsync'
    for queue in made-0 sbk.made:note sbk.made:runs sbk.made:readers; do
        expect_equal "$(rabbit_client exists "$queue")" false "whether $queue exists"
    done
}

conform_readers() {
    fill readers
    expect_promise "^the server's memory$"
    start_other readers -readers 1 -rate 5
    run 1 readers -readers 1 -records 1
    expect_text err "take each other's messages"
    end_other
}

conform_refusals() {
    bad_usage settings=no_such=Pa55 settings=frame_max=Pa55
    idle_option prefetch -writers 1 -prefetch 8
    idle_option recreate -writers 1 -readers 1 -recreate true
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
conform count verify async sync mixed paced rerun cleanup foreign intruder meeting limited \
    borrowed readers together cleanup_only quotes password ending batches bytes nodes options \
    refusals

start_proxy "$rabbit_port"
address=127.0.0.1:$proxy_port
survives_cut sbk.cut:borrowed
conform drip_start drip_cleanup

address=127.0.0.1:$rabbit_port
conform idle outage
