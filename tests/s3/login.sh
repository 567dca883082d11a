# Where credentials come from, and a first run that goes wrong.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
need faketime
start_minio
key=$SBK_S3_ACCESS_KEY secret=$SBK_S3_SECRET_KEY
temporary=$(client temporary)

expect_hidden() {
    for hidden; do
        ! grep -aF -e "$hidden" out err stream || fail "$hidden is shown"
    done
}

case_of "one line says why"
run 1 first -records 1 -secret wrong-secret
expect_error 'secret key is wrong.*request id [0-9A-F]+'
expect_hidden wrong-secret
run 1 first -records 1 -key nobody -secret wrong-secret
expect_error 'does not know this access key'
run 1 first -readers 1
expect_error "has no bucket 'first'"
expect_exit 1 env FAKETIME_DONT_FAKE_MONOTONIC=1 ASAN_OPTIONS=verify_asan_link_order=0 \
    faketime -f -1h sbk-run -class minio -url "$s3_url" -records 1
expect_error 'clock is too far'
run 1 first -records 1 -url "https://${s3_url#*//}"
expect_error 'use http://'
run 1 first -records 1 -url "127.0.0.1:$(free_port)"
expect_error 'cannot connect'

case_of "the manifest has the settings and no secret"
run 0 first -records 1 -checksum crc32c -extra-headers x-emc-namespace=tenant-nine \
    -run-manifest manifest
expect_json manifest '.[0] | .operations == ["put"] and .options.checksum == "crc32c" and
    .options.bucket == "first" and .extra_header_names == ["x-emc-namespace"]'
expect_no_text manifest "$key|$secret|tenant-nine|127.0.0.1"
expect_hidden "$key" "$secret" tenant-nine
run 2 first -records 1 -run-manifest absent/manifest
expect_error 'absent/manifest'
run 0 first -records 1 -run-manifest manifest
cp stream saved
run 2 first -records 1 -run-manifest saved
expect_error 'saved would replace'
sbk-perl saved >/dev/null

unset SBK_S3_ACCESS_KEY SBK_S3_SECRET_KEY
case_of "no credentials"
run 1 first -records 1
expect_error 'no credentials were found'
run 2 first -records 1 -key "$key"
expect_error 'has no secret'

case_of "options and the environment"
run 0 first -records 1 -key "$key" -secret "$secret"
expect_exit 0 env AWS_ACCESS_KEY_ID="$key" AWS_SECRET_ACCESS_KEY="$secret" \
    AWS_ENDPOINT_URL="$s3_url" http_proxy="http://127.0.0.1:$(free_port)" \
    sbk-run -class s3 -records 1
# shellcheck disable=SC2086,SC2163 # a list of assignments
(export $temporary && run 0 first -records 1 && expect_hidden "$AWS_SESSION_TOKEN")
(export AWS_ACCESS_KEY_ID=other AWS_SECRET_ACCESS_KEY=other AWS_SESSION_TOKEN=other &&
    run 0 first -records 1 -key "$key" -secret "$secret")

case_of "profiles, as Windows saves them"
mkdir .aws
{
    printf '\357\273\277[default]\r\naws_access_key_id=%s\r\n' "$key"
    printf '# aws_secret_access_key = old\r\nAWS_SECRET_ACCESS_KEY = %s \r\n\r\n' "$secret"
    printf '[broken]\r\naws_access_key_id=%s\r\naws_secret_access_key=wrong\r\n[brief]\r\n' "$key"
    echo "$temporary" | tr ' ' '\n'
} >.aws/credentials
run 0 first -records 1
expect_hidden "$key" "$secret"
expect_exit 0 env AWS_SESSION_TOKEN=of-no-key sbk-run -class s3 -url "$s3_url" -records 1
run 0 first -records 1 -profile brief
(export AWS_PROFILE=broken && run 1 first -records 1)
run 2 first -records 1 -profile absent
expect_error "no profile 'absent'"

case_of 'an empty value means none, as in Java SBK'
expect_exit 0 sbk -class s3 -url "$s3_url" -checksum '' -object-file '' -run-manifest '' -records 1
