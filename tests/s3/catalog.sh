# Which objects a run works on, and what it calls new ones.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio

case_of "more than a page of keys"
run 0 many -writers 2 -async-depth 4 -records 1050 -size 40
expect_count many 1050
for version in 1 2; do
    run 0 many -readers 1 -records 1 -read-operation stat -list-api-version "$version" \
        -run-manifest manifest
    expect_json manifest '.[0].catalog_objects == 1050'
done
run 0 many -readers 1 -records 2 -read-operation list -list-max-keys 400 -list-max-entries 1010 \
    -list-fetch-owner true -list-include-user-metadata true
expect_counter "entries listed" 2020
run 0 many -readers 1 -once true -seconds 60 -catalog-max-objects 10
expect_total get 10 400
expect_json out 'finding("catalog-truncated")'
run 0 many -records 1 -recreate true
expect_count many 1

case_of "key layouts"
run 0 keys -records 37 -run-id 1295 -prefix plain
run 0 keys -records 1 -run-id 1295 -prefix hashed/ -key-distribution hashed
run 0 keys -records 1 -run-id 1295 -prefix random -key-distribution random -fs-access true
run 0 keys -records 2 -run-id 1295 -prefix split -partition-count 3 -partition-index 2 \
    -partition-by-prefix true
client keys keys >names
expect_text names '^plain/keys-zz-0-1$'
expect_text names '^plain/keys-zz-0-11$'
expect_text names '^hashed/[0-9a-f]{2}/[0-9a-f]{2}/keys-zz-0-1$'
expect_text names '^random/[0-9a-f]{2}/[0-9a-f]{2}/keys-zz-0-[0-9a-z]{9,}$'
expect_text names '^split/partition-2/keys-zz-2-p2-1$'

case_of "list controls"
run 0 keys -readers 1 -records 1 -read-operation list -list-delimiter / -list-max-keys 3 \
    -list-api-version 1
expect_counter "entries listed" 4
run 0 keys -readers 2 -records 2 -read-operation list -list-prefixes plain/,hashed/
expect_counter "entries listed" 38
run 0 keys -readers 1 -records 1 -read-operation list -prefix plain \
    -list-start-after plain/keys-zz-0-w
expect_counter "entries listed" 3

case_of "partitions share out the catalog"
run 1 keys -readers 1 -records 1 -prefix split -partition-count 3 -partition-by-prefix true
expect_error 'holds no object for this partition'
for index in 0 1 2; do
    run 0 keys -write-operation delete -seconds 60 -prefix plain -partition-count 3 \
        -partition-index "$index"
    cat out >>deletes
done
expect_json deletes 'map(select(.type == "total").records) | add == 37 and all(. > 5)'
expect_count keys 0 plain/
for index in 0 1; do
    run 0 keys -readers 1 -once true -seconds 60 -prefix hashed -partition-count 2 \
        -partition-index "$index"
    cat out >>reads
done
expect_json reads 'map(select(.type == "total").records) | add == 1'

case_of "deletes beside reads never make a miss"
run 0 churn -records 60 -size 100
run 1 churn -records 61 -write-operation delete
run 0 churn -writers 2 -readers 2 -write-operation delete -records 50 -async-depth 2 -verify true
expect_total delete 50 0
expect_total get 50 5000
run 0 churn -writers 1 -mix delete=1,get=2,stat=1 -records 36
expect_total delete 9 0
expect_count churn 1

case_of "deletes in a dataset are refused where they would find nothing"
run 0 churn -records 4 -dataset set
run 1 churn -dataset none -keys 5 -write-operation delete -seconds 60
expect_error 'no data in -dataset none'
run 1 churn -dataset set -keys 5 -write-operation delete -records 5
expect_error 'remove 5 more items than it creates, but there are only 4'
run 0 churn -dataset set -keys 4 -write-operation delete -records 4
expect_total delete 4 0
expect_count churn 0 sbk-dataset.
expect_count churn 1 churn-

case_of "readers beside writers"
run 0 mixed -writers 2 -readers 2 -records 10 -verify true -key-distribution random
expect_json out 'total("end-to-end").records == 10'
run 0 mixed -writers 1 -readers 1 -records 10 -size 100
expect_total get 10 40960
run 0 mixed -writers 1 -readers 1 -records 10 -size 100 -mixed-read-source published \
    -read-operation range-get -range-offset 60 -verify true
expect_total range-get 10 400
client create nothing
run 1 nothing -writers 1 -readers 1 -records 10 -mixed-read-source catalog
expect_error 'holds no object'

case_of "-verify finds a changed bit and a misplaced object"
run 0 checked -records 3 -size 20000 -dataset set
run 0 checked -readers 1 -records 30 -dataset set -verify true -read-operation range-get \
    -range-length 4321 -range-offset-distribution random
client damage checked sbk-dataset.set/000000000000 15000
client copy checked sbk-dataset.set/000000000002 sbk-dataset.set/000000000001
run 0 checked -readers 1 -records 3 -dataset set -verify true -max-errors 2
expect_json out 'total("get") | .records == 1 and .errors == 2'
run 1 checked -readers 1 -records 1 -dataset set -verify true -read-operation range-get \
    -range-offset 12000 -range-length 3001

case_of "range-get goes once through the objects that are long enough"
run 0 ranged -records 6 -size-distribution weighted:10=2,300=1
run 0 ranged -readers 1 -once true -read-operation range-get -range-offset 100
expect_total range-get 2 400

case_of "a stale -object-file"
printf '%s\n' sbk-dataset.set/000000000002,19999 absent,5 >stale.csv
run 0 checked -readers 1 -records 2 -object-file stale.csv -verify-read-size true -max-errors 2
expect_json out 'total("get") | .records == 0 and .misses == 1 and .causes["wrong size"] == 1'
