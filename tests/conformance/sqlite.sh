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
    expect_exit 2 pipeline -class sqlite -url "file:keyed.db?cache=private&key=$password"
    expect_text err 'no parameters but'
    expect_hidden
    expect_exit 1 pipeline -class sqlite -url absent.db -readers 1
    expect_exit 1 pipeline -class sqlite -url absent.db -readers 1 -dataset absent
    [ ! -e absent.db ] || fail "a reader made a database"
    expect_exit 1 pipeline -class sqlite -url jdbc:sqlite::memory: -records 1
    expect_text err 'without a file'
}

conform_removal() {
    mkdir place
    ln -s place/linked.db link
    for url in place/plain.db 'jdbc:sqlite:file:place/a%20b.db?cache=private' \
        "file://$PWD/place/whole.db?mode=rwc" link; do
        expect_exit 0 pipeline -class sqlite -url "$url" -writers 2 -records 12 -cleanup true \
            -settings journal_mode=wal -dataset removed
        expect_equal "$(ls -A place)" '' "what $url left"
    done
    [ -L link ] || fail "the link is gone"
    expect_exit 0 pipeline -class sqlite -url place/absent.db -cleanup only
    expect_equal "$(ls -A place)" '' 'what a clean-up created'

    # The file stays if the user made it, or has since put something in it.
    : >place/empty.db
    expect_exit 0 pipeline -class sqlite -url place/empty.db -records 12 -cleanup true
    expect_exit 0 pipeline -class sqlite -url place/used.db -records 12
    sqlite3 place/used.db 'CREATE TABLE mine (a)'
    expect_exit 0 pipeline -class sqlite -url place/used.db -cleanup only
    expect_equal "$(sqlite3 place/used.db .tables)" mine
    [ -e place/empty.db ] || fail "the user's file is gone"
}

conform_settings() {
    run 2 settings -settings synchronous=nromal
    expect_text err 'synchronous takes one of'
    fill settings
    expect_acknowledged '^the disk'
    run 1 settings -records 1 -settings page_size=8192
    expect_text err "keeps this file's page_size"
    run 2 settings -records 1 -settings journal_mod=wal
    expect_text err 'no pragma journal_mod'
    run 0 settings -dataset locked -records 12 -settings locking_mode=exclusive -stall-seconds 5
    fill settings -settings 'journal_mode=wal, synchronous=normal'
    expect_acknowledged '^the page cache'
    expect_equal "$(sql 'PRAGMA journal_mode')" wal
}

conform_sql files removal settings
