# Data that SBK did not write is left alone.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

seq 20000 >original
unchanged() {
    cmp original precious || fail "$* changed the file"
}

cp original precious
ln -s precious link
mkdir folder
ln precious folder/sbk-1.dat
for options in '-file precious' '-file link' '-file precious -offset 1M' '-file folder -writers 2' \
    '-file precious -append true' '-file precious -engine mmap' '-file precious -cleanup true' \
    '-file precious -mix read=1,write=1' '-file precious -write-operation trim'; do
    case_of "$options"
    # shellcheck disable=SC2086 # a list of words
    refused 'SBK did not write; -overwrite true' $options -records 4
    unchanged "$options"
done
expect_equal "$(ls folder)" sbk-1.dat 'what a refused run leaves'

case_of 'readers need no permission, and change nothing'
run 0 -file precious -readers 1 -records 4 -cleanup true -dataset any
unchanged reading

case_of 'a refusal comes before -recreate'
refused 'direct true is impossible' -file precious -recreate true -direct true -size 100 -records 1
unchanged 'a refused -recreate'

case_of '-overwrite at an offset changes that range only, and claims nothing'
run 0 -file precious -overwrite true -offset 8k -records 1 -cleanup true
expect_equal "$(cmp -l original precious | awk '$1 <= 8192 || $1 > 12288' | wc -l)" 0 'bytes outside'
refused 'SBK did not write' -file precious -records 1

case_of 'records at the start do not vouch for the rest'
for options in '-records 2' '-records 3 -size 100' '-filesize 100k -access random -records 1' \
    '-records 3 -size-distribution uniform:40:900'; do
    cp original precious
    # shellcheck disable=SC2086 # a list of words
    run 0 -file precious -overwrite true $options
    refused 'SBK did not write' -file precious -records 2 -cleanup true
    run 0 -file precious -cleanup only
    expect_cleaned 0 1
done
refused 'would make the rest of it pass' -file precious -overwrite true -size 8 -records 9

case_of "a file that is overwritten whole is SBK's, until something is added"
run 0 -file precious -overwrite true -records 30
run 0 -file precious -records 77 -size 1001
run 0 -file precious -records 1
cat original >>precious
refused 'SBK did not write' -file precious -records 1

case_of 'the mark survives records that are smaller than it'
for options in '-size 1 -offset 100' '-size 7 -access random -writers 3' \
    '-size-distribution weighted:1=1,4k=1' '-size-distribution sweep:30:40 -data-dedupable true'; do
    rm -f tiny
    for _ in first second; do
        # shellcheck disable=SC2086 # a list of words
        run 0 -file tiny -records 5000 $options
    done
done
expect_exit 2 sbk-run -class file -file tiny -offset 31
expect_text err "within SBK's mark"

case_of 'a run that is refused has changed nothing'
cp original precious
expect_exit 2 sbk-run -class file -file precious -recreate true -mix read=1,write=1 -records 9 \
    -verify true -size-distribution uniform:40:900
expect_text err 'multiples of 512'
refused 'no record to trim' -file precious -recreate true -write-operation trim -filesize 4k
expect_exit 2 sbk-run -class file -file precious -recreate true -records 9 -size 8M \
    -async-depth 4 -async-max-memory-mb 1
expect_text err 'async-max-memory-mb'
cmp original precious || fail 'a refused run changed the file'

case_of '-recreate empties'
run 0 -file precious -recreate true -records 2
expect_size precious 8192

case_of 'a format that was made after the mark'
run 0 -file image -records 32
printf 'EFI PART' | dd of=image bs=1 seek=512 conv=notrunc 2>/dev/null
refused 'holds a GPT partition table' -file image -records 1

case_of 'other kinds of file'
mkfifo pipe
refused 'neither a file nor a device' -file pipe -records 1
run 0 -file /dev/null -records 10
refused 'cannot tell what it holds; -overwrite true' -file /dev/full -records 1
run 1 -file /dev/full -records 1 -overwrite true
expect_json out 'total("write") | .bytes == 0 and .causes.ENOSPC == 1'
