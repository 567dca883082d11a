#!/bin/sh
# What the engine does with a store of keys, on SQLite.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"
need python3
need_driver sqlite

bench 0 -class sqlite -records 100 -size 1000 -sync 100

case_of 'a limit on bytes counts what is read, whatever -size says'
for size in 10 1000 4000; do
    bench 0 -class sqlite -readers 2 -bytes 40000 -size $size
    expect_json out 'total("read").bytes == 40000 and ending.reason == "records"'
done
bench 0 -class sqlite -readers 3 -bytes 10000 -size 1000
expect_json out 'total("read").records == 10'
bench 0 -class sqlite -readers 3 -bytes 100%
expect_json out 'total("read").records == 100 and (finding("catalog-truncated") | not)'

case_of 'every write of a first run has a key of its own, and none is left out'
for options in '-allow-misses -access random -records 40' \
    '-allow-misses -access zipf -bytes 4000 -readers 1' \
    '-access shuffle -records 1000 -bytes 4000' \
    '-size-distribution uniform:32:4000 -records 1000 -bytes 100000'; do
    set -- -class sqlite -url new.db -settings synchronous=off -size 100
    # shellcheck disable=SC2086 # a list of words
    bench 0 "$@" -recreate -writers 8 $options
    written=$(column op | grep -c write)
    bench 0 "$@" -readers 1 -once -verify
    expect_json out "total(\"read\").records == $written"
done

case_of 'readers pass over a gap in the keys'
python3 -c 'import sqlite3
with sqlite3.connect("test.db") as db:
    db.execute("DELETE FROM test WHERE rowid = 91")'
bench 0 -class sqlite -readers 2 -once
expect_json out 'total("read").records == 99 and total("read").misses == 0'

case_of "a reader that follows the writer notices an earlier run's value"
python3 -c 'import sqlite3
sqlite3.connect("test.db").execute("""CREATE TRIGGER forget AFTER UPDATE ON test WHEN old.rowid = 7
    BEGIN UPDATE test SET sbk_data = old.sbk_data WHERE rowid = 7; END""")'
bench 1 -class sqlite -writers 1 -readers 1 -records 10 -size 1000 -verify
expect_text run.err 'sbk:000000000006.* stale version'

case_of 'a few items of another size do not relabel a data set'
set -- -class sqlite -url sizes.db -settings synchronous=off -dataset q
bench 0 "$@" -size 1000 -records 200
bench 0 "$@" -size 50 -records 1
bench 0 "$@" -mix read=1,write=1 -records 400
expect_json out 'total("write").bytes > 190000'
