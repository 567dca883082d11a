# shellcheck shell=sh
# Only an empty file or an earlier report is replaced, and only by a run that has begun.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
run() {
    sbk -class perlbench -records 1000 "$@"
}
sweep() {
    rm -rf runs
    sbk-sweep -dir runs "$@" -- -class perlbench -records 10
}
run -save run.sbk >out
files='-csvfile r.csv -jsonfile r.json -html r.html -hlog r.hlog'

case_of "no program replaces the user's own files, unless asked"
mkdir own
echo 'ID,Date,Time,Amount' >own/csv
echo '{"type":"run","distance":5}' >own/json
printf '<!doctype html>\n<title>SBK</title>\n' >own/html
echo '#[Histogram log format version 1.3]' >own/hlog
ln -s csv own/link
cp -R own before
for file in own/*; do
    for option in -csvfile -jsonfile -html -hlog -save; do
        refused 'not an SBK report.*-replace true' sbk -class file -file target "$option" "$file"
    done
    refused 'not an SBK report' sbk-perl -csvfile "$file" run.sbk
    refused 'not an SBK report' sbk-compare -html "$file" run.sbk -vs run.sbk
    refused 'not an SBK report' sweep -jsonfile "$file"
done
diff -r before own
[ ! -e target ] || fail 'a refused run made its target'
expect_exit 0 run -csvfile own/link -replace true
expect_text own/csv '^ID,Date,Time,Header,'
expect_exit 0 sbk-perl -jsonfile own/json -replace true run.sbk
expect_exit 4 sbk-compare -html own/html -replace true run.sbk -vs run.sbk
expect_exit 0 sweep -csvfile own/hlog -replace true
refused 'would replace an input' sbk-perl -csvfile run.sbk -replace true run.sbk
refused 'would replace an input' sbk-compare -html run.sbk -replace true run.sbk -vs run.sbk
refused 'needs -save or a report file' run -replace true

case_of 'every kind of report is known again, and replaced whole'
# shellcheck disable=SC2086 # several words
expect_exit 0 run $files
expect_exit 0 sweep -vary size=1k -csvfile s.csv -jsonfile s.json -html s.html
: >s.empty
for file in r.* s.* own/html; do
    cp "$file" again
    expect_exit 0 run -jsonfile again
    expect_json again '.[0].type == "run" and .[-1].type == "end"'
done

case_of 'a run that never begins leaves the earlier reports, and no new file'
mkdir kept new
cp r.* kept
ln -s linked new/link
for failing in '-file missing/target' '-file before/csv' '-access never'; do
    # shellcheck disable=SC2086 # several words
    for names in "$files" '-csvfile new/link -html new/page -save new/stream'; do
        if sbk -class file $failing -records 1 $names >out 2>err; then
            fail "$failing was not refused"
        fi
    done
done
sbk-run -class file -file missing/target >failed.sbk 2>err || :
# shellcheck disable=SC2086 # several words
expect_exit 1 sbk-perl $files failed.sbk
expect_exit 1 sbk-perl -csvfile new/csv -html r.html before/csv
expect_exit 1 sbk-sweep -dir failed -csvfile r.csv -html new/page -- -class file -file missing/target
for file in r.*; do
    cmp "$file" "kept/$file"
done
expect_equal "$(ls new)" link

case_of 'a file grows during the run, and a second run is kept from it'
background first.log sbk -class null -delay-us 1000 -seconds 0 -interval 0.1 -csvfile live.csv
wait_until grep -qs Regular live.csv
refused 'in use by another run' sbk -class file -file target -csvfile live.csv -replace true
refused 'in use by another run' sbk-perl -jsonfile live.csv run.sbk
[ ! -e target ] || fail 'the second run began'
kill "$pid"
wait "$pid" || :
expect_text live.csv ',Total,'

case_of 'pipes and standard error are written as they are'
run -csvfile /dev/stdout | cat >piped
expect_text piped '^ID,Date,'
echo earlier >log
run -csvfile /dev/stderr >out 2>>log
expect_text log '^earlier$'
expect_text log '^ID,Date,'
refused 'not an SBK report' run -csvfile /dev/urandom

case_of 'a new report is not a file of the target directory'
mkdir folder
refused 'the file of -file' sbk -class file -file folder/ -records 1 -csvfile folder/sbk-0.dat
expect_equal "$(ls folder)" ''
expect_exit 0 sbk -class file -file folder/ -records 1 -csvfile folder/report.csv
cp folder/sbk-0.dat written
ln folder/sbk-0.dat alias
for file in folder/sbk-0.dat alias; do
    refused 'the file of -file' sbk -class file -file folder -readers 1 -once true \
        -csvfile $file -replace true
done
cmp written folder/sbk-0.dat

case_of 'a new report is not the database that an address names'
need_driver sqlite
refused 'the file of -url' sbk -class sqlite -url 'file:new.db?cache=shared' -csvfile new.db
for file in test.db-journal test.db-wal test.db-shm; do
    refused 'the file of -url' sbk -class sqlite -records 1 -csvfile $file
done
[ ! -e new.db ] || fail 'a file was left'
