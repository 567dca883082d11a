#!/bin/sh
# sbk-perl -html, as a browser shows it.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need chromium python3
need_feature JANSSON

story 20 >one.sbk
expect_exit 3 sbk-perl -interval 1 -html one.html -assert 'put.p50<5ms,copy.p50<1ms' one.sbk
sbk-perl -interval 1 -html again.html -assert 'put.p50<5ms,copy.p50<1ms' one.sbk >out || :
cmp one.html again.html

story 10 40 "$awkward" | sbk-perl -by node -percentiles 75 -boardname "$awkward" -html many.html >out
story 86400 | sbk-perl -html day.html >out
head -c 3000 one.sbk >cut.sbk
cat one.sbk cut.sbk >joined.sbk
expect_exit 1 sbk-perl -html joined.html joined.sbk
head -c $(($(grep -b '"start":9.0' one.html | cut -d: -f1) + 30)) one.html >unfinished.html
# Without its records, the page is that of a run which was killed as it began.
sed '/id="records">/q' one.html >empty.html
"$SBK_BUILDDIR/tests/web/document.helper" "$awkward" >document.html

two_jobs | sbk-perl -interval 0.1 -html jobs.html >out
story 20 | sbk-perl -interval 1 -steady rate=5 -steady-seconds 4 -html steady.html >out

sbk -class perlbench -seconds 0.3 -interval 0.1 -html real.html >out
sbk -class perlbench -records 1 -html single.html >out
expect_exit 1 sbk -class null -seconds 0.2 -cleanup-seconds 0.1 -html stuck.html
printf 'start_ns\tlatency_ns\tbytes\top\n0\t0\t0\twrite\n0\t4000000000000000\t0\twrite\n' |
    sbk-dump -r | sbk-perl -interval 1000000 -html extreme.html >out

python3 "$SBK_SRCDIR/tests/web/page.py" "$awkward"

case_of 'a page never replaces its stream'
cp one.sbk kept.sbk
sbk-perl -html one.sbk one.sbk >out 2>err && fail 'the input was accepted as the page'
cmp one.sbk kept.sbk

case_of 'a page that cannot be written fails the report'
if [ -w /dev/full ]; then
    expect_exit 1 sbk-perl -html /dev/full one.sbk
    expect_text err 'No space'
fi
