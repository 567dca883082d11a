# Several nodes on the same objects.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
start_proxy
mix=get=45,stat=30,put=15,delete=10

# churn BUCKET FOLDER OPTION...: under a controller, and then started one after the other.
churn() {
    bucket=$1 folder=$2
    shift 2
    run 0 "$bucket" -records 100 "$@"
    run_nodes 3 "$bucket" -mix "$mix" -rate 400 -seconds 2 -async-depth 2 -access zipf \
        -verify true "$@"
    expect_churned "$bucket" "$folder" 100
    left=$(client keys "$bucket" "$folder" | wc -l)
    start_partition 0 2 "$bucket" -mix get=2,put=1,delete=1 -rate 800 -seconds 3 -verify true "$@"
    first=$pid
    sleep 1
    start_partition 1 2 "$bucket" -mix get=2,put=1,delete=1 -rate 800 -seconds 2 -verify true "$@"
    finish_partitions "$first" "$pid"
    expect_churned "$bucket" "$folder" "$left"
    expect_read_once "$bucket" "$folder" "$@"
}

case_of "a mix with deletes on a catalog"
churn listed acc/ -prefix acc

case_of "the same on a dataset"
churn numbered sbk-dataset. -dataset set
run 0 numbered -dataset set -cleanup only
expect_count numbered 0

case_of "readers find all of a timed fill from a fast and a slow node"
client create uneven
start_partition 0 2 uneven -dataset set -seconds 1 -rate 600 -size 100
first=$pid
start_partition 1 2 uneven -dataset set -seconds 1 -rate 20 -size 100
finish_partitions "$first" "$pid"
expect_count uneven "$(done_by_all put)" sbk-dataset.
expect_read_once uneven sbk-dataset. -dataset set
client remove uneven sbk-description.set
expect_read_once uneven sbk-dataset. -dataset set

case_of "the hottest key is as hot from four nodes as from one"
run 0 hot -dataset set -records 200 -size 100
hottest() {
    sort struck | uniq -c | sort -rn | head -n 1 | xargs
}
for where in '-dataset set' '-prefix sbk-dataset.set'; do
    # shellcheck disable=SC2086 # a list of words
    set -- -url "$proxy_url" -readers 1 -access zipf $where
    watch_reads
    run 0 hot -records 1200 "$@"
    alone=$(hottest)
    watch_reads
    run_nodes 4 hot -records 300 "$@"
    expect_equal "$(wc -l <struck)" 1200 "the number of reads"
    together=$(hottest)
    expect_equal "${together#* }" "${alone#* }" "the hottest key"
    # It gets about 200 reads, give or take 13, and the next gets half as many.
    difference=$((${together%% *} - ${alone%% *}))
    [ "${difference#-}" -lt 80 ] || fail "$alone from one node, but $together from four"
done
