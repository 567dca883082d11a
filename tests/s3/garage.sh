# The main operations on a second implementation, which has a region and keeps any key.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/garage.sh
. "$SBK_SRCDIR/tests/servers/garage.sh"
# shellcheck source=tests/s3/cases.sh
. "$SBK_SRCDIR/tests/s3/cases.sh"
s3_region=test-west-1
start_garage "$s3_region"

check_object_operations objects -region "$s3_region"
check_bucket_operations made -region "$s3_region"
check_multipart parts -region "$s3_region"
check_odd_keys odd 'two//slashes' 'up/../and/./down' '../top' '/leading' 'dot/..' ' spaced '

case_of "cleanup without versioning"
run 0 objects -records 5 -dataset set -region "$s3_region" -sse-enabled true
expect_json out 'finding("sse-ignored")'
run 0 parts -records 1 -size 6M -part-size 5M -region "$s3_region" -sse-enabled true
expect_json out 'finding("sse-ignored")'
run 0 odd -records 1 -write-operation copy -region "$s3_region" -sse-enabled true
expect_json out 'finding("sse-ignored")'
client begin objects sbk-dataset.set/000000000007 theirs
run 0 objects -readers 1 -records 5 -dataset set -cleanup true -overwrite true -region "$s3_region"
expect_count objects 1
expect_equal "$(client uploads objects)" theirs

case_of "a wrong region, and a wrong secret"
run 1 objects -records 1
expect_error "use -region $s3_region"
run 1 objects -records 1 -region "$s3_region" -secret not-the-secret
expect_error 'secret key is wrong'
