# shellcheck shell=sh
# Conformance cases that only brokers have.
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"

# shellcheck source=tests/conformance/messages.sh
. "$SBK_SRCDIR/tests/conformance/messages.sh"

appends=true

# new_certificate NAME [OPTION...]
new_certificate() {
    owner=$1
    shift
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
        -subj "/CN=$owner" -keyout "$owner.key" -out "$owner.crt" "$@" 2>/dev/null
}

# Makes server.crt and server.key for 127.0.0.1, authority.crt, which signs them, and other.crt.
make_certificates() {
    need openssl
    new_certificate authority
    new_certificate other
    new_certificate server -CA authority.crt -CAkey authority.key \
        -addext subjectAltName=IP:127.0.0.1,DNS:127.0.0.1 -addext basicConstraints=CA:FALSE
}

# on_target must be pointing at a server that has those certificates, and asks for a client's.
conform_tls() {
    set -- -cert server.crt -key server.key
    fill tls "$@" -cacert authority.crt
    read_back tls "$@" -insecure true
    run 1 tls -records 1 "$@" -cacert other.crt
    run 1 tls -records 1 "$@"
    run 1 tls -records 1 -cacert authority.crt
}

# Only writers have a depth.
conform_async() {
    fill async -async-depth 8
    expect_stored async "$records"
    read_back async
    run 2 async -readers 1 -records 1 -async-depth 8
}

# Readers that ask for more than there is stop at the end, unless they follow.
conform_ending() {
    fill ending
    run 0 ending -readers 2 -records $((records * 2))
    expect_json out "total(\"$read_op\").records == $records and ending.reason == \"end-of-data\""
    run 1 ending -readers 1 -records $((records * 2)) -follow true -idletimeoutseconds 0.5
    expect_json out 'ending.reason == "idle-timeout"'
}

