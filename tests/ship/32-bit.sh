#!/bin/sh
# The tarball as 32-bit programs with no optional library, on files and counts past 2^32.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
printf '#include <zlib.h>\nint main(void) { return !zlibVersion(); }\n' >probe.c
{ gcc -m32 probe.c -lz && ./a.out; } || skip 'gcc-multilib and lib32z1-dev are not installed'

build_release build ../source/configure CC='gcc -m32' --disable-optional
expect_equal "$(od -An -j 4 -N 1 -tu1 build/bin/sbk-run | xargs)" 1 'the ELF class'
expect_passes build "$plain_tests"
expect_agreement build

case_of 'a missing library is named'
expect_exit 2 build/sbk-env sbk -class null -json
expect_text err libjansson-dev
expect_exit 2 build/sbk-env sbk -class s3
expect_text err libcurl4-openssl-dev

case_of 'arithmetic has no hidden digits'
expect_exit 0 build/sbk-env sbk-perl -interval 0.001 written

case_of 'a file past 4 GiB'
for engine in psync aio mmap stdio; do
    set -- -class file -file "$engine" -engine "$engine" -offset 5G -records 64
    expect_exit 0 build/sbk-env sbk "$@"
    expect_equal "$(wc -c <"$engine" | xargs)" $((5 * 1073741824 + 64 * 4096)) "the size of $engine"
    expect_exit 0 build/sbk-env sbk "$@" -readers 1 -verify true
    expect_exit 0 usual sbk "$@" -readers 1 -verify true
done

case_of 'a limit past 2^32'
expect_exit 0 build/sbk-env sbk -class file -file data -readers 1 -once true -records 4294967301
expect_text out '^read: 999 records'

case_of 'bytes past 2^32'
build/sbk-env sbk-run -class perlbench -size 1M -records 5000 >bytes.sbk
usual sbk-dump bytes.sbk | awk '{ sum += $3 } END { exit sum != 5000 * 2 ^ 20 }' ||
    fail 'bytes were lost'
expect_same_report build bytes.sbk

case_of 'records, sizes and latencies past 2^32'
{
    echo start_ns,latency_ns,bytes,op,records
    for i in 1 2 3; do echo "${i}000000000,${i}0000000001,9000000000,write,3000000001"; done
} >counts.csv
build/sbk-env sbk-dump -r counts.csv >counts.sbk
expect_same_report build counts.sbk
expect_text report ',Total,.*,9000000003,'
cp counts.sbk twin.sbk
build/sbk-env sbk-aggregate -reduce true counts.sbk twin.sbk >reduced.sbk
expect_same_report build reduced.sbk
expect_text report ',Total,.*,18000000006,'
