# shellcheck shell=sh
# A private NATS server with JetStream on loopback. Source this after tests/lib.sh.

# start_nats [OPTION...]: sets $nats_port and $server_pid.
# shellcheck disable=SC2034,SC2154 # results are for the caller; background sets $pid
start_nats() {
    need nats-server python3
    nats_port=$(free_port)
    background "nats.$nats_port.log" nats-server -a 127.0.0.1 -p "$nats_port" -js \
        -sd "nats.$nats_port" "$@"
    server_pid=$pid
    wait_until grep -q 'Server is ready' "nats.$nats_port.log"
}

# nats_request SUBJECT BODY: prints the reply. It logs in as sbk with $password, if that is set.
nats_request() {
    python3 "$SBK_SRCDIR/tests/brokers/nats_request.py" "$nats_port" "${password:-}" "$@"
}

# nats_stream SUBJECT: prints the description of the stream that stores it.
nats_stream() {
    # shellcheck disable=SC2016 # the dollar is part of the subject
    nats_request '$JS.API.STREAM.LIST' "$(jq -nc --arg subject "$1" '{$subject}')" |
        jq '.streams[0]'
}
