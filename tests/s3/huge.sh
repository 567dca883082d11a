# Objects over 4 GiB, whole and in parts, in little memory.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
need time
start_minio
size=$((4 * 1024 * 1024 * 1024 + 12345))

# small_run OPTION...: succeeds within 100 MB.
small_run() {
    env time -f %M -o peak sbk-run -class minio -url "$s3_url" -bucket huge -dataset set \
        -records 1 -size "$size" -stall-seconds 300 "$@" | sbk-perl -json >out
    [ "$(cat peak)" -lt 100000 ] || fail "the run took $(cat peak) KiB"
}

for layout in '-checksum crc32c' '-part-size 256M -mpu-concurrent-parts 3'; do
    # shellcheck disable=SC2086 # a list of options
    small_run $layout
    expect_total put 1 "$size"
    expect_equal "$(client size huge sbk-dataset.set/000000000000)" "$size"
    small_run -readers 1 -verify true
    expect_total get 1 "$size"
    small_run -readers 1 -verify true -read-operation range-get -range-offset 4G -cleanup true
    expect_total range-get 1 12345
done

case_of "over 5 GiB, puts and copies go in parts unasked"
size=$((5 * 1024 * 1024 * 1024 + 1))
small_run -checksum crc32c
expect_total put 1 "$size"
expect_equal "$(client size huge sbk-dataset.set/000000000000)" "$size"
small_run -write-operation copy
expect_total copy 1 "$size"
run 0 huge -readers 1 -once true -verify true -verify-read-size true -stall-seconds 300
expect_total get 2 $((2 * size))
