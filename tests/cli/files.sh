# shellcheck shell=sh
# -save and the report files never cost the user data.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
run() {
    sbk -class perlbench -records 1000 "$@"
}

case_of 'a saved stream gives the report that it gave live'
for name in run.sbk run.sbk.gz; do
    expect_exit 0 run -save "$name"
    sbk-perl "$name" | cmp - out
done
gzip -t run.sbk.gz

case_of 'it is replaced only when asked'
cp run.sbk before
refused 'exists.*-replace true' run -save run.sbk
refused 'exists' run -save run.sbk -overwrite true
refused 'not an SBK report' run -csvfile run.sbk
refused 'not an SBK report' run -csvfile run.sbk.gz
refused 'exclude' sbk -class null -n 1 -delay-us 1 -save run.sbk -replace true
cmp before run.sbk
expect_exit 0 sbk -class perlbench -records 7 -save run.sbk -replace true
sbk-perl run.sbk | cmp - out

case_of 'no output is the target, under any name'
echo precious >data
ln data hard
ln -s data soft
ln -s future dangling
mkdir folder
for option in -save -csvfile -hlog; do
    for name in data folder/../data hard soft; do
        refused 'would replace the file of -file' \
            sbk -class file -file data -overwrite true -replace true -records 1 "$option" "$name"
    done
    for name in ./future dangling; do
        refused 'would replace the file of -file' \
            sbk -class file -file future -records 1 "$option" "$name"
    done
done
expect_equal "$(cat data)" precious
[ ! -e future ] || fail 'the target was created'

case_of 'nor an input, nor another output'
refused 'the file of -keyfile' run -connect 127.0.0.1:1 -keyfile data -csvfile hard -replace true
refused 'would replace the file of' run -save same -csvfile ./same
refused 'standard input or output' run -csvfile out
refused 'directory' run -save folder
refused 'takes a file' run -save -
refused 'takes a file' run -hlog -
expect_exit 0 run -csvfile -
expect_text out '^ID,Date,'
expect_exit 0 run -save /dev/null -csvfile /dev/null

case_of 'a full disk under -save stops the run, and the report is kept'
if [ -c /dev/full ]; then
    expect_exit 1 sbk -class null -delay-us 1000 -seconds 0 -save /dev/full
    expect_text err '-save /dev/full: No space left'
    expect_text out 'reason: stop'
fi

case_of 'a run that cannot begin is reported, and not saved'
expect_exit 1 sbk -class file -file missing/target -records 1 -save unborn.sbk -csv
[ ! -e unborn.sbk ] || fail 'a stream without a run was left'
