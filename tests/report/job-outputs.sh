#!/bin/sh
# Jobs and overall rows in CSV, SystemLogger lines and sbk-compare.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

# run NAME BACKUP_DELAY_US: db does 70 reads and 30 writes, and backup 20 writes.
run() {
    sbk-run -job db -class null -delay-us 100 -writers 2 -mix read=7,write=3 -records 100 >db.part
    sbk-run -job backup -class null -delay-us "$2" -writers 1 -records 20 >backup.part
    sbk-aggregate db.part backup.part >"$1.sbk"
}

# rows TYPE: the job, operation and records of those rows of the CSV in out.
rows() {
    python3 -c 'import csv, sys
print(*sorted("{Job}.{Operation}={Records}".format(**row) for row in csv.DictReader(open("out"))
              if row["Type"] == sys.argv[1]))' "$1"
}

for i in 1 2 3; do
    run "base-$i" 100
    run "new-$i" 30000
done

case_of "the rows of Java SBK's types count each record once"
expect_exit 0 sbk-perl -csv base-1.sbk
for type in Regular Total; do
    expect_equal "$(rows $type)" 'backup.write=20 db.read=70 db.write=30'
done
for type in Overall OverallTotal; do
    expect_equal "$(rows $type)" 'db.all=100'
done
expect_exit 0 sbk-perl -csv -by node base-1.sbk
expect_equal "$(rows OverallTotal)" 'backup.write=20 db.all=100 db.read=70 db.write=30'

expect_exit 0 sbk-perl -out SystemLogger base-1.sbk
expect_equal "$(grep -c Total out)" 3
expect_text out 'Total .* Null Writing .* 1 max writers, .* 20 records, .*; Job: backup$'
expect_text out 'Overall total Null All .* 100 records, .*; Job: db$'

case_of "sbk-compare pairs rows by job, and takes figures of one"
expect_exit 3 sbk-compare -json -metrics backup.write.median base-* -vs new-*
expect_json out '.[0] | (.changes | map(select(.gated) | [.job, .op, .verdict])) ==
        [["backup", "write", "regression"]] and
    (.changes | map(select(.metric == "rate") | "\(.job).\(.op) \(.new_runs | length)") | sort) ==
        ["backup.write 3", "db.all 3", "db.read 3", "db.write 3"] and
    (.settings | map(select(.name | test("delay")))) ==
        [{name: "backup -delay-us", base: "100", new: "30000"}]'
expect_exit 0 sbk-compare -metrics db.median -threshold 1000000 base-* -vs new-*
expect_text out '^db\.read$'
expect_exit 4 sbk-compare -metrics backup.read.median base-* -vs new-*
expect_text out 'backup.read.p50 matches no operation'
