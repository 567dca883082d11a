# The findings page-cache and unwritten-data, and the choice of direct I/O.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

case_of page-cache
run 0 -file data -records 64 -direct false
expect_json out 'finding("page-cache")'
run 0 -file data -readers 1 -records 64 -size 1000
expect_json out 'finding("page-cache")'
expect_fact direct false
run 0 -file data -records 4 -direct false -sync 1
expect_json out 'finding("page-cache") | not'

if has_direct; then
    need fincore
    case_of 'direct by default, and truly so'
    run 0 -file direct -records 256
    run 0 -file direct -readers 1 -records 256
    expect_fact direct true
    expect_json out 'finding("page-cache") | not'
    expect_equal "$(fincore -nro PAGES direct)" 0 'the number of cached pages'
fi

case_of unwritten-data
dd if=/dev/zero of=zeros bs=4096 count=64 2>/dev/null
run 0 -file zeros -readers 1 -records 64
expect_json out 'finding("unwritten-data")'
seq 100000 >text
for written in data text; do
    run 0 -file $written -readers 1 -records 64
    expect_json out 'finding("unwritten-data") | not'
done
if has_trim; then
    run 0 -file data -mix read=2,write=1,trim=1 -access random -records 100 -verify true
    expect_json out 'finding("unwritten-data") and total("trim").records == 25'
fi

case_of 'holes are refused'
dd if=/dev/null of=sparse bs=4096 seek=256 2>/dev/null
refused 'sparse has a hole or unwritten space at byte 0' -file sparse -readers 1 -records 1
