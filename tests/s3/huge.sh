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
