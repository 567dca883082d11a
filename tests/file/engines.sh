# Every engine stores what it reports, and every other can read it.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

for engine in $engines; do
    # shellcheck disable=SC2046 # a list of words
    set -- $(with_engine "$engine")
    for size in 4096 1000; do
        case_of "$engine, records of $size bytes"
        rm -f data
        run 0 "$@" -file data -size $size -writers 3 -records 100
        expect_total write 100
        expect_fact engine "$engine"
        expect_size data $((100 * size))
        run 0 -file data -size $size -readers 1 -records 100 -verify true
        run 0 "$@" -file data -size $size -readers 2 -records 100 -access shuffle -verify true
        expect_json out "total(\"read\") | .records == 100 and .bytes == 100 * $size"
    done

    case_of "$engine notices a flipped byte"
    printf 'XX' | dd of=data bs=1 seek=50600 conv=notrunc 2>/dev/null
    run 0 "$@" -file data -size 1000 -readers 1 -records 100 -verify true -max-errors 5%
    expect_json out 'total("read") | .records == 99 and .errors == 1'

    case_of "$engine, varying sizes: the file ends where its data does"
    rm data
    run 0 "$@" -file data -size-distribution uniform:100:9000 -writers 2 -records 100
    expect_json out "total(\"write\").bytes == $(wc -c <data)"

    case_of "$engine, mixed"
    rm data
    run 0 "$@" -file data -writers 2 -readers 2 -records 100 -verify true -sync 25
    expect_total read 100
    expect_total end-to-end 100
    expect_total sync 4

    case_of "$engine, at the limit on file size"
    rm data
    if [ "$engine" = mmap ]; then
        under_size_limit 64 refused 'cannot make room in data: File too large' "$@" -file data \
            -records 100
    else
        under_size_limit 64 run 1 "$@" -file data -size 5000 -records 100
        expect_text err 'cannot write data: File too large'
        expect_json out 'total("write") | .bytes == 65000 and .causes.EFBIG >= 1'
        expect_size data 65000
    fi
done

case_of 'writers that meet in a mapping leave whole records'
for size in '-size 4M' '-size-distribution weighted:2M=1,4M=1'; do
    for _ in 1 2 3 4; do
        # shellcheck disable=SC2086 # an option and its value
        run 0 -file meeting -engine mmap $size -filesize 4M -writers 4 -access zipf -seconds 0.02
        run 0 -file meeting -size 4M -readers 1 -records 1 -verify true
    done
done

case_of 'a buffer loses no write that was counted'
under_size_limit 64 run 0 -file buffered -buffer true -size 5000 -records 100 -max-errors 100%
expect_json out 'total("write") | .records == 13 and .causes.EFBIG == 87'
expect_size buffered 65000

case_of 'the classes choose an engine'
class=FileStream
run 0 -file stream.dat -size 100 -records 10 -buffer true -sync 4
expect_fact engine stdio
run 0 -file stream.dat -size 100 -records 5 -append true
expect_size stream.dat 1500
run 0 -file stream.dat -size 100 -readers 1 -records 15 -verify true
class=asyncfile
run 0 -file async.dat -records 64
if has_uring; then expect_fact engine io_uring; else expect_fact engine aio; fi
run 0 -file async.dat -records 64 -async-depth 1
expect_json out '.[0].options["async-depth"] == "1" and total("write").depth <= 1'
class='file'
run 0 -records 1 -asyncthreads 4
expect_fact engine psync

case_of 'a file that is cut short under a reader'
for engine in psync mmap; do
    run 0 -file cut.dat -records 16
    : >stream
    (wait_until sh -c 'sbk-dump <stream | grep -q read' && : >cut.dat) &
    run 1 -file cut.dat -engine $engine -readers 1 -rate 100 -seconds 60
    wait $!
    expect_json out 'total("read") | .records > 0 and .errors == 1'
done

case_of 'contradictions'
for options in '-engine psync -async-depth 2' '-engine mmap -direct true' '-filesize 100' \
    '-engine psync -buffer true' '-append true -offset 4k' '-buffer true -readers 1 -writers 1' \
    '-write-operation trim -writers 1 -readers 1'; do
    # shellcheck disable=SC2086 # a list of words
    run 2 -file never -records 1 $options
    [ ! -e never ] || fail "$options made a file"
done
