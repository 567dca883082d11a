# shellcheck shell=sh
# Cases that run against more than one server. Each takes a bucket of its own.

# Every operation on objects, each confirmed by the independent client.
check_object_operations() {
    bucket=$1
    shift
    run 0 "$bucket" -writers 2 -records 6 -size 3000 "$@"
    expect_total put 6 18000
    client objects "$bucket" >before
    expect_json before 'length == 6 and all(.size == 3000) and (map(.md5) | unique | length == 6)'

    run 0 "$bucket" -readers 2 -records 12 -read-mix get=1,range-get=1,stat=1 -range-offset 2500 \
        -range-length 1000 -verify true -verify-read-size true "$@"
    expect_total get 4 12000
    expect_total range-get 4 2000
    expect_total stat 4 0
    expect_json out 'total("get") | .ttfb_ns.min > 0 and .ttfb_ns.max <= .latency_ns.max'

    run 0 "$bucket" -writers 1 -records 6 -write-operation update -size 2000 "$@"
    expect_total update 6 12000
    run 0 "$bucket" -writers 1 -records 3 -write-operation copy "$@"
    expect_total copy 3 6000
    client objects "$bucket" >after
    expect_json after 'length == 9 and all(.size == 2000) and (map(.md5) | unique | length == 6) and
        (map(select(.key | startswith("sbk-copy/"))) | length == 3)'
    run 0 "$bucket" -readers 1 -records 9 -verify true "$@"
    expect_total get 9 18000

    run 0 "$bucket" -readers 1 -records 3 -read-mix list=1,bucket-stat=1,bucket-list=1 "$@"
    for op in list bucket-stat bucket-list; do expect_total "$op" 1 0; done
    expect_counter "entries listed" 9

    run 0 "$bucket" -writers 2 -records 8 -write-operation delete "$@"
    expect_total delete 8 0
    expect_count "$bucket" 1
}

check_tag_operations() {
    bucket=$1
    shift
    run 0 "$bucket" -records 2 -tagging-enabled true -tagging-tags 'team=a b,path=x/y+z' "$@"
    client objects "$bucket" >found
    expect_json found 'length == 2 and all(.tags == {team: "a b", path: "x/y+z"})'
    run 0 "$bucket" -records 2 -write-operation tag-set -tagging-tags stage=two "$@"
    expect_total tag-set 2 0
    run 0 "$bucket" -readers 1 -records 2 -read-operation tag-get "$@"
    expect_total tag-get 2 0
    run 0 "$bucket" -records 1 -write-operation tag-delete "$@"
    expect_total tag-delete 1 0
    client objects "$bucket" >found
    expect_json found 'map(.tags) | sort == [{}, {stage: "two"}]'
}

check_bucket_operations() {
    bucket=$1
    shift
    run 0 unused -writers 2 -records 4 -write-operation bucket-create -bucket-prefix "$bucket" "$@"
    expect_total bucket-create 4 0
    run 0 unused -records 3 -write-operation bucket-create -bucket-prefix "$bucket" \
        -cleanup-created-buckets false "$@"
    client buckets >all
    expect_no_text all '^unused$'
    expect_equal "$(grep -c "^$bucket-" all)" 3 "the number of buckets kept"
    targets=$(grep "^$bucket-" all | paste -sd ,)
    run 1 unused -records 4 -write-operation bucket-delete -bucket-targets "$targets" "$@"
    expect_error '4 records need as many -bucket-targets, not 3'
    run 0 unused -writers 2 -seconds 60 -write-operation bucket-delete -bucket-targets "$targets" "$@"
    expect_total bucket-delete 3 0
    expect_json out 'finding("targets-exhausted")'
    client buckets >all
    expect_no_text all "^$bucket-"
}

check_multipart() {
    bucket=$1
    shift
    run 0 "$bucket" -records 1 -size 11M -part-size 5M "$@"
    run 0 "$bucket" -records 2 -size 11M -part-size 5M -mpu-concurrent-parts 2 -async-depth 2 "$@"
    expect_total put 2 23068672
    client objects "$bucket" >found
    expect_json found 'length == 3 and all(.size == 11534336 and (.headers.etag | test("-3")))'
    run 0 "$bucket" -readers 1 -records 3 -verify true "$@"
    expect_total get 3 34603008
}

# check_keys BUCKET KEY...: foreign keys can be listed, read, copied and deleted.
check_keys() {
    bucket=$1
    shift
    client put "$bucket" 12345 "$@"
    for version in 1 2; do
        run 0 "$bucket" -readers 1 -once true -seconds 60 -list-api-version "$version" \
            -verify-read-size true -region "${s3_region:-us-east-1}"
        expect_total get $# $(($# * 5))
        run 0 "$bucket" -readers 1 -records 1 -read-operation list -list-max-keys 1 \
            -list-api-version "$version" -region "${s3_region:-us-east-1}"
        expect_counter "entries listed" $#
    done
    run 0 "$bucket" -records $# -write-operation copy -region "${s3_region:-us-east-1}"
    expect_total copy $# $(($# * 5))
    printf '%s\n' "$@" | sed 's/"/""/g; s/.*/"&",5/' >keys.csv
    run 0 "$bucket" -records $# -write-operation delete -object-file keys.csv \
        -region "${s3_region:-us-east-1}"
    expect_equal "$(client keys "$bucket" | cut -d / -f 1 | uniq -c | xargs)" "$# sbk-copy"

    client put "$bucket" 12345 "$@"
    run 0 "$bucket" -records 1 -recreate true -region "${s3_region:-us-east-1}"
    run 0 "$bucket" -records 1 -recreate true -prefix "$1" -region "${s3_region:-us-east-1}"
    expect_count "$bucket" 2
    expect_count "$bucket" 1 "$1/"
}

check_odd_keys() {
    odd_bucket=$1
    shift
    check_keys "$odd_bucket" 'a b+c%20&d=é?' 'plus+plus' '100%' 'x&y<z>' 'grüße/日本語/😀' \
        'comma,"quote"' "it's#1;\$@*~" "$(printf 'tab\there')" "$@"
}
