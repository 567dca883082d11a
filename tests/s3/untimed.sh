# Set-up and clean-up, through a proxy that spoils some of their requests.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
start_proxy

# through STATUS BUCKET OPTION...
through() {
    run "$@" -url "$proxy_url"
    [ -s struck ] || fail "the fault never struck"
}

case_of "every untimed request is tried again"
fault busy-once '^(HEAD|GET|POST|DELETE)|^PUT /flaky(\?|$|/sbk-warmup)'
through 0 flaky -records 3 -dataset set -versioning-enabled true -warmup-requests 1 \
    -warmup-operation put-get -cleanup true
expect_cleaned objects 3 0
expect_cleaned buckets 1 0
expect_json out 'ending.counters | .retries == null and .["untimed retries"] > 8'

case_of "keys that a batch refuses for a while"
run 0 batch -records 1100 -size 40 -async-depth 8 -dataset set
fault keys-AccessDenied '^POST'
through 1 batch -dataset set -cleanup only
expect_error '1100 objects are left.*AccessDenied'
expect_cleaned objects 0 1100
fault keys-InternalError-once '^POST'
through 0 batch -dataset set -cleanup only
expect_cleaned objects 1100 0
expect_count batch 0

case_of "an object that cannot be read is neither removed nor passed over in silence"
run 0 unread -records 3 -dataset set
fault denied '^GET /unread/.*1$'
through 1 unread -dataset set -records 3
expect_error 'cannot tell whether SBK wrote'
through 1 unread -dataset set -cleanup only
expect_cleaned objects 2 1

case_of "-cleanup only creates nothing, and needs to be told what to remove"
run 0 absent -dataset set -cleanup only
run 2 absent -cleanup only
expect_error 'needs the -dataset or the -run-id'
run 0 byid -records 2 -run-id 7
run 0 byid -records 3 -run-id 8
run 0 byid -run-id 7 -cleanup only
expect_count byid 3

# stop_within SECONDS: SIGTERM ends the run in the background, with the driver's help.
stop_within() {
    before=$(date +%s)
    kill "$pid"
    wait "$pid" || :
    [ $(($(date +%s) - before)) -le "$1" ] || fail "it went on for more than $1 s"
    ! grep -aq 'gave up on' log || fail "the engine had to give up on the driver"
}

# interrupt SECONDS BUCKET OPTION...: the same for a new run, once the fault strikes it.
interrupt() {
    limit=$1
    shift
    rm -f struck
    background log sbk-run -class minio -url "$proxy_url" -seconds 60 -stall-seconds 0 -bucket "$@"
    wait_until test -s struck
    stop_within "$limit"
}

case_of "a stop while the bucket is being made leaves none"
fault late '^PUT /early$'
interrupt 20 early -cleanup true
client buckets >all
expect_no_text all '^(early|absent|flaky)$'

case_of "a server that drips holds neither start-up nor clean-up"
fault drip '^GET'
through 1 byid -readers 1 -stall-seconds 0.5
expect_error 'did not finish its reply'
interrupt 4 byid -readers 1
fault drip '^GET /byid/sbk-warmup'
interrupt 15 byid -warmup-requests 1 -warmup-operation get
expect_count byid 3
fault drip '^POST'
background log sbk-run -class minio -url "$proxy_url" -bucket dripping -rate 0.1 -seconds 60 \
    -stall-seconds 0 -cleanup true
has_object() {
    [ -n "$(client keys dripping)" ]
}
wait_until has_object
stop_within 25
grep -aq '1 objects are left' log || fail "it does not say what is left"
