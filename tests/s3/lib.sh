# shellcheck shell=sh
# Shared by the S3 tests, which set $s3_url by starting a server.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
# shellcheck source=tests/s3/client.sh
. "$SBK_SRCDIR/tests/s3/client.sh"
need_json

pipeline() {
    ran=0
    sbk-run "$@" >stream || ran=$?
    [ "$ran" = 2 ] || sbk-perl -json <stream || :
    return "$ran"
}

# run STATUS BUCKET OPTION...: leaves the report in out, the diagnostics in err and the file stream.
run() {
    run_status=$1 run_bucket=$2
    shift 2
    expect_exit "$run_status" pipeline -class minio -url "$s3_url" -bucket "$run_bucket" "$@"
}

# expect_total OPERATION RECORDS BYTES
expect_total() {
    expect_json out "total(\"$1\") |
        .records == $2 and .bytes == $3 and .errors == 0 and .misses == 0"
}

# expect_error PATTERN: the run gave one line of explanation, and it matches.
expect_error() {
    expect_equal "$(grep -c '^sbk-run: ' err)" 1 "the number of error lines in: $(cat err)"
    expect_text err "$1"
}

# expect_counter NAME VALUE
expect_counter() {
    expect_json out "ending.counters[\"$1\"] == $2"
}

# start_scripted: sets $s3_url. The server adds a line of JSON to the file requests for each.
start_scripted() {
    background scripted.log python3 "$SBK_SRCDIR/tests/s3/scripted.py" port requests
    wait_until test -s port
    s3_url=http://127.0.0.1:$(cat port)
    rm port
    export SBK_S3_ACCESS_KEY=scripted-key SBK_S3_SECRET_KEY=scripted-secret
}

# expect_requests CONDITION: a jq condition on the requests since the last such check.
expect_requests() {
    expect_json requests "$1"
    : >requests
}

# expect_cleaned THINGS REMOVED LEFT
expect_cleaned() {
    expect_json out "ending.counters | (.[\"cleanup removed $1\"] // 0) == $2 and
        (.[\"cleanup left $1\"] // 0) == $3"
}

# start_proxy: sets $proxy_url, which leads to the server at $s3_url.
# shellcheck disable=SC2034 # for the caller
start_proxy() {
    background proxy.log python3 "$SBK_SRCDIR/tests/s3/proxy.py" port "${s3_url##*:}"
    wait_until test -s port
    proxy_url=http://127.0.0.1:$(cat port)
    rm port
}

# fault NAME PATTERN: see proxy.py.
fault() {
    rm -f struck released
    echo "$*" >fault
}
