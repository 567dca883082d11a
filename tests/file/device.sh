# A loop device over a file of the test's own. Needs root.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"
need losetup mkswap mkfs.ext4 mount
has_direct || skip 'this build or file system has no direct I/O'

dd if=/dev/null of=backing bs=1048576 seek=16 2>/dev/null
device=$(losetup --find --show backing 2>/dev/null) || skip 'cannot set up a loop device'
at_exit "losetup -d $device"

case_of 'a blank device is not SBK'"'"'s, and reads as unwritten'
refused 'SBK did not write' -file "$device" -records 1
run 0 -file "$device" -readers 1 -records 16
expect_json out 'finding("unwritten-data")'

case_of 'once written, it is'
run 0 -file "$device" -overwrite true -size 1M -bytes 100%
expect_total write 16
expect_fact direct true
run 0 -file "$device" -size 1M -records 40 -async-depth 4 -cleanup true
run 0 -file "$device" -readers 2 -access random -records 500 -verify true
expect_json out 'finding("unwritten-data") | not'
refused 'has 16777216 bytes' -file "$device" -filesize 17M -records 1

for depth in 1 4; do
    case_of "trim at depth $depth"
    run 0 -file "$device" -size 1M -bytes 100%
    run 0 -file "$device" -size 1M -write-operation trim -bytes 100% -async-depth $depth
    expect_total trim 15
    [ "$(du -k backing | cut -f 1)" -le 2048 ] || fail 'trim freed nothing'
done

case_of 'a swap area made over the mark, which it keeps'
dd if="$device" of=mark bs=512 count=1 2>/dev/null
mkswap -q "$device"
dd if=mark of="$device" conv=fsync 2>/dev/null
refused 'holds a swap area' -file "$device" -records 1

case_of 'a file system, and then a mounted one'
mkfs.ext4 -qF "$device"
refused 'holds an ext2, ext3 or ext4 file system' -file "$device" -records 1
mkdir mounted
mount "$device" mounted
at_exit 'umount mounted'
refused 'is in use' -file "$device" -records 1 -overwrite true -recreate true

for engine in $engines; do
    case_of "a full disk, with $engine"
    # shellcheck disable=SC2046 # a list of words
    run 1 $(with_engine "$engine") -file mounted/big -size 768k -records 100
    expect_text err 'No space left on device'
    [ "$engine" != psync ] || expect_json out "total(\"write\").bytes == $(wc -c <mounted/big)"
    rm -f mounted/big
    sync -f mounted
done

case_of 'the temporary file shrinks to fit'
(cd mounted && sbk-run -class file -readers 1 -seconds 0.1) | sbk-perl -json >out
expect_json out 'ending.complete and total("read").records > 0'
