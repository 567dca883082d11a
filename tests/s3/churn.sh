# A mix with puts and deletes runs for as long as it is asked to.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
start_proxy
mix=get=45,stat=30,put=15,delete=10

# churn BUCKET FOLDER OPTION...: the options say where the objects are.
churn() {
    bucket=$1 folder=$2
    shift 2
    run 0 "$bucket" -records 100 "$@"
    run 0 "$bucket" -mix "$mix" -rate 400 -seconds 3 "$@"
    expect_churned "$bucket" "$folder" 100
    [ "$(done_by_all delete)" -gt 10 ] || fail "there were too few deletes to tell"
    left=$(client keys "$bucket" "$folder" | wc -l)
    run 0 "$bucket" -mix "$mix" -seconds 1 -writers 2 -async-depth 4 -access zipf -verify true \
        -verify-read-size true "$@"
    expect_churned "$bucket" "$folder" "$left"
    expect_read_once "$bucket" "$folder" "$@"
}

case_of "a catalog"
churn listed acc/ -prefix acc
left=$(client keys listed | wc -l)
run 0 listed -prefix acc -write-operation delete -seconds 60
expect_total delete "$left" 0
expect_count listed 0

case_of "a dataset"
churn numbered acc/sbk-dataset.set/ -prefix acc -dataset set
left=$(client keys numbered acc/sbk-dataset.set/ | wc -l)
run 0 numbered -prefix acc -dataset set -cleanup only
expect_cleaned objects "$left" 0
expect_count numbered 0

case_of "objects of the run are deleted, copied and read in ranges like any other"
for where in '-prefix few' '-dataset few'; do
    # shellcheck disable=SC2086 # a list of words
    set -- $where
    run 0 few -records 2 -size 5000 "$@"
    run 0 few -mix put=2,delete=2,copy=1,range-get=1 -records 120 -size 5000 -range-length 1024 \
        -range-offset-distribution random -verify true -cleanup true "$@"
    expect_total delete 40 0
    expect_total copy 20 100000
    expect_total range-get 20 20480
    expect_count few 0
done

case_of "a -run-id that is used again gives no key two places"
run 0 again -records 10
run 0 again -records 10 -run-id 7
run 0 again -mix put=1,delete=1,get=4 -records 300 -run-id 7 -access random
expect_total get 200 819200
