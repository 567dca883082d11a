# An option has its effect or is refused.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
start_scripted
echo a,1000 >one.csv

case_of "with no worker count, the operation decides the side"
run 0 plain -dataset d -records 2
: >requests
for words in '-read-operation get' '-read-mix get=1,stat=1'; do
    # shellcheck disable=SC2086 # a list of words
    run 0 plain -dataset d -keys 2 -records 2 $words
    expect_requests 'any(.method == "GET" and .key != "") and all(.method != "PUT")'
done
run 2 plain -readers 1 -write-operation delete -records 1

case_of "options that could do nothing"
while read -r option rest; do
    # shellcheck disable=SC2086
    run 2 plain -records 1 "$option" $rest
    expect_error "$option "
done <<'END'
-keys 5
-access zipf
-once true -read-operation list
-dataset d -read-operation bucket-list
-recreate true -write-operation bucket-create
-cleanup true -readers 1
-cleanup true -write-operation bucket-create -cleanup-created-buckets false
-mixed-read-source published -readers 1
-mixed-read-source catalog
-object-file one.csv
-catalog-max-objects 5 -readers 1 -dataset d
-partition-by-prefix true -dataset d
-verify-read-size true -read-operation stat
-range-offset 1 -readers 1
-range-length 1 -readers 1
-range-offset-distribution random -readers 1
-range-window-length 1M -read-operation range-get
-range-alignment 512 -read-operation range-get
-list-max-keys 5 -readers 1
-list-max-entries 5 -readers 1
-list-prefixes a/ -readers 1
-list-start-after a -readers 1
-list-delimiter / -readers 1
-list-fetch-owner true -readers 1
-list-include-user-metadata true -readers 1
-copy-prefix other
-mpu-concurrent-parts 2 -part-size 5M -readers 1
-checksum crc32 -write-operation copy
-tagging-tags a=b
-bucket-targets other
-bucket-prefix other
-retry-backoff-ms 5
-retry-strategy exponential -retry-max-attempts 2
-retry-max-backoff-ms 5 -retry-max-attempts 2
-retry-jitter true -retry-max-attempts 2
-warmup-operation put
END
expect_equal "$(cat requests)" ""

case_of "defaults, and what describes the data, may be shared with a run that reads"
run 0 plain -readers 1 -records 1 -range-offset 0 -list-max-keys 1000 -copy-prefix sbk-copy \
    -checksum crc32 -part-size 5M -sse-enabled true -tagging-enabled true -tagging-tags a=b

case_of "a run that writes says what an acknowledgement means"
run 0 plain -records 1
expect_text out '"acknowledged"'

case_of "the manifest replaces only a manifest, and only once the run has started"
echo '{"operations": []}' >other.json
run 2 plain -records 1 -run-manifest other.json
expect_error 'would replace'
expect_equal "$(cat other.json)" '{"operations": []}'
for replace in true false; do
    expect_exit 0 sbk -class s3 -url "$s3_url" -bucket plain -records 1 -run-manifest other.json \
        -replace "$replace"
    expect_json other.json '.[0].operations == ["put"]'
done
run 0 plain -records 1 -run-manifest manifest
cp manifest earlier
run 1 plain -records 9 -write-operation delete -overwrite true -run-manifest manifest
cmp manifest earlier
run 0 plain -readers 1 -records 1 -run-manifest manifest
expect_json manifest '.[0].operations == ["get"]'

case_of "no secret shows, however it is misplaced or sent back"
hidden() {
    ! grep -ai hunter2 out err stream || fail "the secret is shown"
}
for url in 'http://key:hunter2' "key:hunter2@${s3_url#*//}" "$s3_url/?token=hunter2" \
    'ftp://host/hunter2'; do
    run 2 plain -records 1 -url "$url"
    hidden
done
for headers in 'a=b,hunter2==' 'X-Token: hunter2=a,X-Token: hunter2=a'; do
    run 2 plain -records 1 -extra-headers "$headers"
    hidden
done
for secret in hunter2 'Bearer hunter2' hunter2+and/a+longer/token; do
    run 1 echo -records 1 -extra-headers "x-token=$secret"
    expect_error 403
    hidden
done
expect_error 'no entry for \*\*\*, or \*\*\*'
run 1 echo -records 1 -extra-headers x-token=entry
expect_no_text err 'no \*\*\* for'
