#!/bin/sh
# Payloads, verification, access patterns and mixed runs, on a real file.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"

need python3

on_file() {
    expected=$1
    shift
    bench "$expected" -class file -file data -direct false "$@"
}

# edit STATEMENT: changes the file, held in Python as the bytearray d.
edit() {
    python3 -c "d = bytearray(open('data', 'rb').read()); $1; open('data', 'wb').write(d)"
}

case_of 'random overwrites by eight workers verify; one flipped bit is one mismatch'
on_file 0 -records 1024 -verify
expect_json out 'finding("unverified")'
on_file 0 -records 20000 -filesize 4M -writers 8 -access random
on_file 0 -records 2000 -filesize 4M -writers 8 -access zipf -size 512
on_file 0 -readers 3 -once -verify
expect_json out 'total("read").records == 1024 and ending.reason == "end-of-data"'
expect_json out '[finding("reread", "unverified")] | any | not'
edit 'd[1234567] ^= 4'
on_file 0 -readers 3 -once -verify -max-errors 10
expect_json out 'total("read") | .records == 1023 and .causes == {verify: 1}'
on_file 1 -readers 1 -once -verify
expect_text run.err 'offset 1234567 holds'
edit 'd[1234567] ^= 4; d[8192:12288] = d[40960:45056]'
on_file 1 -readers 1 -once -verify
expect_text run.err 'offset 8192 holds the block written for offset 40960'

case_of 'a shuffle reads each record once; going round again is a finding'
on_file 0 -readers 5 -once -verify -access shuffle -max-errors 10
expect_json out 'total("read") | .records == 1023 and .errors == 1'
on_file 0 -readers 2 -bytes 300%
expect_json out 'total("read").records == 3072 and finding("reread")'

case_of 'rereading is judged by the distinct blocks that were read, and failures are not reads'
for sizes in fixed weighted:4k=1,16k=1; do
    set -- -readers 2 -filesize 4M -size-distribution $sizes
    on_file 0 "$@" -records 300 -access zipf
    expect_json out 'finding("reread")'
    on_file 0 "$@" -once
    expect_json out 'finding("reread") | not'
done
cp data sound
edit 'd[4096:] = d[:-4096]'
on_file 0 -readers 1 -records 1024 -access random -verify -max-errors 100% -data-seed 3
expect_json out 'total("read").errors > 1000 and (total("read").records > 1 or (finding("reread") | not))'
mv sound data

case_of 'data that runs out during warm-up is a finding'
on_file 0 -readers 1 -once -warmup 60
expect_json out 'ending.findings | any(.code == "few-samples" and (.text | test("warm-up")))'

case_of 'reads that race with overwrites raise no false alarm'
rm data
on_file 0 -records 16
on_file 0 -mix read=1,write=1 -writers 4 -filesize 64k -access random -records 100000 -verify
# Copying so much to a mapping, a writer is often half-way when it loses its CPU.
on_file 0 -mix read=1,write=1 -writers 8 -size 64k -filesize 512k -access random -engine mmap \
    -seconds 1 -verify

case_of 'what SBK fills by itself verifies, wherever the range starts'
for size in 4k 5000; do
    bench 0 -class file -readers 1 -records 300 -size $size -offset 700 -verify
done

case_of 'odd sizes verify'
for size in 32 100 513 543 544 5000; do
    rm data
    on_file 0 -records 300 -size $size -writers 2
    on_file 0 -readers 3 -once -size $size -verify
    expect_json out "total(\"read\").bytes == 300 * $size"
done

case_of 'readers follow writers, whatever their numbers'
for workers in '1 1' '5 2' '2 5'; do
    rm data
    on_file 0 -writers "${workers% *}" -readers "${workers#* }" -records 3001 -verify
    expect_json out '[total("write"), total("read"), total("end-to-end")] | all(.records == 3001)'
    expect_json out 'total("end-to-end").latency_ns.p50 > total("read").latency_ns.p50'
done
rm data
on_file 0 -writers 2 -readers 1 -records 100 -size 8 -ro
expect_json out 'total("read").records == 100 and total("end-to-end") == null'
on_file 0 -writers 2 -readers 3 -rate 1000 -seconds 0.3 -filesize 8M -verify
expect_json out 'total("read").records == total("write").records and (finding("messages-lost") | not)'
expect_json out 'total("read").records <= 300 and total("read").response_ns == null'

case_of 'reads that find no time are a finding'
expect_json out 'finding("end-to-end-partial") | not'
rm data
on_file 0 -writers 1 -readers 1 -records 100 -size 8
expect_json out '(total("end-to-end").records < 100) == finding("end-to-end-partial")'

case_of 'writers that get unequally far in a timed mixed run leave no gaps'
for shape in '-size 4k' '-size 100' '-size 5000 -offset 700'; do
    rm data
    # shellcheck disable=SC2086 # a list of words
    {
        on_file 0 -writers 3 -wsec 0.15 -readers 1 -rate 600 -seconds 0.25 $shape
        on_file 0 -readers 1 -once -verify $shape
    }
    expect_json out 'total("read").records > 0'
done

# squeezed: the least and the most that a 4 KiB block deflates to, and the whole under xz, in
# percent; then how many blocks differ.
squeezed() {
    python3 -c "
import lzma, zlib
d = open('data', 'rb').read()
blocks = [d[i:i + 4096] for i in range(0, len(d), 4096)]
each = [100 * len(zlib.compress(b)) // 4096 for b in blocks]
whole = [100 * len(f(d)) // len(d) for f in (zlib.compress, lzma.compress)]
print([min(each + whole), max(each + whole), len(set(blocks))])" >squeezed
}

case_of 'payloads are incompressible and unique, unless asked otherwise'
rm data
on_file 0 -records 32 -size 16k -writers 4
squeezed
expect_json squeezed '.[0] | .[0] >= 99 and .[2] == 128'
on_file 0 -records 32 -size 16k -writers 4 -data-compressibility 50
squeezed
expect_json squeezed '.[0] | .[0] >= 45 and .[1] <= 55 and .[2] == 128'
on_file 0 -readers 1 -once -verify
on_file 0 -records 128 -writers 4 -data-dedupable
squeezed
expect_json squeezed '.[0][2] == 1'
on_file 0 -readers 1 -once -verify
