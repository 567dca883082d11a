#!/bin/sh
# Counts, limits, mixes, ramps, sizes and depth.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"

case_of 'a count is exact for any number of workers, blocking or not'
for shape in '1 1' '3 16' '1000003 7' '100000 300'; do
    bench 0 -class PerlBench -records "${shape% *}" -writers "${shape#* }"
    expect_json out "total(\"write\").records == ${shape% *} and ending.reason == \"records\""
done
bench 0 -class perlbench -records 1001 -writers 3 -readers 4 -size 10
expect_json out 'total("write").bytes == 10010 and total("read").records == 1001'
bench 0 -class faulty -records 1001 -writers 3 -async-depth 7
expect_json out 'total("write").records == 1001'

case_of 'a total is shared out over the nodes, even if some get none'
for node in 0 1 2; do
    bench 0 -class perlbench -totalrecords 2 -writers 4 -partition-count 3 -partition-index $node
    expect_json out "total(\"write\").records == $((node < 2))"
done

case_of 'a known delay is the latency reported, on either clock'
for clock in auto monotonic; do
    bench 0 -class null -delay-us 2000 -records 101 -clock $clock
    expect_json out 'total("write").latency_ns | .min >= 1999000 and (.p25 | within(1990000; 2600000))'
done

case_of 'depth is kept, and capped for the whole process'
bench 0 -class faulty -delay 0.02 -records 160 -async-depth 16
expect_json out 'total("write").depth | within(12; 16.1)'
bench 0 -class faulty -delay 0.02 -records 80 -async true -writers 2 -async-max-inflight 8
expect_json out 'total("write").depth | within(5; 8.1)'

case_of 'sync is an operation, after every N writes and after the last'
for depth in 1 4; do
    bench 0 -class faulty -records 25 -sync 10 -async-depth $depth
    expect_json out 'total("write").records == 25 and total("sync").records == 3'
done

case_of 'a mix is an exact cycle at any depth'
for depth in 1 8; do
    bench 0 -class faulty -mix read=70,write=30 -records 2000 -writers 2 -async-depth $depth
    expect_json out 'total("read").records == 1400 and total("write").records == 600'
done

case_of 'many paced workers keep the mix together, in every stretch'
bench 0 -class null -delay-us 10 -mix read=99,write=1 -writers 64 -rate 5000 -records 1500
expect_json out 'total("write").records == 15'
bench 0 -class null -delay-us 10 -mix read=9,write=1 -writers 100 -rate 10000 -records 700
writes=$(sbk-dump run.sbk | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
    $at["op"] == "write" { count[int(($at["start_ns"] - $at["wait_ns"]) / 1e7)]++ }
    END { for (i = 0; i < 7; i++) print count[i] }' | xargs)
expect_equal "$writes" '10 10 10 10 10 10 10' 'the writes due in each 10 ms'

case_of 'with no worker count, the operations that are named decide who runs'
for options in '-read-operation read' '-read-mix read=1'; do
    # shellcheck disable=SC2086 # a list of words
    bench 0 -class perlbench -records 5 $options
    expect_json out 'total("read").records == 5 and total("write") == null'
done

case_of 'a mix passes over a read that finds no message, since its own writes must bring one'
for depth in 1 4; do
    bench 0 -class faulty -mix read=2,write=1 -lose-every 1000 -records 90 -async-depth $depth \
        -idletimeoutseconds 5
    expect_json out 'total("read").records + total("write").records == 90
        and (total("read") | .records >= 40 and .timeouts > 0)'
done

case_of 'a mix without writes shares a count among competing readers'
bench 0 -class faulty -mix read=100,write=0 -writers 3 -records 100
expect_json out 'total("read").records == 100 and ending.reason == "records"'

case_of 'a limit on bytes'
bench 0 -class perlbench -bytes 1M -size 1000 -writers 3
expect_json out 'total("write").records == 1049'
bench 0 -class perlbench -bytes 1M -size-distribution uniform:1:2k
expect_json out 'total("write").bytes | within(1048576; 1048576 + 2047)'
bench 0 -class file -file twice -filesize 1M -direct false -bytes 200% -writers 3
expect_json out 'total("write").bytes == 2097152'
bench 0 -class file -file twice -direct false -bytes 300%
expect_json out 'total("write").bytes == 3145728'
expect_equal "$(wc -c <twice)" 1048576

case_of 'sizes follow their distribution, and a seed repeats a run'
bench 0 -class perlbench -records 7 -size-distribution sweep:10:12
expect_equal "$(column bytes | xargs)" '10 11 12 10 11 12 10'
bench 0 -class perlbench -records 400 -size-distribution weighted:1k=3,1m=1
expect_json out 'total("write").bytes == 300 * 1024 + 100 * 1048576'
for name in one again other; do
    bench 0 -class file -file $name -filesize 1M -records 2000 -writers 2 -access random \
        -direct false -data-seed "$([ $name = other ] && echo 2 || echo 1)"
done
cmp one again
! cmp -s one other || fail 'two seeds gave the same file'

case_of 'a ramp starts workers in steps'
for ramp in '-writers 4 -wstep 2 -wsec' '-mix read=1,write=1 -readers 4 -rstep 2 -rsec'; do
    # shellcheck disable=SC2086 # a list of words
    bench 0 -class null -delay-us 1000 -records 8 $ramp 0.5
    sbk-dump run.sbk | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        !seen[$at["worker"]]++ { print $at["worker"], ($at["start_ns"] >= 499e6) }' | sort >began
    expect_equal "$(xargs <began)" '0 0 1 0 2 1 3 1'
done

case_of 'an address loses its password, whichever option it is given to'
bench 0 -class perlbench -records 1 -node-name pg://me:hunter2@db
expect_no_text run.sbk hunter2
expect_equal "$(column node)" 'pg://me:***@db'
for option in class access bytes max-errors mix size-distribution; do
    refused "$option" -class perlbench -$option pg://me:hunter2@db
    expect_no_text err hunter2
done

case_of 'bad usage is refused before anything runs'
refused 'did you mean -writers' -class null -writres 2
refused 'did you mean file' -class fiel
refused 'can only block' -class null -async-depth 2
refused "no operation 'trim'.*write, read" -class null -mix read=1,trim=1
refused 'listed twice' -class null -mix read=1,read=2
refused 'MIN is above MAX' -class null -size-distribution uniform:2k:1k
refused 'not by both' -class null -rate 5 -throughput 5
refused 'needs a rate' -class null -arrival poisson
refused 'below -partition-count' -class null -partition-index 1
refused 'at least 32 bytes' -class file -readers 1 -size 31 -verify
refused 'async-max-memory-mb' -class faulty -size 4m -async-depth 512
refused 'CPU 4000|needs Linux' -class null -cpus 4000
refused 'write-operation is for writers' -class null -readers 1 -write-operation write
refused 'mix excludes' -class null -mix read=1 -write-operation write
refused 'keys has no effect' -class file -keys 10
refused 'access has no effect' -class faulty -access zipf
refused 'sync has no effect' -class null -sync 1
refused 'sync has no effect' -class perlbench -readers 1 -sync 1
refused 'once has no effect' -class perlbench -once -seconds 1
refused 'needs -wsec' -class perlbench -writers 4 -wstep 2
refused 'runs no load' -class file -file data -cleanup only -records 1
refused 'sbk .*-csv' -class null -csv
