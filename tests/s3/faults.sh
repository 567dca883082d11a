# What real servers will not do on demand.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
start_scripted

# expect_cause OPERATION CAUSE: the one operation failed, for that reason.
expect_cause() {
    expect_json out "total(\"$1\") | .records == 0 and .bytes == 0 and .causes == {\"$2\": 1}"
}

case_of "errors are counted by status and code, and carry the request id"
run 1 slowdown -records 1
expect_cause put "503 SlowDown"
expect_error '503 SlowDown.*REQ-42'
expect_requests 'map(select(.method == "PUT")) | length == 1'
run 1 denied -records 1 -retry-max-attempts 3
expect_cause put "403 AccessDenied"
expect_no_text err "scripted-key|$(printf '\302\233')"
expect_requests 'map(select(.method == "PUT")) | length == 1'
run 1 endlesserror -records 1
expect_cause put 500
run 1 moved -records 1
expect_error 'use -region eu-west-3'

case_of "retries are inside one sample"
for fault in slowdown throttle requesttimeout; do
    run 0 "$fault-2" -records 2 -retry-max-attempts 3 -retry-backoff-ms 20 -async-depth 2
    expect_total put 2 8192
    expect_counter retries 4
    expect_json out 'total("put").latency_ns.min >= 40e6'
done
run 1 slowdown-3 -records 1 -retry-max-attempts 3
expect_error 'after 3 attempts'

case_of "backoff doubles up to its cap, and jitter shortens it"
: >requests
run 0 slowdown-12 -records 1 -retry-max-attempts 13 -retry-backoff-ms 10 \
    -retry-strategy exponential -retry-max-backoff-ms 40
expect_json out 'total("put").latency_ns.min | within(430e6; 20e9)'
# shellcheck disable=SC2016 # jq's variable
expect_requests 'map(select(.method == "PUT").time) as $t |
    $t[1] - $t[0] >= 0.01 and $t[2] - $t[1] >= 0.02 and $t[3] - $t[2] >= 0.04'
run 0 slowdown-1 -records 64 -async-depth 64 -retry-max-attempts 2 -retry-backoff-ms 600 \
    -retry-jitter true
expect_requests 'map(select(.method == "PUT")) | group_by(.key) | map(.[1].time - .[0].time) |
    min < 0.5 and max > 0.3'

case_of "an error inside a 200"
run 1 hidden -records 1 -write-operation copy
expect_cause copy "200 InternalError"
run 1 blank -records 1 -write-operation copy
expect_cause copy "bad reply"
run 0 hidden-1 -records 1 -write-operation copy -retry-max-attempts 2
expect_total copy 1 1000

case_of "no operation takes an <Error> or a web page for success"
echo a,1000 >one.csv
for bucket in errorbody portal; do
    for words in put 'put -size 6M -part-size 5M' "bucket-delete -bucket-targets $bucket" \
        "bucket-create -bucket-prefix $bucket -cleanup-created-buckets false"; do
        # shellcheck disable=SC2086 # a list of words
        run 1 "$bucket" -records 1 -write-operation $words
        expect_json out "total(\"${words%% *}\") | .records == 0 and .errors == 1"
    done
    for op in update copy tag-set tag-delete get range-get stat tag-get; do
        run 1 "$bucket" -records 1 -mix "$op=1" -object-file one.csv -tagging-enabled true \
            -tagging-tags a=b
        expect_json out "total(\"$op\") | .records == 0 and .errors == 1"
    done
    run 1 "$bucket" -records 1 -write-operation delete -overwrite true
    expect_json out 'total("delete") | .records == 0 and .errors == 1'
done
run 1 noetag -records 1
expect_cause put "bad reply"

case_of "a body cut short"
run 1 cut -readers 1 -records 1
expect_cause get "body cut short"
run 0 cut-1 -records 1 -dataset set -size 200k
run 0 cut-1 -readers 1 -records 1 -dataset set -keys 1 -verify true -retry-max-attempts 2
expect_total get 1 204800
run 0 cutlist-1 -readers 1 -once true -seconds 60 -retry-max-attempts 2
expect_total get 8 8000

case_of "wrong ranges"
run 1 norange -readers 1 -records 1 -read-operation range-get -size 10
expect_cause range-get "range ignored"
run 1 shifted -readers 1 -records 1 -read-operation range-get -size 10
expect_cause range-get "wrong range"

case_of "a reset, and a stall in either direction"
run 1 reset -records 1
expect_cause put "connection lost"
run 0 reset-1 -records 1 -size 5M -retry-max-attempts 2
expect_total put 1 5242880
run 1 stall -readers 1 -records 1 -stall-seconds 0.5
expect_cause get timeout
run 1 deaf -records 1 -size 200M -write-timeout-ms 300 -stall-seconds 0
expect_cause put timeout
run 0 stall-1 -records 1 -read-timeout-ms 1000 -retry-max-attempts 5
expect_total put 1 4096

case_of "a slow body is no stall, and is awaited at the end of a run"
run 0 trickle -readers 1 -seconds 0.3 -stall-seconds 1.5 -cleanup-seconds 1.5
expect_total get 1 4000000

case_of "closed keep-alive connections"
run 0 hangup -records 300 -size 100k
expect_total put 300 30720000
expect_counter connections 300
run 0 reset-1 -records 20 -size 100k -warmup-requests 1
expect_counter "resent on a new connection" 20

case_of "listings"
run 0 emptypage -readers 1 -once true -seconds 60
expect_total get 2 2000
for fault in 'stuck:same page' 'nocursor:where it goes on' html:DOCTYPE 'endless:32 MiB' \
    deep:nested 'longtext:8 KiB' 'longtag:1 MiB'; do
    run 1 "${fault%:*}" -readers 1 -records 1
    expect_error "${fault#*:}"
done

case_of "a delete waits for the read of its object"
: >requests
run 0 trickle -object-file one.csv -mix get=1,delete=1 -seconds 60 -async-depth 2
expect_total delete 1 0
expect_json out 'finding("targets-exhausted")'
expect_requests 'map(select(.key == "a")) | .[-1].method == "DELETE" and
    (map(select(.method == "GET")) | length == 1) and .[-1].time - .[-2].time > 2'

case_of "only the part that failed is sent again"
: >requests
run 0 badpart-1 -records 1 -size 11M -part-size 5M -mpu-concurrent-parts 2 -retry-max-attempts 2
expect_total put 1 11534336
expect_requests 'map(.query.partNumber // empty) | sort == ["1", "2", "2", "3"]'

case_of "a failed upload is aborted"
aborted='(map(select(.query.uploads == "" and .method == "POST")) | length) ==
    (map(select(.method == "DELETE").query.uploadId // empty) | unique | length)'
run 1 badpart -records 1 -size 31M -part-size 5M -mpu-concurrent-parts 2
expect_cause put "500 InternalError"
expect_requests "$aborted and last.method == \"DELETE\""
run 1 hidden -records 1 -size 6M -part-size 5M
expect_cause put "200 InternalError"
expect_requests "$aborted"
run 1 lostcreate -records 1 -size 6M -part-size 5M
expect_requests "$aborted"
run 1 stallpart -seconds 0.2 -cleanup-seconds 0.5 -size 11M -part-size 5M -async-depth 2
expect_requests "$aborted and last.method == \"DELETE\""

case_of "a login that may not list uploads can clean up after its own run"
run 0 restricted -records 1 -cleanup true
run 1 restricted -records 1 -cleanup true -dataset set -overwrite true
expect_error 'cannot remove unfinished uploads.*AccessDenied'
