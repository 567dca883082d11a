# shellcheck shell=sh
# Conformance cases that only brokers have.
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"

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
