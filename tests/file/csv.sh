# What the conformance suite leaves out of the csv driver.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"
class=csv

case_of 'the end of the rows'
run 0 -writers 3 -size 40 -records 6
expect_equal "$(cut -d , -f 1 test.csv | sort | tr -d '\n')" 012345 'the keys'
run 0 -readers 2 -records 10
expect_json out 'total("read").records == 6 and ending.reason == "end-of-data"'
run 0 -readers 1 -seconds 0.1
expect_json out 'total("read").records > 6 and finding("reread")'

case_of 'the same rows, as other programs save them'
printf '\357\273\277' | cat - test.csv >bom.csv
sed 's/$/\r/' test.csv >crlf.csv
tr '\n' '\r' <test.csv >cr.csv
sed 's/\(.*\),\(.*\)/"\1";"\2"\n/' test.csv >quoted.csv
printf %s "$(cat test.csv)" >unended.csv
tr a-f A-F <test.csv >upper.csv
for saved in bom crlf cr quoted unended upper; do
    run 0 -file $saved.csv -readers 1 -once true -verify true
    expect_json out 'total("read") | .records == 6 and .bytes == 240'
done

case_of 'a row with one stray letter is not taken for a payload'
for column in 5 68 81; do
    head -n 1 test.csv | sed "s/./g/$column" >stray.csv
    run 0 -file stray.csv -readers 1 -once true
    expect_json out 'total("read").bytes == 82'
done

case_of 'a mismatch names its row'
sed '4s/.$/g/' test.csv >damaged.csv
run 1 -file damaged.csv -readers 1 -once true -verify true
expect_text err 'read of row 4 failed to verify'

case_of 'any other CSV file can be read'
printf 'a,"two\nlines ""and"" more"\n3.5" disk,b\n' >other.csv
run 0 -file other.csv -readers 1 -once true
expect_json out 'total("read") | .records == 2 and .bytes == 37'
printf 'a,"open\n' >open.csv
refused 'quote .* never closed' -file open.csv -readers 1
printf '\377\376a\0,\0b\0' >wide.csv
refused 'save it as UTF-8' -file wide.csv -readers 1
refused 'SBK did not write' -file wide.csv -records 1

case_of 'one row that looks like a tiny record does not make a file SBK'"'"'s'
printf '1,A7\n2,B3\n' >seats.csv
refused 'SBK did not write' -file seats.csv -records 1
expect_equal "$(xargs <seats.csv)" '1,A7 2,B3'
for size in 1 1 5 5; do run 0 -file tiny.csv -size $size -records 40; done
run 2 -file tiny.csv -size 0

case_of 'a run that is refused keeps the rows'
run 0 -file kept.csv -size 100 -records 3
expect_exit 2 sbk-run -class csv -file kept.csv -bytes 100%
expect_text err 'has no size'
expect_size kept.csv $((3 * 203))

case_of 'a failed write leaves whole rows only'
under_size_limit 64 run 1 -file full.csv -size 5000 -records 20
expect_json out 'total("write").records == 6'
expect_size full.csv $((6 * 10003))

case_of 'writers empty the file at -filesize, once the readers have had every row'
run 0 -file round.csv -size 100 -filesize 2k -writers 2 -readers 2 -records 500 -verify true
expect_total end-to-end 500
expect_json out 'ending.counters["file-emptied"] > 40'
[ "$(wc -c <round.csv)" -le 2048 ] || fail 'the file outgrew -filesize'

case_of 'a reader beside a run that empties the file gets whole rows'
start writer -file round.csv -size 1000 -filesize 300k -rate 2000
run 0 -file round.csv -readers 1 -rate 500 -seconds 0.6 -verify true
stop writer
