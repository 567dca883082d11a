#!/bin/sh
# Data that SBK 1.0 wrote, which every later version must read, verify and remove. Never make these
# files again.
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"
need sqlite3
need_driver sqlite
for name in file.dat rows.csv set.db; do
    cat "$SBK_SRCDIR/tests/format-1/$name" >$name
done

case_of 'a file'
set -- -class file -file file.dat -direct false -size 1000
bench 0 "$@" -readers 2 -once -verify
expect_json out 'total("read").records == 8'
bench 0 "$@" -mix read=1,write=1 -records 16 -verify -cleanup
[ ! -e file.dat ] || fail 'the file is still there'

case_of 'rows of a CSV file'
bench 0 -class csv -file rows.csv -readers 1 -once -verify
expect_json out 'total("read") | .records == 5 and .bytes == 200'
bench 0 -class csv -file rows.csv -cleanup only
[ ! -e rows.csv ] || fail 'the rows are still there'

case_of 'a data set without a description keeps its size'
set -- -class sqlite -url set.db -dataset old
bench 0 "$@" -readers 2 -once -verify
expect_json out 'total("read") | .records == 12 and .bytes == 3600'
bench 0 "$@" -mix read=1,write=1 -records 24 -verify
expect_equal "$(sqlite3 set.db 'SELECT count(*), min(length(sbk_data)), max(length(sbk_data))
    FROM test')" '12|300|300'
bench 0 "$@" -cleanup only
expect_equal "$(sqlite3 set.db 'SELECT count(*) FROM test')" 0
