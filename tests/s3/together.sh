# Runs that start together keep out of each other's way.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
start_proxy

case_of "one run's -cleanup leaves the other's objects"
for trial in 1 2 3 4 5 6 7 8; do
    set -- sbk-run -class minio -url "$s3_url" -bucket "both$((trial / 2))" -prefix p -records 20
    background kept.log "$@"
    expect_exit 0 "$@" -cleanup true
    wait "$pid" || fail "the other run failed: $(strings kept.log | tail -n 3)"
done
expect_equal "$(for each in 0 1 2 3 4; do client keys "both$each"; done | sort -u | wc -l)" 160

# lose_bucket BUCKET PATTERN OPTION...: the run that made the bucket removes it while another has
# yet to store anything there, since its requests that match are held back.
lose_bucket() {
    bucket=$1
    fault held "$2"
    shift 2
    background maker.log sbk-run -class minio -url "$s3_url" -bucket "$bucket" -rate 5 -cleanup true
    maker=$pid
    wait_until has_objects
    background other.log sbk-run -class minio -url "$proxy_url" -bucket "$bucket" -records 2 "$@"
    wait_until test -s struck
    kill "$maker"
    wait "$maker" || :
    client buckets >all
    expect_no_text all "^$bucket\$"
    touch released
    wait "$pid" || fail "the other run failed: $(strings other.log | tail -n 3)"
    expect_count "$bucket" 2
}

has_objects() {
    [ -n "$(client keys "$bucket")" ]
}

case_of "a run whose bucket goes before its first put makes it again"
lose_bucket lost '^PUT /lost/' -async-depth 2
lose_bucket parts '^POST' -size 6M -part-size 5M
lose_bucket warm '^PUT /warm/' -warmup-requests 1 -warmup-operation put

case_of "a bucket stays for another's unfinished upload"
bucket=busy
background maker.log sbk-run -class minio -url "$s3_url" -bucket busy -rate 5 -cleanup true
wait_until has_objects
client begin busy theirs
kill "$pid"
wait "$pid" || :
expect_count busy 0
client buckets >all
expect_text all '^busy$'
