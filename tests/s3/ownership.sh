# Each object is proved to be SBK's before it is changed, whatever its name and neighbours.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
precious='precious data that is longer than any mark'
set_key=sbk-dataset.set/00000000000

# expect_untouched BUCKET COUNT: it holds that many foreign objects, and nothing else.
expect_untouched() {
    client objects "$1" >found
    expect_json found "length == $2 and
        all((.size == 0 or (.text | startswith(\"precious\"))) and .tags == {})"
}

case_of "names like a run's, also in a run of SBK's own"
client put data2 '' data2-manifest-0-done
client put data2 "$precious" data2-manifest-1-a data2-manifest-1-b
for op in delete update; do
    run 1 data2 -records 1 -write-operation "$op"
    expect_error 'written by SBK.*-overwrite'
done
run 0 data2 -records 3 -run-id 1295
client put data2 "$precious" data2-zz-0-2
client put data2 '' data2-zz-0-4
run 0 data2 -records 12 -write-mix update=1,tag-set=1 -tagging-tags a=b
run 0 data2 -seconds 60 -write-operation delete
expect_total delete 2 0
expect_untouched data2 5

case_of "a chosen -run-id proves nothing, for puts, copies and the warm-up"
run 1 data2 -records 3 -run-id 1295 -cleanup true
expect_error 'data2/data2-zz-0-2 was not written by SBK.*another -run-id'
client put data2 "$precious" sbk-copy/data2-zz-0-1.copy sbk-warmup.zz-0-0-0
run 1 data2 -records 1 -run-id 1295 -write-operation copy
expect_error 'zz-0-1.copy was not written by SBK'
run 1 data2 -records 1 -run-id 1295 -read-operation stat -warmup-requests 1 -warmup-operation put
expect_error 'sbk-warmup.zz-0-0-0 was not written by SBK'
run 0 data2 -run-id 1295 -cleanup only
expect_cleaned objects 0 4
expect_untouched data2 7

case_of "copies of foreign objects, and empty and tiny objects, are SBK's by their metadata"
run 0 data2 -records 3 -write-operation copy -tagging-enabled true -tagging-tags a=b
client objects data2 >found
expect_json found 'map(select(.tags == {a: "b"})) | length == 3'
run 0 data2 -records 4 -size-distribution sweep:0:3
run 0 data2 -seconds 60 -write-operation delete
expect_total delete 7 0
expect_untouched data2 7

case_of "without that metadata, content is the proof"
run 0 bare -records 3 -size-distribution weighted:0=1,8=1,100=1 -dataset set
client strip bare
run 0 bare -dataset set -cleanup only
expect_cleaned objects 2 1
client objects bare >found
expect_json found 'map(.size) == [0]'

case_of "a foreign object at a dataset's key"
run 0 sets -records 5 -dataset set
client put sets "$precious" "${set_key}3"
client put sets '' "${set_key}7"
for op in put update delete tag-delete; do
    run 1 sets -records 4 -dataset set -write-operation "$op" -cleanup true
    expect_error "${set_key}3 was not written by SBK.*-overwrite"
done
expect_count sets 6 sbk-dataset.
run 0 sets -records 6 -dataset set -keys 3
client begin sets "${set_key}9"
run 0 sets -readers 1 -records 1 -dataset set -cleanup true
expect_cleaned objects 4 2
expect_cleaned uploads 0 1
expect_untouched sets 2
run 0 sets -records 8 -dataset set -overwrite true -cleanup true
expect_equal "$(client keys sets)$(client uploads sets)" ""

case_of "each version has its own proof, and a marker that hides a foreign one stays"
run 0 versions -records 3 -dataset set -versioning-enabled true
client put versions "$precious" "${set_key}0" "${set_key}1"
run 0 versions -records 6 -write-operation update -versioning-enabled true
client objects versions >found
expect_json found 'map(select(.key != "sbk-description.set").size) == [42, 42, 4096]'
run 0 versions -records 1 -dataset set -write-operation delete -overwrite true
run 0 versions -dataset set -cleanup only
expect_cleaned objects 9 3
expect_equal "$(client versions versions | cut -d , -f 2 | sort | xargs)" "42 42 marker"

case_of "-recreate empties the bucket, or only its prefix, and keeps its settings"
client put versions "$precious" p/old p2/other
client begin versions p/upload p2/upload
run 0 versions -records 1 -prefix p -recreate true
expect_count versions 1 p/versions-
expect_count versions 3
expect_equal "$(client uploads versions)" p2/upload
run 0 versions -records 2 -dataset set -keys 1 -recreate true
expect_equal "$(client versions versions | cut -d , -f 1 | grep -v description | xargs)" \
    "${set_key}0 ${set_key}0"

case_of "what is not there is not deleted"
for layout in sequential random; do
    run 0 few -records 20 -dataset k -key-distribution "$layout"
    run 0 few -dataset k -key-distribution "$layout" -keys 1000 -write-operation delete \
        -seconds 60
    expect_total delete 20 0
    expect_count few 0 sbk-dataset.
    run 0 few -dataset k -cleanup only
done
run 0 few -records 2 -dataset k
client keys few | sed 's/$/,4096/; p' >twice.csv
echo absent,1 >>twice.csv
run 0 few -object-file twice.csv -write-operation delete -seconds 60
expect_total delete 2 0
expect_equal "$(client keys few)" sbk-description.k
