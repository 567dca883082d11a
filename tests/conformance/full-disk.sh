#!/bin/sh
# The databases that live in files, on a file system that fills up.
if [ "${1:-}" != inside ] && unshare -rm true 2>/dev/null; then
    exec unshare -rm sh "$0" inside
fi
# shellcheck source=tests/faults/lib.sh
. "$SBK_SRCDIR/tests/faults/lib.sh"
need sqlite3
for class in sqlite rocksdb leveldb; do need_driver $class; done
if [ "${1:-}" != inside ] || ! mount -t tmpfs -o size=4m tmpfs work; then
    skip 'cannot mount a small file system in a namespace'
fi
at_exit "umount '$work'"

for options in '-sync 100' '-sync 7 -writers 2' '-sync 100 -settings journal_mode=wal' \
    '-writers 1'; do
    case_of "sqlite $options: the report counts the rows that were kept"
    # shellcheck disable=SC2086 # a list of words
    attempt sbk -class sqlite -records 2000 -max-errors 100% -json $options
    mkdir copy
    cp work/test.db* copy
    rows=$(sqlite3 copy/test.db 'SELECT count(*) FROM test')
    rm -r copy
    expect_json out "total(\"write\") | .records == $rows and .errors == 2000 - $rows and $rows > 0"
    attempt sbk -class sqlite -cleanup only
    expect_clean
done

for target in 'rocksdb -rfile db' 'leveldb -lfile db'; do
    for options in '-writers 1' '-writers 3 -sync 5' '-fsync true -max-errors 100' \
        '-settings write_buffer_size=256k'; do
        case_of "$target $options"
        # shellcheck disable=SC2086 # lists of words
        attempt sbk -class $target -records 20000 -cleanup true -json $options
        expect_json out 'ending.reason == "error" and
            any(.[]; .type == "total" and .causes.ENOSPC > 0)'
        expect_fault 'No space left on device'
    done

    case_of "$target: no room to begin"
    head -c 4M /dev/zero >work/ballast
    # shellcheck disable=SC2086 # a list of words
    attempt sbk -class $target -cleanup true
    expect_fault 'No space left on device' ballast
done

case_of 'rocksdb: a later clean-up needs no room'
attempt sbk -class rocksdb -rfile db -records 20000
attempt sbk -class rocksdb -rfile db -cleanup only
expect_clean
