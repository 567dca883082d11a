# shellcheck source=tests/brokers/lib.sh
. "$SBK_SRCDIR/tests/brokers/lib.sh"
# shellcheck source=tests/servers/nats.sh
. "$SBK_SRCDIR/tests/servers/nats.sh"
need_driver nats
fanout=true
quoted_name="a'b\"c\`d;--\$(e)\\f%s"

on_target() {
    name=$1
    shift
    "$@" -class "$class" -uri "nats://sbk:$password@127.0.0.1:$nats_port" -topic "$name"
}

stored() {
    nats_stream "$1" | jq '.state.messages // 0'
}

# A work queue, from which even a reader would remove the message.
plant() {
    nats_request "\$JS.API.STREAM.CREATE.$1" \
        "{\"name\": \"$1\", \"subjects\": [\"$1\"], \"retention\": \"workqueue\"}"
    nats_request "$1" precious
}

planted() {
    [ "$(stored "$1")" = 1 ] &&
        nats_request "\$JS.API.STREAM.MSG.GET.$1" '{"seq": 1}' |
        jq -e '.message.data | @base64d == "precious"'
}

conform_refusals() {
    for subject in 'two words' 'a.>' 'a..b' "\$JS.API.STREAM.DELETE.count"; do
        run 2 "$subject" -records 1
    done
    bad_usage settings=no_such=Pa55 settings=io_buf_size=Pa55 cacert=absent
    run 1 large -records 1 -size 2M
    expect_json out 'total("write") | .records == 0 and .errors == 1'
    run 1 absent -readers 1 -records 1
    expect_text err 'no stream stores the subject absent'
    nats_request "\$JS.API.STREAM.CREATE.small" \
        '{"name": "small", "subjects": ["small"], "max_msgs": 5, "discard": "new"}'
    run 0 small -records 10 -async-depth 4 -max-errors 5 -cleanup true
    expect_json out 'total("write") | .records == 5 and .causes.refused == 5'
    nats_stream small | jq -e '.state.messages == 0 and .config.max_msgs == 5'
    for option in memory=true replica=3 max-bytes=1M; do
        run 1 large -records 1 "--$option"
        expect_text err "is not as -${option%=*} asks"
    done
    run 0 large -records 1 -memory true -max-bytes 1M -recreate true
    run 0 large -records 1 -memory true -max-bytes 1M
}

# In a stream that SBK makes, and in a work queue that it finds.
conform_between() {
    nats_request "\$JS.API.STREAM.CREATE.work" \
        '{"name": "work", "subjects": ["work"], "retention": "workqueue"}'
    for subject in between work; do
        fill "$subject"
        nats_request "$subject" precious
        fill "$subject" -overwrite true
        fill "$subject" -cleanup true
        expect_stored "$subject" $((records * 3 + 1))
    done
}

# A stream that listens in shows what core NATS was sent.
conform_core() {
    fill core
    class=nats
    fill core -async-depth 8 -settings io_buf_size=64k
    wait_until has_stored core $((records * 2))
    run 1 foreign -records 1
    planted foreign || fail 'core NATS changed a stream'
}

has_stored() {
    [ "$(stored "$1")" = "$2" ]
}

class=natsstream
make_certificates
start_nats --user sbk --pass "$password" --tlsverify --tlscert server.crt --tlskey server.key \
    --tlscacert authority.crt
conform tls

start_nats --user sbk --pass "$password"
conform count verify async sync mixed paced rerun cleanup foreign quotes password ending batches \
    between nodes refusals idle core

class=nats
start_nats --user sbk --pass "$password"
conform mixed paced batches outage

class=natsstream
start_nats --user sbk --pass "$password"
conform outage
