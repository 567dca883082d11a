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
    "$@" -class "$class" -uri "nats://sbk:$password@127.0.0.1:${port:-$nats_port}" \
        -topic "$name"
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
        expect_cleaned messages $((records * 3)) 1
        expect_stored "$subject" 1
    done
}

# Writes would push out a message from the middle of a stream, or one of another subject.
conform_limited() {
    fill limited -max-bytes 2M
    expect_promise 'page cache.*without fsync'
    nats_request limited precious
    fill limited -overwrite true
    run 1 limited -records 1000
    expect_text err "is not SBK's alone"
    expect_stored limited $((records * 2 + 1))
    nats_request "\$JS.API.STREAM.CREATE.wide" \
        '{"name": "wide", "subjects": ["wide.*"], "max_msgs": 5}'
    nats_request wide.orders precious
    run 1 wide.sbk -records 10 -recreate true
    expect_text err 'would push out'
    expect_stored wide.orders 1
}

# A stream that is not SBK's keeps everything but SBK's messages.
conform_borrowed() {
    nats_request "\$JS.API.STREAM.CREATE.lent" '{"name": "lent", "subjects": ["lent.*"]}'
    nats_request lent.orders precious
    fill lent.sbk -overwrite true -cleanup true
    expect_cleaned messages "$records" 0
    expect_cleaned streams 0 1
    expect_stored lent.orders 1
    fill made -memory true -cleanup true
    expect_promise "^the server's memory$"
    expect_cleaned streams 1 0
    expect_equal "$(nats_stream made)" null "SBK's stream"
}

conform_two_mixed() {
    start_other pair -writers 1 -readers 1 -rate 30
    for readers in 0 1; do
        run 1 pair -writers 1 -readers "$readers" -records 12
        expect_text err "take each other's messages"
    done
    run 0 pair -writers 1 -readers 1 -records 12 -dataset apart
    end_other
}

conform_core_options() {
    for option in memory=true replica=3 max-bytes=1M recreate=true cleanup=true cluster=c; do
        idle_option "${option%=*}" "--$option"
    done
    bad_usage token=Pa55
    server=127.0.0.1:$nats_port
    bad_address nats uri=Pa55@ "uri=127.0.0.1,Pa55@$server" "uri=$server?token=Pa55"
}

conform_token() {
    for uri in "$password@127.0.0.1:$nats_port" "nats://$password@127.0.0.1:$nats_port"; do
        expect_exit 0 pipeline -class nats -uri "$uri" -records 1
        expect_hidden
    done
    expect_exit 1 pipeline -class nats -uri "x$password@127.0.0.1:$nats_port" -records 1
    expect_hidden
}

# The first server of each list is down.
conform_list() {
    down=127.0.0.1:$(free_port) up=127.0.0.1:$nats_port
    for login in "sbk:$password@" "nats://sbk:$password@"; do
        expect_exit 0 pipeline -class nats -uri "$login$down,$login$up" -records 1
        expect_hidden
    done
    for uri in "a:Pa55@$down,b:Pa55@$up" "a:Pa55@$down,$up" "nats://$down,nats://a:Pa55@$up"; do
        bad_address nats "uri=$uri"
        expect_text err 'the same login'
    done
}

# A login that may use nothing but its subject and its inboxes still works.
conform_restricted() {
    run 0 narrow -writers 1 -readers 1 -records 12
    expect_json out 'finding("unclaimed") and total("end-to-end").records == 12'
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
conform count verify async sync mixed paced rerun cleanup foreign quotes password ending batches bytes \
    between limited borrowed together two_mixed cleanup_only nodes options refusals idle core

class=natsstream
start_proxy "$nats_port"
port=$proxy_port
survives_cut STREAM.PURGE
conform drip_start drip_cleanup
port=

class=nats
start_nats --user sbk --pass "$password"
conform mixed paced batches two_mixed core_options list outage

start_nats --auth "$password"
conform token

cat >narrow.conf <<END
authorization {users = [{user: sbk, password: "$password",
    permissions: {publish: ["narrow", "\$JS.API.>"], subscribe: ["narrow", "_INBOX.>"]}}]}
END
start_nats -c narrow.conf
conform restricted

class=natsstream
start_nats --user sbk --pass "$password"
conform outage