# Batches, depth and messages of many frames lose nothing, and each message has its own time.
conform_batches() {
    run 0 batches -writers 2 -readers 1 -records 400 -async-depth 16 -verify true \
        -size-distribution weighted:40=30,1000=9,200k=1
    expect_json out "total(\"$read_op\").bytes == total(\"$write_op\").bytes and
        total(\"end-to-end\").records == 400"
    # The depth is the writers' alone: a reader that waits has one read pending.
    expect_exit 0 on_target depth sbk -writers 1 -readers 1 -records 2 -rate 0.7 -async-depth 16 \
        -rq true -interval 1 -csv true
    expect_equal "$(sed 1d out | cut -d , -f 26 | sort -n | tail -n 1)" 1 'the most pending reads'
}

# The second node of two sees its own messages only.
conform_nodes() {
    run 0 nodes -writers 1 -readers 1 -records 12 -partition-count 2 -partition-index 1 \
        -cleanup-seconds 2
    expect_total end-to-end 12
    expect_json out 'finding("messages-lost") | not'
}

# An idle reader finds out that the server has frozen.
conform_idle() {
    at_exit 'signal_server CONT'
    fill idle
    : >stream
    (wait_until has_written && signal_server STOP) &
    freezer=$!
    run 1 idle -readers 1 -seconds 100 -stall-seconds 1
    wait "$freezer"
    signal_server CONT
    expect_text err 'no answer for 1 s'
}

# bad_usage OPTION...: each is one word, NAME=VALUE, and is refused without showing a secret.
bad_usage() {
    for option; do
        run 2 usage -records 1 "--$option"
        expect_no_text err Pa55
    done
}

# bad_address CLASS OPTION...: the same for addresses, which on_target would override.
bad_address() {
    bad_class=$1
    shift
    for option; do
        expect_exit 2 pipeline -class "$bad_class" -records 1 "--$option"
        expect_no_text err Pa55
    done
}

# idle_option NAME OPTION...: the run is refused, since the option NAME could have no effect.
idle_option() {
    idle_name=$1
    shift
    run 2 usage -records 1 "$@"
    expect_text err "-$idle_name has no effect"
}

conform_options() {
    run 2 t1,t2 -records 1
    expect_text err 'not a list'
    idle_option follow -writers 1 -follow true
    idle_option follow -writers 1 -readers 1 -follow true
    idle_option cleanup -readers 1 -cleanup true
    : >none.crt
    idle_option cacert -insecure true -cacert none.crt
}

# expect_promise PATTERN: what the latest run said that an acknowledged write has reached.
expect_promise() {
    expect_json out "first(.[] | select(.type == \"run\")).facts.acknowledged | test(\"$1\")"
}

# expect_cleaned THINGS REMOVED LEFT
expect_cleaned() {
    expect_json out "ending.counters |
        (.[\"cleanup removed $1\"] // 0) == $2 and (.[\"cleanup left $1\"] // 0) == $3"
}

other_has_records() {
    sbk-perl -json <other.stream | jq -es 'any(.[]; .type == "total" and .records > 0)'
}

launch_other() {
    background other.err sh -c 'exec sbk-run "$@" >other.stream' sh -size "$size" "$@"
    other=$pid
}

# start_other NAME OPTION...: an unrelated run goes on, as the process $other, until end_other.
start_other() {
    other_name=$1
    shift
    : >other.stream
    on_target "$other_name" launch_other -seconds 100 "$@"
    wait_until other_has_records
}

# Leaves that run's report in out.
end_other() {
    kill -TERM "$other"
    wait "$other" || :
    sbk-perl -json <other.stream >out || :
}

# While a run writes, others may write and read, and nobody removes anything.
conform_together() {
    start_other together -writers 1 -rate 30
    run 1 together -records 1 -recreate true
    expect_text err 'another run is using the topic'
    run 1 together -records 12 -cleanup true
    expect_text err 'another run is using the topic together, so its [0-9]+ messages were left'
    end_other
    expect_json out 'total("write").errors == 0'
    written=$(jq -s 'first(.[] | select(.type == "total")).records' out)
    expect_stored together $((written + 12))

    start_other beside -writers 1 -rate 30
    run 0 beside -readers 1 -records 12 -follow true -verify true
    expect_total "$read_op" 12
    end_other
}

conform_cleanup_only() {
    fill only -dataset set
    fill only
    run 0 only -dataset set -cleanup only
    expect_cleaned messages "$records" 0
    expect_stored only-set 0
    expect_stored only "$records"
    run 0 only -dataset set -cleanup only
    expect_cleaned messages 0 0
    run 0 only -cleanup only
    expect_stored only 0
}

# start_proxy PORT: sets $proxy_port, behind which proxy.py makes that server misbehave.
start_proxy() {
    proxy_port=$(free_port)
    background proxy.log python3 "$SBK_SRCDIR/tests/brokers/proxy.py" "$proxy_port" "$1"
    wait_until grep -q listening proxy.log
}

# Waits for the other run, which must end soon although bytes keep coming.
expect_prompt_end() {
    signalled=$(date +%s)
    wait "$other" || :
    [ $(($(date +%s) - signalled)) -lt 20 ] || fail 'a dripping server held the run'
    rm drip
}

# on_target must be pointing at the proxy, here and in the cases below.
conform_drip_start() {
    : >drip
    on_target drip launch_other -records 1 -stall-seconds 100 -cleanup-seconds 1
    wait_until grep -q dripping proxy.log
    kill -TERM "$other"
    expect_prompt_end
}

# The clean-up that follows a signal gets -stall-seconds, and a signal during one ends it.
conform_drip_cleanup() {
    start_other drip -writers 1 -rate 0.1 -cleanup true -stall-seconds 2
    : >drip
    kill -TERM "$other"
    expect_prompt_end
    expect_text other.err 'no answer for 2 s'
    : >drip
    on_target drip launch_other -cleanup only -stall-seconds 100 -cleanup-seconds 1
    sleep 1
    kill -TERM "$other"
    expect_prompt_end
}

# survives_cut TEXT: a clean-up loses its connection at the request with this text, and goes on.
survives_cut() {
    fill cut
    printf %s "$1" >./cut
    run 0 cut -cleanup only
    [ ! -e cut ] || fail 'the connection was not cut'
    expect_cleaned messages "$records" 0
    expect_stored cut 0
}
