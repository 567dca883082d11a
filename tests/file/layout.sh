# Which bytes of which files a run uses.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

case_of 'a file grows to -filesize and then wraps'
run 0 -file wraps -filesize 64k -records 100 -writers 2
expect_total write 100
expect_size wraps 65536

case_of 'timed writers leave no holes'
run 0 -file timed -writers 4 -rate 1000 -seconds 0.3
expect_json out "total(\"write\").bytes == $(wc -c <timed)"
run 0 -file timed -readers 3 -once true -verify true
expect_json out "total(\"read\").bytes == $(wc -c <timed)"

run 0 -file capped -writers 4 -rate 1000 -seconds 0.1 -bytes 100M
expect_json out "total(\"write\").bytes == $(wc -c <capped)"

case_of 'the smallest records'
for size in 1 10 100; do
    run 0 -file "tiny$size" -size $size -records 7
    run 0 -file "tiny$size" -size $size -records 7
    expect_size "tiny$size" $((7 * size))
done

case_of '-offset'
run 0 -file far -offset 1M -records 10
expect_size far $((1048576 + 40960))
run 0 -file far -offset 1M -readers 1 -records 10 -verify true
refused 'hole.* at byte' -file far -readers 1 -seconds 1
refused 'less than one record' -file far -size 2M -readers 1 -seconds 1

case_of 'the -filesize that wrote a file reads it, though it ends within a record'
run 0 -file odd -size 1000 -filesize 64k -bytes 100%
run 0 -file odd -size 1000 -filesize 64k -readers 2 -once true -verify true
expect_total read 65

case_of 'more than exists'
refused 'asks for 17 records, but wraps has only 16' -file wraps -readers 1 -records 17
refused 'wraps has 65536 bytes' -file wraps -readers 1 -filesize 1M
refused 'cannot open absent/sbk-0.dat: No such file' -file absent/ -readers 1
run 0 -file wraps -readers 1 -records 17 -once true
expect_total read 16
run 0 -file wraps -readers 1 -records 50 -access zipf -verify true

case_of 'a file each'
run 0 -file each/ -writers 3 -records 32
expect_size each/sbk-0.dat $((11 * 4096))
expect_size each/sbk-2.dat $((10 * 4096))
for readers in 3 7; do
    run 0 -file each -readers $readers -once true -verify true
    expect_total read 32
    expect_json out 'finding("catalog-truncated") | not'
done
run 0 -file each -readers 2 -once true
expect_json out 'total("read").records == 22 and finding("catalog-truncated")'
run 0 -file each -mix read=1 -writers 7 -once true
expect_total read 32
run 0 -file each -writers 2 -readers 3 -records 40 -verify true
expect_total end-to-end 40
echo mine >each/notes
run 0 -file each -writers 3 -records 2 -cleanup true
expect_equal "$(ls each)" notes

case_of 'one reader removes a whole data set, and nothing else'
run 0 -file sets/ -records 1
run 0 -file sets/ -dataset a -writers 4 -records 4
echo mine >sets/sbk-a-2.dat
run 0 -file sets/ -dataset a -readers 1 -records 1 -cleanup true
expect_equal "$(echo sets/*)" 'sets/sbk-0.dat sets/sbk-a-2.dat'

case_of 'nodes share out a file, in any order'
for index in 2 0 1; do
    run 0 -file shared -totalrecords 10 -partition-count 3 -partition-index $index
done
expect_size shared 40960
run 0 -file shared -readers 1 -records 10 -verify true
run 0 -file own -records 5 -partition-count 3 -partition-index 1
run 0 -file own -readers 1 -once true -verify true -partition-count 3 -partition-index 1
expect_total read 5

case_of '-mix fills what is missing first'
run 0 -file mix -filesize 256k -mix read=3,write=1 -access random -records 200 -verify true
expect_total read 150
expect_size mix 262144
run 0 -file far -mix read=1,write=1 -records 2 -access random
run 0 -file far -readers 1 -once true -verify true

case_of 'random writers get the file laid out first'
for access in random shuffle zipf; do
    run 0 -file $access -filesize 256k -access $access -records 3
    expect_total write 3
    run 0 -file $access -filesize 256k -readers 1 -once true -verify true
    expect_total read 64
done
run 0 -file small -size 100 -records 200 -access zipf
run 0 -file small -size 100 -mix read=70,write=30 -records 2000 -verify true
for index in 0 1 2; do
    run 0 -file shares -size 100 -records 9 -access zipf -partition-count 3 -partition-index $index
done
run 0 -file shares -size 100 -readers 1 -records 27 -verify true

case_of 'so do the readers of a missing file'
run 0 -file missing -size 1000 -readers 2 -records 50 -verify true
expect_size missing 50000
for index in 1 0; do
    run 0 -file divided -size 1000 -filesize 50000 -readers 1 -once true -verify true \
        -partition-count 2 -partition-index $index
    expect_total read 25
done

case_of 'writers that stop at different points leave no holes'
for options in '-readers 1 -size 1000' '-readers 1 -size 1000 -bytes 1M' '-size 1000 -bytes 1M' \
    '-readers 1 -size-distribution weighted:512=1,4k=1 -filesize 1M'; do
    rm -f uneven
    # shellcheck disable=SC2086 # a list of words
    start uneven -file uneven -writers 3 $options
    stop uneven
    case $options in *-size\ 1000*) size=1000 ;; *) size=512 ;; esac
    run 0 -file uneven -size $size -readers 1 -once true -verify true
    expect_json out "total(\"read\").bytes == $(wc -c <uneven)"
done
start apart -file apart -writers 2 -readers 1 -bytes 600M
stop apart
expect_json out 'finding("file-shortened")'
run 0 -file apart -readers 1 -once true -verify true

case_of 'the temporary file'
mkdir empty
(cd empty && sbk-run -class file -readers 2 -records 64 -verify true) | sbk-perl -json >out
expect_total read 64
cd empty
sbk-run -class file -filesize 1M -rate 100 -seconds 60 >../stream &
victim=$!
cd ..
at_exit "end_child $victim"
wait_until sh -c 'sbk-dump <stream | grep -q write'
expect_equal "$(ls -A empty)" '' 'the directory during the run'
kill -KILL $victim
wait $victim || :
expect_equal "$(ls -A empty)" '' 'the directory after SIGKILL'

if has_trim; then
    for engine in $engines; do
        case_of "trim with $engine frees space and spares the mark"
        rm -f trimmed
        # shellcheck disable=SC2046 # a list of words
        run 0 $(with_engine "$engine") -file trimmed -size 64k -write-operation trim -records 32
        expect_total trim 32
        expect_size trimmed 2097152
        [ "$(du -k trimmed | cut -f 1)" -le 256 ] || fail 'trim freed nothing'
        run 0 -file trimmed -records 1
    done
fi

case_of 'a node whose share of the total is nothing does nothing'
mkdir idle
for target in '-file few' '-file idle' ''; do
    for index in 2 1 0; do
        # shellcheck disable=SC2086 # an option and its value
        run 0 $target -totalrecords 2 -partition-count 3 -partition-index $index
    done
done
expect_size few 8192
run 0 -file few -readers 2 -totalrecords 2 -partition-count 3 -partition-index 2
