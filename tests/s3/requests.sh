# What goes over the wire, as a recording server sees it.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
start_scripted
first_url=$s3_url
start_scripted
echo a,1000 >one.csv

case_of "headers"
run 0 plain -records 1 -extra-headers x-emc-namespace=ns1,User-Agent=probe
expect_requests 'length == 2 and all(.headers | .["x-emc-namespace"] == "ns1" and
    .["user-agent"] == "probe" and .["x-amz-content-sha256"] == "UNSIGNED-PAYLOAD" and
    .expect == null and
    (.authorization | test("SignedHeaders=host;x-amz-content-sha256;x-amz-date;x-emc-namespace,")))'
run 0 plain -records 1 -sign-payload true
expect_requests 'all(.headers["x-amz-content-sha256"] | test("^[0-9a-f]{64}$"))'

case_of "the slowest operations carry their key and request id"
expect_json out 'ending.slowest[0] | .request_id == "REQ-42" and (.key | startswith("plain-"))'

case_of "a dataset and an object file need no listing"
run 0 plain -readers 1 -records 4 -dataset set -keys 2
run 0 plain -readers 1 -records 1 -object-file one.csv
expect_requests 'map(select(.method == "GET").key) | unique ==
    ["a", "sbk-dataset.set/000000000000", "sbk-dataset.set/000000000001", "sbk-description.set"]'

case_of "ranges"
ranges() {
    run 0 plain -readers 1 -object-file one.csv -read-operation range-get "$@"
    jq -r '.headers.range // empty | ltrimstr("bytes=")' requests >ranges
    : >requests
}
ranges -records 2 -size 50 -range-offset 7
expect_equal "$(xargs <ranges)" "7-56 7-56"
ranges -records 4 -range-length 100 -range-offset 10 -range-window-length 350 \
    -range-alignment 120 -range-offset-distribution sequential
expect_equal "$(xargs <ranges)" "10-109 130-229 250-349 10-109"
ranges -records 100 -range-length 400 -range-alignment 300 -range-offset-distribution random
expect_equal "$(sort -u ranges | xargs)" "0-399 300-699 600-999"

case_of "a copy over 5 GiB goes in parts"
echo 'big one,6442450945,v+1' >big.csv
run 0 plain -records 1 -write-operation copy -object-file big.csv -part-size 5G
expect_total copy 1 6442450945
expect_requests 'map(select(.query.partNumber).headers) |
    map(.["x-amz-copy-source-range"]) == ["bytes=0-5368709119", "bytes=5368709120-6442450944"] and
    all(.["x-amz-copy-source"] == "/plain/big%20one?versionId=v%2B1")'

case_of "endpoints"
second_url=$s3_url
s3_url="$first_url, ${first_url#*//}/,$second_url"
run 0 plain -writers 4 -records 8 -size 10 -endpoint-metrics true
for url in "$first_url" "$second_url"; do
    expect_counter "$url operations" 4
    expect_counter "$url bytes" 40
done
expect_counter connections 4
expect_requests 'map(select(.method == "PUT")) | group_by(.server) | map(length) == [4, 4]'
sbk-perl -json -by endpoint <stream >rows
expect_json rows 'map(select(.type == "total" and .endpoint).records) == [4, 4]'
run 0 plain -writers 1 -async-depth 2 -records 8
expect_requests 'map(select(.method == "PUT").server) | unique | length == 2'
dead=127.0.0.1:$(free_port)
s3_url=$first_url,$dead
run 0 plain -records 1
run 1 plain -records 1 -endpoint-preflight all
expect_error "$dead"
s3_url=$first_url

case_of "connections are kept, and limited on request"
: >requests
run 0 plain -records 200 -async-depth 20
expect_requests 'map(select(.method == "PUT").client) | unique | length | within(2; 20)'
run 0 plain -writers 2 -records 100 -async-depth 20 -http-max-requests 6
expect_requests 'map(select(.method == "PUT").client) | unique | length <= 6'

case_of "bad usage is refused before any request"
refused() {
    pattern=$1
    shift
    run 2 plain -records 1 "$@"
    expect_error "$pattern"
    expect_no_text err hunter2
}
refused '5 MiB to 5 GiB' -part-size 1M
refused 'needs -part-size' -mpu-concurrent-parts 2
refused 'cannot be combined' -part-size 5M -mpu-concurrent-parts 2 -checksum sha1
refused 'raise -part-size' -part-size 5M -size 100G
refused 'needs -bucket-targets' -write-operation bucket-delete
refused 'need -tagging-tags' -write-operation tag-set
refused 'item 2 is not' -extra-headers a=b,hunter2
refused 'control character' -extra-headers "$(printf 'a=hunter2\r\nb: c')"
refused 'cannot set host' -extra-headers Host=hunter2
refused 'version 2' -list-api-version 1 -list-fetch-owner true
refused 'auth-version' -auth-version 2
refused 'needs a host name' -addressing virtual
refused 'too long' -prefix "$(printf %01000d 0)"
refused 'UTF-8' -prefix "$(printf 'caf\351')"
refused 'one.csv' -readers 1 -object-file one.csv -run-manifest ./one.csv
refused 'memory' -async-depth 1024 -size 4M
(s3_url=http://user:hunter2@${first_url#*//} && refused 'cannot hold a login')
(s3_url=$first_url/bucket && refused 'use -bucket')
(s3_url=ftp://${first_url#*//} && refused 'neither http')
run 2 a/b -records 1
expect_error 'give a folder with -prefix'
expect_equal "$(cat requests)" ""
