# All fifteen operations on MinIO, and what can be asked of an upload.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
# shellcheck source=tests/s3/cases.sh
. "$SBK_SRCDIR/tests/s3/cases.sh"
start_minio

check_object_operations objects
check_tag_operations tags
check_bucket_operations made
check_multipart parts
check_odd_keys odd

case_of "empty objects"
run 0 empty -records 3 -size 0 -checksum crc32
expect_total put 3 0
run 0 empty -readers 1 -records 3 -verify-read-size true
expect_total get 3 0
run 1 empty -readers 1 -records 3 -read-operation range-get
expect_error 'longer than -range-offset'
run 0 empty -records 3 -write-operation delete
expect_count empty 0

case_of "the server accepts and keeps each checksum"
for algorithm in crc32 crc32c crc64nvme sha1 sha256; do
    run 0 sums -records 3 -size-distribution weighted:7=1,100001=1,5000003=1 -prefix "$algorithm" \
        -checksum "$algorithm" -sign-payload true
    run 0 part-sums -records 1 -size 6M -part-size 5M -checksum "$algorithm" -cleanup true
    expect_total put 1 6291456
done
client objects sums >found
expect_json found 'length == 15 and all(.headers["x-amz-checksum-" + (.key | split("/")[0])]) and
    all(.[] | select(.key | startswith("crc32/")); .headers["x-amz-checksum-crc32"] == .crc32)'

case_of "encryption, and headers that must be signed"
run 0 sealed -records 1 -sse-enabled true -extra-headers 'X-Amz-Meta-Note=two  words,X-Trace=1'
expect_json out 'finding("sse-ignored") | not'
client objects sealed >found
expect_json found '.[0].headers | .["x-amz-server-side-encryption"] == "AES256" and
    .["x-amz-meta-note"] == "two words"'
run 0 sealed -records 2 -write-mix put=1,copy=1 -size 6M -part-size 5M -sse-enabled true
expect_json out 'finding("sse-ignored") | not'

case_of "the bucket in the host name"
s3_url=http://localhost:${s3_url##*:}
run 0 virtual -records 2 -addressing virtual
run 0 virtual -readers 1 -records 2 -addressing virtual -verify true
expect_count virtual 2
