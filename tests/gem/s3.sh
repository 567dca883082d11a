# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
need_driver s3
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_sshd
# shellcheck disable=SC2119 # plain HTTP
start_minio
secret=$SBK_S3_SECRET_KEY

ask_minio() {
    curl -sS --aws-sigv4 aws:amz:us-east-1:s3 -u "sbk-tester:$secret" \
        -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$s3_url/$1"
}

# Every version in the bucket as key,size: a key that was written twice appears twice.
list_versions() {
    ask_minio 'many?prefix=sbk-dataset.&versions=' |
        python3 -c 'import sys, xml.etree.ElementTree as tree
for version in tree.parse(sys.stdin).findall("{*}Version"):
    print(version.findtext("{*}Key"), version.findtext("{*}Size"), sep=",")'
}

s3_gem() {
    gem -class s3 -url "$s3_url" -bucket many -size 8k "$@"
}

case_of "four nodes fill a data set with the controller's credentials, each key once"
expect_run 0 s3_gem -nodes '127.0.0.[1-4]' -dataset d -writers 3 -totalrecords 203 \
    -versioning-enabled true
expect_records 203
list_versions >versions
expect_equal "$(wc -l <versions)" 203 "the number of versions"
expect_equal "$(sort -u versions | wc -l)" 203 "the number of keys"
! grep -raq "$secret" stream err hosts || fail "the secret shows"

case_of "three nodes read and verify all of it"
expect_run 0 s3_gem -nodes '127.0.0.[2-4]' -dataset d -readers 2 -once true -verify true
expect_records 203

case_of "a secret in remote stderr is hidden"
echo "echo 'the key is $secret' >&2" >hosts/127.0.0.4/profile
expect_run 0 s3_gem -nodes 127.0.0.4 -dataset d -readers 1 -records 1
expect_text err '^sbk-gem: 127.0.0.4: the key is'
expect_no_text err "$secret"

case_of "endpoints are spread over the cluster, and cleanup waits for every node"
expect_run 0 s3_gem -nodes '127.0.0.[1-2]' -writers 1 -records 20 -bucket spread -cleanup true \
    -url "$s3_url,http://localhost:${s3_url##*:}"
sbk-perl -json true -by endpoint <stream >report
expect_json report 'map(select(.type == "total" and .endpoint != null).records) == [20, 20]'
ask_minio spread >left
expect_text left NoSuchBucket

case_of "all nodes use a lone object, but only one deletes it"
head -n 1 versions >one
expect_run 0 s3_gem -nodes '127.0.0.[1-3]' -object-file one -readers 1 -totalrecords 30
expect_records 30
expect_run 0 s3_gem -nodes '127.0.0.[1-3]' -object-file one -write-operation update -totalrecords 3
expect_records 3
tail -n 1 versions >one
expect_run 0 s3_gem -nodes '127.0.0.[1-3]' -object-file one -write-operation delete -seconds 60
expect_records 1
expect_json report 'finding("targets-exhausted")'

case_of "an object list of several frames and one profile travel to the nodes"
{
    seq -f '# %0200g' 5000
    head -n 50 versions
} >objects
mkdir "$HOME/.aws"
printf '[%s]\naws_access_key_id = sbk-tester\naws_secret_access_key = %s\n' \
    default other-secret lab "$secret" >"$HOME/.aws/credentials"
unset SBK_S3_ACCESS_KEY SBK_S3_SECRET_KEY
# shellcheck disable=SC2016 # for the remote shell
echo 'tee received | $SSH_ORIGINAL_COMMAND; exit' >hosts/127.0.0.1/profile
export AWS_PROFILE=lab
expect_run 0 s3_gem -nodes '127.0.0.[1-2]' -object-file objects -readers 1 -once true
expect_records 50
grep -aq "$secret" hosts/127.0.0.1/received || fail "the secret did not come on stdin"
! grep -aq other-secret hosts/127.0.0.1/received || fail "another profile was sent"
