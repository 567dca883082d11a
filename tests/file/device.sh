# A loop device over a file of the test's own. Needs root.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"
need losetup mkswap mkfs.ext4 mount
has_direct || skip 'this build or file system has no direct I/O'

dd if=/dev/null of=backing bs=1048576 seek=16 2>/dev/null
device=$(losetup --find --show backing 2>/dev/null) || skip 'cannot set up a loop device'
at_exit "losetup -d $device"

case_of 'a blank device is not SBK'"'"'s, and reads as unwritten'
refused 'looks blank.*-overwrite true' -file "$device" -records 1
cmp -n 16777216 "$device" /dev/zero || fail 'the blank device was written'
run 0 -file "$device" -readers 1 -records 16
expect_json out 'finding("unwritten-data")'

case_of 'once written, it is'
run 0 -file "$device" -overwrite true -size 1M -bytes 100%
expect_total write 16
expect_fact direct true
run 0 -file "$device" -size 1M -records 40 -async-depth 4
run 2 -file "$device" -records 1 -cleanup true
run 0 -file "$device" -readers 2 -access random -records 500 -verify true
expect_json out 'finding("unwritten-data") | not'
refused 'has 16777216 bytes' -file "$device" -filesize 17M -records 1

case_of 'partitions share a device, and other runs do not'
start first -file "$device" -partition-count 2 -partition-index 0
run 0 -file "$device" -records 4 -partition-count 2 -partition-index 1
refused 'another run is writing' -file "$device" -records 4
stop first

case_of 'so do jobs'
expect_exit 0 sbk -class file -file "$device" -seconds 0.3 -job db -readers 2 -access random \
    -job backup -size 1M -async-depth 8 -job log -offset 8M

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
    case_of "a disk that fills during the run, with $engine"
    # shellcheck disable=SC2046 # a list of words
    start big $(with_engine "$engine") -file mounted/big -size 64k -filesize 8M -rate 20
    cat /dev/zero >mounted/ballast 2>/dev/null || :
    if [ "$engine" = mmap ]; then
        stop big
        expect_json out 'total("write").errors == 0'
    else
        expect_exit 1 wait "$(cat big.pid)"
        expect_exit 1 sbk-perl -json big.sbk
        expect_text err 'No space left on device'
    fi
    [ "$engine" != psync ] || expect_json out "total(\"write\").bytes == $(wc -c <mounted/big)"
    rm mounted/big mounted/ballast
    sync -f mounted
done

case_of 'the temporary file shrinks to fit'
(cd mounted && sbk-run -class file -readers 1 -seconds 0.1) | sbk-perl -json >out
expect_json out 'ending.complete and total("read").records > 0'

case_of 'writes that a failed sync lost are not counted'
mkdir thin
mount -t tmpfs -o size=1m tmpfs thin
at_exit 'umount -l thin'
dd if=/dev/null of=thin/backing bs=1048576 seek=16 2>/dev/null
thin=$(losetup --find --show thin/backing)
at_exit "losetup -d $thin"
run 0 -file "$thin" -overwrite true -direct false -records 400 -sync 10 -max-errors 100%
expect_json out 'total("write") | .records == 250 and .errors == 150'
