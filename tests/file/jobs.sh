# shellcheck shell=sh
# Jobs of one run share a file, and other runs do not.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

together() {
    expected=$1
    shift
    expect_exit "$expected" sbk -class file -json "$@"
}

has_five_windows() {
    [ "$(grep -c '"type":"window","job":"slow"' log)" -ge 5 ]
}

case_of 'a job reads what another lays out, whichever is named first'
together 0 -file f -seconds 0.5 -assert 'db.read.p99<60s' \
    -job db -readers 4 -access random -rate 1000 -verify true \
    -job backup -size 1M -async-depth 8 -filesize 4M -rate 10
expect_size f 4194304
together 0 -file g -filesize 1M -records 20 -verify true -job a -readers 1 -job b -readers 2
expect_json out 'ending.complete'

case_of 'one job does not cut off or empty what another wrote'
for engine in psync mmap; do
    together 0 -file f -recreate true -engine $engine -filesize 1M -job a -records 2 \
        -job b -offset 1M -records 256
    run 0 -file f -offset 1M -readers 1 -once true -verify true
    expect_total read 256
done
together 1 -file f -records 1 -job a -job b -recreate true
expect_text err 'job b: an earlier job writes f'
expect_size f 2097152

case_of 'nothing is removed while a job runs, and other runs are refused'
background log sbk -class file -file f -filesize 1M -interval 0.1 -json \
    -job quick -records 1 -cleanup true \
    -job slow -seconds 0 -rate 100 -job reader -readers 1 -until slow -rate 100
wait_until has_five_windows
[ -e f ] || fail 'the file was removed under a job'
refused 'another run is writing' -file f -records 1
together 1 -file f -records 1 -job slow
expect_text err 'another run is writing'
kill -TERM "$pid"
wait "$pid" || fail "$(cat log)"
[ ! -e f ] || fail 'the file was not cleaned up'
together 0 -file f -cleanup true -records 3 -job a -job b
expect_cleaned 1 0

case_of 'in a directory, jobs that write get files of their own unless they name one data set'
together 0 -file d/ -records 4 -job a -job b -writers 2 -job c -readers 1
expect_equal "$(cd d && printf '%s\n' * | LC_ALL=C sort | xargs)" 'sbk+b-0.dat sbk+b-1.dat sbk-0.dat'
run 0 -file d/ -readers 2 -once true
expect_text out 'catalog-truncated'
run 0 -file d/ -cleanup only
expect_cleaned 3 0
together 0 -file d/ -records 4 -job a -job b
together 0 -file d/ -cleanup only -job a -job b
expect_equal "$(ls d)" ''
together 0 -file d/ -records 4 -dataset s -job a -job b
expect_equal "$(ls d)" sbk-s-0.dat

case_of 'jobs append one after the other'
run 0 -file ap -records 10
together 0 -file ap -append -job a -records 100 -job b -records 100
expect_size ap 860160
run 0 -file ap -readers 1 -once true -verify true
expect_total read 210
together 1 -file ap -append -filesize 1M -job a -seconds 1 -job b -records 100
expect_text err 'job b: -append cannot tell where'
expect_size ap 860160

case_of 'mapped writes meet no direct ones, and leave no holes'
together 0 -file m1 -rate 20 -seconds 0.3 -filesize 4M -job a -engine mmap -job b
together 0 -file m2 -rate 20 -seconds 0.3 -job a -direct false -job b -engine mmap -filesize 4M
for name in m1 m2; do
    run 0 -file $name -readers 1 -once true -verify true
    expect_total read 1024
done
if has_direct; then
    together 1 -file m3 -records 5 -job a -job b -engine mmap
    expect_text err 'job b: an earlier job writes m3 with direct I/O'
    [ ! -e m3 ] || fail 'a refused run left a file'
fi

case_of 'two jobs cannot write one CSV file'
need_driver csv
expect_exit 1 sbk -class csv -file c.csv -records 5 -job a -job b
expect_text err 'another job is writing'
