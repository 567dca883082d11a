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

# watch_reads: the file struck gets a line for each object that is read through $proxy_url.
watch_reads() {
    fault watched '^GET /[^/?]*/(?!(.*/)?sbk-description)'
}

# expect_read_once BUCKET FOLDER OPTION...: one pass reads and verifies just what is in the folder.
expect_read_once() {
    once_bucket=$1 once_folder=$2
    shift 2
    watch_reads
    run 0 "$once_bucket" -url "$proxy_url" -readers 2 -once true -seconds 60 -verify true "$@"
    client keys "$once_bucket" "$once_folder" | sed "s|^|GET /$once_bucket/|" | sort >expected
    sort struck | diff expected - || fail "a pass did not read each object once"
}

# run_nodes COUNT BUCKET OPTION...: a run under sbk-aggregate, whose report is left in out.
run_nodes() {
    nodes_count=$1 nodes_bucket=$2
    shift 2
    rm -f listener.log
    sbk-aggregate -listen 0 -clients "$nodes_count" >stream 2>listener.log &
    listener=$!
    at_exit "end_child $listener"
    wait_until grep -q 'listening on' listener.log
    for node in $(seq "$nodes_count"); do
        background "node$node.log" sbk -class minio -url "$s3_url" -bucket "$nodes_bucket" \
            -connect "$(sed -n 's/.*listening on //p' listener.log)" -node-name "node$node" "$@"
    done
    wait "$listener" || fail "the nodes failed: $(tail -n 3 listener.log node*.log)"
    expect_exit 0 sbk-perl -json stream
}

# start_partition INDEX COUNT BUCKET OPTION...: writes the stream partINDEX.sbk; sets $pid.
start_partition() {
    part_index=$1 part_count=$2 part_bucket=$3
    shift 3
    sbk-run -class minio -url "$s3_url" -bucket "$part_bucket" -partition-index "$part_index" \
        -partition-count "$part_count" "$@" >"part$part_index.sbk" &
    pid=$!
    at_exit "end_child $pid"
}

# finish_partitions PID...: leaves the reports of all in out.
finish_partitions() {
    for each; do wait "$each" || fail "a partition failed"; done
    for each in part*.sbk; do sbk-perl -json "$each"; done >out
    rm part*.sbk
}

# done_by_all OPERATION: prints how many the reports in out have counted.
done_by_all() {
    jq -s "map(select(.type == \"total\" and .op == \"$1\").records) | add // 0" out
}

# expect_churned BUCKET FOLDER BEFORE: nothing missed or ran out, and the objects add up.
expect_churned() {
    expect_json out '(map(select(.type == "total")) | all(.misses == 0 and .errors == 0)) and
        (map(select(.type == "end")) | length > 0 and all(.reason == "seconds")) and
        (finding("targets-exhausted") | not)'
    expect_count "$1" $(($3 + $(done_by_all put) - $(done_by_all delete))) "$2"
}
