# Sizes fit the free space, and no file is made among devices. It all happens in a mount namespace.
if [ "${1:-}" != inside ] && unshare -rm true 2>/dev/null; then
    exec unshare -rm sh "$0" inside
fi
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"
mkdir disk
if [ "${1:-}" != inside ] || ! mount -t tmpfs -o size=8m tmpfs disk; then
    skip 'cannot mount a small file system in a namespace'
fi
at_exit 'umount disk'

expect_half_free() {
    [ "$(du -sk disk | cut -f 1)" -le 4096 ] || fail "more than half is taken: $(du -ak disk)"
    rm -r disk/*
}

for options in '-file disk/data' '-file disk/data -mix read=1,write=1' '-file disk/data -readers 1' \
    '-file disk/each/ -writers 5' '-file disk/data -engine mmap' '-file disk/data -bytes 1T'; do
    case_of "the default size fits: $options"
    # shellcheck disable=SC2086 # a list of words
    run 0 $options -size 64k -seconds 0.2
    expect_half_free
done

for target in disk/data disk/each/; do
    case_of "the default size fits when nodes share $target"
    for index in 0 1 2; do
        run 0 -file $target -writers 2 -size 64k -bytes 100% -partition-count 3 \
            -partition-index $index
    done
    [ $target != disk/data ] || run 0 -file $target -size 64k -readers 1 -once true -verify true
    expect_half_free
done

case_of 'a timed CSV run is bounded'
class=csv
run 0 -file disk/rows.csv -size 64k -seconds 0.5
expect_json out 'ending.complete and ending.counters["file-emptied"] > 0'
expect_half_free
refused 'rows.csv needs 15.6 MiB.* room for 8.00 MiB' -file disk/rows.csv -records 2000
class='file'

for options in '-file disk/data -filesize 9M' '-file disk/data -records 3000' \
    '-file disk/each/ -writers 3 -filesize 3M' '-file disk/data -readers 1 -filesize 9M' \
    '-file disk/data -engine mmap -filesize 9M -records 1'; do
    case_of "a size that cannot fit is refused: $options"
    # shellcheck disable=SC2086 # a list of words
    refused 'has room for 8.00 MiB' $options
    expect_equal "$(ls disk)" '' 'what was left'
done

case_of 'what a run writes over, or never comes to, needs no room'
run 0 -file disk/data -size 1M -records 6
run 0 -file disk/data -size 1M -records 7
run 0 -file disk/data -filesize 1T -records 4 -cleanup true

case_of 'what a run leaves alone makes no room for it'
for options in '-writers 4' '-offset 6M'; do
    run 0 -file disk/each/ -size 1M -records 6
    # shellcheck disable=SC2086 # an option and its value
    run 0 -file disk/each/ -size 64k -seconds 0.2 $options
    [ "$(du -sk disk | cut -f 1)" -le $((7 * 1024 + 256)) ] || fail "too much: $(du -ak disk)"
    rm -r disk/each
done

case_of 'a signal during the fill leaves no file'
mount -t tmpfs -o size=2g tmpfs disk
at_exit 'umount disk'
for options in '-mix read=1,write=1 -cleanup true' '-readers 1'; do
    # shellcheck disable=SC2086 # a list of words
    sbk-run -class file -file disk/data -size 32 -filesize 2G $options >filling.sbk &
    echo $! >filling.pid
    at_exit "end_child $!"
    wait_until test -s disk/data
    stop filling
    expect_json out 'all(.[]; .type != "total" or .records == 0)'
    expect_equal "$(ls disk)" '' "what $options left"
done

case_of 'a mistyped device, in a /dev of the test'"'"'s own'
mkdir devices
mount -t tmpfs -o size=1m tmpfs devices
at_exit 'umount -l devices'
mkdir devices/shm
touch devices/null
mount --bind /dev/null devices/null
mount -t tmpfs -o size=1m tmpfs devices/shm
mount --rbind devices /dev
at_exit 'umount -l /dev'
expect_equal "$(cd /dev && echo *)" 'null shm' 'the private /dev'
ln -s /dev/typo link
for options in '-file /dev/typo' '-file /dev/typo/' '-file /dev' '-file link' \
    '-file /dev/typo -readers 1'; do
    # shellcheck disable=SC2086 # a list of words
    refused 'is not a device' $options -records 1
done
run 0 -file /dev/shm/data -records 1
class=csv
refused 'is not a device' -file /dev/typo -records 1
expect_equal "$(cd /dev && echo *)" 'null shm' 'the private /dev'
