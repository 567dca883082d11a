#!/bin/sh
# The limits on text that sbk-dump -r and the other programs read.
# shellcheck source=tests/limits/lib.sh
. "$SBK_SRCDIR/tests/limits/lib.sh"
header=start_ns,latency_ns,bytes,op

# table MORE_COLUMNS COUNT FORMAT
table() {
    { echo "$header$1" && numbered "$2" "$3"; } >table.csv
}

case_of 'the length of a line'
table ,note 1 "0,1,1,write,%0$((1048576 - 13))d\n"
accepted sbk-dump -r table.csv
tr '\0' x </dev/zero | refused 1 'longer than 1 MiB' sbk-dump -r
tr '\0' 1 </dev/zero | refused 1 'longer than 1 MiB' sbk-dump -r -from fio

case_of 'its fields and names'
table "$(numbered 252 ,c%d)" 1 "0,1,1,write$(numbered 252 ,x)\n"
accepted sbk-dump -r table.csv
for in_header in 252 253; do
    table "$(numbered $in_header ,c%d)" 1 "0,1,1,write$(numbered 253 ,x)\n"
    refused 1 'more than 256 fields' sbk-dump -r table.csv
done
table '' 1 '0,1,1,%04000d\n'
accepted sbk-dump -r table.csv
table '' 1 '0,1,1,%04097d\n'
refused 1 'longer than 4096 bytes' sbk-dump -r table.csv

case_of 'the wait for a header'
yes prose | refused 1 'no header line' sbk-dump -r

case_of 'time'
table '' 1 '4611686018427387903,1,1,write\n'
accepted sbk-dump -r table.csv
table '' 1 '4611686018427387904,1,1,write\n'
refused 1 '2\^62' sbk-dump -r table.csv

case_of 'nodes and series'
table ,node 100000 '0,1,1,write,n%d\n'
accepted sbk-dump -r table.csv
table ,node 100001 '0,1,1,write,n%d\n'
refused 1 'more than 100000 nodes' sbk-dump -r table.csv
table '' 65536 '0,1,1,op%d\n'
accepted sbk-dump -r table.csv
table '' 65537 '0,1,1,op%d\n'
refused 1 'more than 65536 kinds' sbk-dump -r table.csv

case_of 'the nesting, size and aliases of YAML'
need_feature YAML
numbered 100000 '[' >deep.yml
refused 2 '32 levels' sbk-yal -f deep.yml
refused 2 'larger than 1 MiB' sbk-yal -f /dev/zero
awk 'BEGIN { print "a0: &a0 [x, x]"
    for (i = 1; i < 25; i++) printf "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1 }' >doubling.yml
refused 2 '10,000 nodes' sbk-yal -f doubling.yml

case_of 'a key file and a list of nodes'
need_feature OPENSSL
numbered 1 %04097d >key
chmod 600 key
refused 2 'longer than 4096 bytes' sbk-aggregate -listen 0 -keyfile key
refused 2 'larger than 4.00 MiB' sbk-gem -class null -rsh false -nodes @/dev/zero
refused 2 'more than 10000 nodes' sbk-gem -class null -rsh false -nodes '127.0.[0-99].[1-101]'
