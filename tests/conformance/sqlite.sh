# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
need_driver sqlite
# shellcheck source=tests/conformance/sql.sh
. "$SBK_SRCDIR/tests/conformance/sql.sh"
need sqlite3
quote='"' blob=BLOB

on_target() {
    name=$1
    shift
    "$@" -class sqlite -url jdbc:sqlite:test.db -table "$name"
}

sql() {
    sqlite3 test.db "$1"
}

conform_files() {
    for content in x 'a letter that is no database'; do
        printf %s "$content" >letter
        expect_exit 1 pipeline -class sqlite -url letter -records 1
        expect_text err 'letter: file is not a database'
        expect_equal "$(cat letter)" "$content"
    done
    expect_exit 1 pipeline -class sqlite -url absent.db -readers 1
    [ ! -e absent.db ] || fail "a reader made a database"
    expect_exit 1 pipeline -class sqlite -url jdbc:sqlite::memory: -records 1
    expect_text err 'without a file'
}

conform_settings() {
    run 2 settings -records 1 -settings journal_mod=wal
    expect_text err 'no pragma journal_mod'
    fill settings -settings 'journal_mode=wal, synchronous=normal'
    expect_equal "$(sql 'PRAGMA journal_mode')" wal
}

conform_sql files settings
