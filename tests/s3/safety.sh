# Nothing of anyone else's is changed, and nothing of a run's is left behind.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
precious='precious data that is longer than any mark'

case_of "foreign objects, one of them named like SBK's"
client put shared "$precious" report.txt shared-logfiles-2024-12 sbk-dataset.set/notes
for op in update delete tag-set tag-delete; do
    run 1 shared -records 1 -write-operation "$op" -tagging-tags a=b -tagging-enabled true
    expect_error 'written by SBK.*-overwrite'
done
run 0 shared -records 4
run 0 shared -records 8 -write-mix update=1,tag-set=1 -tagging-tags a=b
run 0 shared -seconds 60 -write-operation delete
expect_total delete 4 0
run 0 shared -records 4 -write-mix put=1,copy=1 -key-distribution hashed -cleanup true
run 0 shared -records 4 -dataset set -cleanup true
run 0 shared -readers 1 -records 1 -versioning-enabled true
run 2 shared -records 1 -write-operation delete -recreate true
client objects shared >found
expect_json found "length == 3 and all(.size == ${#precious} and .tags == {})"

case_of "objects too short for a whole mark"
client put short 'on' short-logfiles-2024-12
run 0 short -records 3 -size-distribution sweep:0:2
run 0 short -seconds 60 -write-operation delete
expect_equal "$(client keys short)" short-logfiles-2024-12

case_of "with permission"
echo report.txt,42 >mine.csv
run 0 shared -records 1 -write-operation delete -object-file mine.csv
run 0 shared -records 2 -write-operation delete -overwrite true
expect_count shared 0

case_of "-cleanup keeps other runs and other datasets"
run 0 kept -records 2
run 0 kept -records 3 -dataset one
run 0 kept -records 4 -dataset one.b -key-distribution hashed
run 0 kept -records 5 -cleanup true
expect_count kept 11
client begin kept sbk-dataset.one/000000000009 theirs
run 0 kept -readers 1 -records 1 -dataset one -cleanup true -overwrite true
expect_count kept 7
expect_equal "$(client keys kept sbk-description)" sbk-description.one.b
expect_equal "$(client uploads kept)" theirs

case_of "versions"
run 0 versioned -records 2 -size 100 -dataset set -versioning-enabled true
run 0 versioned -records 2 -size 200 -dataset set
run 0 versioned -records 1 -dataset set -write-operation delete
run 0 versioned -readers 1 -once true -seconds 60 -versioning-enabled true -verify true \
    -verify-read-size true
expect_total get 4 600
run 0 versioned -records 1 -write-operation delete -versioning-enabled true
expect_equal "$(client versions versioned | grep -c ^sbk-dataset)" 4 "the number of versions"
run 0 versioned -mix update=1,get=1 -records 12 -size 300 -versioning-enabled true \
    -verify-read-size true
run 0 versioned -records 1 -dataset set -cleanup true
expect_equal "$(client versions versioned)" ""

case_of "warm-up leaves nothing, and is not counted"
for kind in connection put get put-get; do
    run 0 versioned -readers 2 -async-depth 2 -records 2 -read-operation bucket-stat \
        -warmup-requests 7 -warmup-operation "$kind"
    expect_total bucket-stat 2 0
    expect_json out '(ending.counters.connections // 0) == 0'
done
expect_equal "$(client versions versioned)" ""

case_of "a bucket that the run made goes with it"
run 0 passing -records 2 -cleanup true
run 1 passing -mix put=1,get=1 -records 2 -cleanup true
expect_error 'holds no object'
run 0 passing -read-operation bucket-list -readers 1 -records 1 -dataset set -cleanup true
client buckets >all
expect_no_text all '^passing$'

case_of "an interrupted upload is aborted"
client create interrupted
has_upload() {
    # MinIO lists the uploads of other buckets too.
    client uploads interrupted | grep -q '^interrupted-'
}
for signal in INT TERM; do
    background log env --default-signal sbk-run -class minio -url "$s3_url" -bucket interrupted \
        -size 40G -part-size 5M -mpu-concurrent-parts 2 -records 1
    wait_until has_upload
    kill "-$signal" "$pid"
    wait "$pid" || :
    ! has_upload || fail "SIG$signal left an upload open"
done
expect_count interrupted 0
