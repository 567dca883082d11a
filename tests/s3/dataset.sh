# A dataset knows its sizes and its layout.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
start_proxy

# expect_sizes BUCKET SIZE: that of every object of its datasets.
expect_sizes() {
    expect_equal "$(client sizes "$1" sbk-dataset. | sort -u | xargs)" "$2" "the sizes in $1"
}

case_of "later runs keep the size"
run 0 big -dataset big -size 256k -records 120
expect_equal "$(client keys big | grep -v ^sbk-dataset.big/)" sbk-description.big
run 0 big -dataset big -mix get=70,put=30 -records 100 -verify-read-size true
expect_total put 30 $((30 * 262144))
expect_json out 'finding("size-differs") | not'
expect_sizes big 262144

case_of "but not as the length of a range"
run 0 big -dataset big -read-operation range-get -records 2
expect_total range-get 2 8192
run 0 big -dataset big -read-operation range-get -records 2 -size 100 -verify-read-size true
expect_total range-get 2 200

case_of "a -size that is not the objects' is pointed out"
run 0 big -dataset big -readers 1 -records 2 -size 4k
expect_total get 2 524288
expect_json out 'finding("size-differs")'
run 1 big -dataset big -mix copy=1,put=1 -records 2 -size 4k
expect_error 'need to know the sizes'

case_of "copies go with their dataset, and with no other"
for name in c cc; do
    run 0 copied -dataset $name -records 3
    run 0 copied -dataset $name -records 2 -write-operation copy
done
run 0 copied -dataset c -cleanup only
expect_cleaned objects 5 0
expect_count copied 2 sbk-copy/

case_of "the description is no object of a catalog"
run 0 big -read-operation stat -once true -seconds 60
expect_total stat 120 0

case_of "a dataset without a description or metadata, as SBK first stored them"
client remove big sbk-description.big
client strip big
run 0 big -dataset big -readers 1 -once true -seconds 60 -verify true
expect_total get 120 $((120 * 262144))
run 0 big -dataset big -write-operation update -records 10
expect_total update 10 2621440
expect_count big 120
run 0 big -dataset big -mix get=70,put=30 -records 100 -verify true
expect_sizes big 262144
client remove big sbk-description.big
run 0 big -dataset big -cleanup only
expect_cleaned objects 120 0
expect_count big 0

case_of "later runs keep the layout, and find gaps in each"
for layout in '-key-distribution hashed' '-key-distribution random' '-fs-access true'; do
    # shellcheck disable=SC2086 # a list of words
    run 0 laid -dataset set -records 30 -recreate true $layout
    expect_count laid 0 sbk-dataset.set/0000000000
    run 0 laid -dataset set -write-operation delete -records 10 -access random
    expect_read_once laid sbk-dataset. -dataset set
    expect_total get 20 81920
done
run 1 laid -dataset set -readers 1 -records 1 -fs-access false
expect_error 'was written with -fs-access true'

case_of "something else in the description's place"
client put taken precious sbk-description.set
run 1 taken -dataset set -records 1 -cleanup true
expect_error 'SBK did not write'
run 0 taken -dataset set -cleanup only
expect_cleaned objects 0 1
fault denied '^GET /taken/sbk-description'
run 0 taken -dataset set -records 1 -url "$proxy_url"
expect_equal "$(client sizes taken sbk-description)" 8
run 0 taken -dataset set -records 1 -overwrite true -cleanup true
expect_count taken 0

case_of "a login that is kept from the description, or from reading"
fault denied 'sbk-description'
run 0 narrow -url "$proxy_url" -dataset set -records 3
run 0 narrow -url "$proxy_url" -dataset set -readers 1 -once true -cleanup true
expect_total get 3 12288
fault denied '^PUT.*sbk-description|^HEAD /narrow/'
run 0 narrow -url "$proxy_url" -dataset set -records 3
expect_count narrow 3

case_of "a few changes in order need few proofs"
run 0 long -dataset set -records 600 -size 40 -async-depth 8
client put long precious sbk-dataset.set/000000000500
for op in update delete; do
    watch_reads
    run 0 long -url "$proxy_url" -dataset set -write-operation "$op" -records 50 -writers 3
    [ "$(wc -l <struck)" -lt 200 ] || fail "$op took $(wc -l <struck) proofs"
done
for words in '-records 451' '-records 5 -access random' '-seconds 1'; do
    # shellcheck disable=SC2086
    run 1 long -dataset set -write-operation delete $words
    expect_error '500 was not written by SBK'
done
expect_count long 550 sbk-dataset.

case_of "copies are not counted at the size of the first objects"
run 0 uneven -dataset set -records 60 -size 3000
run 0 uneven -dataset set -records 40 -size 100
run 1 uneven -dataset set -records 60 -write-operation copy
expect_error 'sizes, which vary'
