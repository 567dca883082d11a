#!/bin/sh
# sbk-dump in both directions.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

case_of "every column survives the round trip, in two runs of several nodes"
script rich.sbk <<'END'
for i in 1, 2:
    n = Node(i, f"node {i}", warmup=SECOND); w = n.series('=a,"b"', READ, paced=1, endpoint="-")
    n.add(w, [5], latency=1); n.add(w, range(SECOND, 8 * SECOND, 90 * MS), wait=7, ttfb=9, records=3)
    n.add(n.series(outcome=ERROR, cause="503 Slow"), [2 * SECOND], latency=2**64 - 1); n.end()
end()
END
sbk-dump rich.sbk rich.sbk >first
expect_equal "$(sed -n 2p first | tr '\t' '|')" \
    "-1000000|1000000|1024|\"'=a,\"\"b\"\"\"|3|0|ok|7|9|-|'-|node 1|read|1|-" 'the first line'
sbk-dump -r first >again.sbk
sbk-dump again.sbk | sort >second
sort first | cmp - second
rows() {
    sbk-perl -json -by node,endpoint "$@" | grep -E '^."type":"(window|total)"'
}
expect_equal "$(rows again.sbk)" "$(rows rich.sbk rich.sbk)" 'the report'
expect_equal "$(sbk-dump -warmup true rich.sbk | sed -n 2p | cut -f 1,2 | tr '\t' ' ')" '4 1'

evenly 30 400000000 2500 >clean.tsv
sbk-dump -r clean.tsv | rows >wanted
expect_json wanted 'map(.records) == [13, 12, 5, 30]'

# alike COMMAND...: the file that this makes of the clean one gives the same report.
alike() {
    "$@" <clean.tsv >variant
    sbk-dump -r variant | rows | cmp - wanted || fail "misread: $*"
}

case_of "files as people save them"
alike sed 's/$/\r/; 1s/^/\xEF\xBB\xBF/'
alike tr '\n' '\r'
alike sed 's/\t/;/g; s/$/;;/; 1s/^/Latency test; May\n\n/; 5s/$/\n;;;\n# note/'
alike sed 's/[^\t]*/"&"/g; s/\t/, /g; 1s/_ns/ NS/g'
alike sed 's/\t/    /g; s/^/  /; s/4096/4096.0/; s/2500/25e+02/'
alike sed 's/2500/2.500000000000000000e+03/'
alike head -c -1
alike gzip
# shellcheck disable=SC2016 # awk's fields
alike awk -v OFS='\t' '{ print $4, "note", $3, $2, $1 }'
alike sed '1h; 9G'

case_of "the order of the lines and the zero of their clock do not matter"
alike sh -c 'head -n 1 clean.tsv; tail -n +2 clean.tsv | sort -r'
alike python3 -c 'print(input())
for i in range(30): print(1800000000123456789 + i * 400000000, 2500, 4096, "write", sep="\t")'
sbk-dump -r variant | sbk-perl -csv | grep -q 2027-01-15

case_of "what is wrong or ambiguous is refused with its line"
for value in 2.500 2,500 2500.5 2.5E+03 -1 2500ns 18446744073709551616 ''; do
    sed "4s/2500/$value/" clean.tsv >bad.tsv
    expect_exit 1 sbk-dump -r bad.tsv
    expect_text err 'bad.tsv: line 4: latency_ns'
done
cp out partial.sbk
expect_exit 1 sbk-perl partial.sbk
refused() {
    expect_exit 1 sbk-dump -r bad.tsv
    expect_text err "$1"
}
sed '3s|^[0-9]*|#N/A|' clean.tsv >bad.tsv && refused 'line 3: start_ns'
cut -f 1,2,4 clean.tsv >bad.tsv && refused 'no column bytes'
tail -n +2 clean.tsv >bad.tsv && refused 'no header'
head -n 1 clean.tsv >bad.tsv && refused 'no operations'
sed '3s/$/\tmore/' clean.tsv >bad.tsv && refused 'line 3: it has 5 fields'
sed '1s/$/\tcause/; 3s/$/\ttimeout/' clean.tsv >bad.tsv && refused 'line 3: .* no outcome'
iconv -t UTF-16 clean.tsv >bad.tsv && refused 'UTF-16'
head -c 3000000 /dev/zero | tr '\0' x >bad.tsv && refused 'longer than 1 MiB'

case_of "-live gives windows before the input ends"
mkfifo pipe
background live sh -c 'sbk-dump -r -live true pipe | sbk-perl -json'
exec 3>pipe
cat clean.tsv >&3
wait_until grep -q '"window"' live
exec 3>&-
wait "$pid"
expect_json live '[windows("write")[].records] == [13, 12, 5]'
