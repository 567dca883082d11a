#!/bin/sh
# The limits of sbk-run and sbk-sweep.
# shellcheck source=tests/limits/lib.sh
. "$SBK_SRCDIR/tests/limits/lib.sh"

too_much() {
    message=$1
    shift
    refused 2 "$message" sbk-run -class perlbench -records 1 "$@"
    [ ! -s out ] || fail "bad usage wrote a stream: $*"
}

case_of 'workers, depth and partitions'
too_much 'at most 16384' -writers 16385
too_much 'at most 16384' -readers 18446744073709551615
too_much '16384 at most' -writers 8192 -readers 8193
too_much 'at most 4096' -async-depth 4097
too_much 'at most 100000' -partition-count 100001
accepted sbk-run -class perlbench -records 1 -partition-count 100000 -partition-index 99999

case_of 'the size of records'
too_much 'at most 140737488355328' -size 129T
too_much 'size-distribution' -size-distribution uniform:1:129T
refused 2 'the buffers would take' sbk-run -class file -file target -size 128T
[ ! -e target ] || fail 'the refused run made its file'

case_of 'the records and rows of CSV'
refused 2 'at most 16 MiB' sbk-run -class csv -file rows.csv -size 16777217
head -c 34000000 /dev/zero | tr '\0' x >rows.csv
refused 1 'longer than 32 MiB' sbk-run -class csv -file rows.csv -readers 1

case_of 'mixes and lists of sizes'
accepted sbk-run -class perlbench -records 1 -size-distribution "weighted:$(list 256 %d=1)"
too_much 'more than 256 entries' -size-distribution "weighted:$(list 257 %d=1)"
accepted sbk-run -class perlbench -records 1 -mix write=999999,read=1
too_much 'more than 1000000' -mix write=1000000,read=1

case_of 'the runs of a sweep'
refused 2 'more than 10000' sbk-sweep -vary "size=$(list 101 %d)" -vary "writers=$(list 100 %d)" \
    -- -class null
