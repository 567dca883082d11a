# shellcheck shell=sh
# sbk-sweep runs commands that have jobs.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json

case_of 'an axis varies one job, or what the jobs share'
set -- -class null -delay-us 100 -job db -mix read=7,write=3 -writers 1 -records 100 -size 1k \
    --job=backup -class perlbench -records 5
expect_exit 0 sbk-sweep -vary db.records=10,20 -vary size=2k,4k -vary backup.records=7 \
    -jsonfile all.json -csvfile all.csv -html all.html -- "$@"
expect_json all.json 'map(select(.job == "backup")) | length == 4 and
    all(.records == 7 and .bytes == 7 * {"2k": 2048, "4k": 4096}[.settings.size])'
expect_json all.json 'map(select(.type == "overall")) | length == 4 and
    all(.job == "db" and .op == "all" and .bytes == 1024 * (.settings["db.records"] | tonumber))'
expect_text out '^sbk -class null -delay-us 100 -job db .* -size 1k -job backup -class perlbench$'
expect_text out '^ +3 +20 +2k +7 +1 +db +read '
expect_text all.csv '^point,settings.db.records,settings.size,settings.backup.records,.*,type,job,'
expect_text all.csv ',overall,db,'
expect_text all.html '"name": *"backup.write size=2k backup.records=7"'

case_of 'what cannot have its effect is refused'
refused 'the command has no -job nightly' sbk-sweep -vary nightly.rate=1,2 -- "$@"
refused 'every job has its own' sbk-sweep -vary records=1,2 -- "$@"
refused 'job backup: .*unknown option' sbk-sweep -vary backup.delay-us=1,2 -- "$@"
refused 'cannot be varied' sbk-sweep -vary job=a,b -- "$@"
refused 'a job without a rate' sbk-sweep -find-rate errors=0 -- -class null -job a -rate 5

case_of "the secrets of a job's driver stay hidden"
expect_exit 0 sbk-sweep -dry-run -vary 'b.node-name=a://me:hunter2@b' -- -class perlbench -job a -job b
expect_no_text out hunter2

case_of 'a search sets the rate of the jobs that give none'
expect_exit 0 sbk-sweep -find-rate db.errors=0 -max-rate 40 -jsonfile rate.json -- \
    -class null -delay-us 100 -seconds 1 -job db -rate 20 -job backup -job scrub -rate 0
expect_json rate.json '(map(select(.type == "total") | [.job, .offered_rate]) | unique |
        map(select(.[0] != "backup" or .[1] == 40))) == [["backup", 40], ["db", 20], ["scrub", null]]
    and (last | .type == "capacity" and .job == "backup")'
expect_text out '^Capacity of backup for db.errors=0'
