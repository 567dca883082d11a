# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
need_driver rocksdb
# shellcheck source=tests/conformance/embedded.sh
. "$SBK_SRCDIR/tests/conformance/embedded.sh"
need ldb
class=rocksdb directory_option=-rfile

stored() {
    ldb --db="$1" scan --no_value | grep -c '^sbk' || :
}

sizes() {
    ldb --db="$1" scan --hex | awk '{ print length($NF) / 2 - 1 }'
}

forge() {
    ldb --db="$1" put "$2" precious
}

forged() {
    [ "$(ldb --db="$1" get "$2")" = precious ]
}

conform_logs() {
    plant logs
    run 1 logged -records 12 -settings wal_dir=logs -cleanup true
    expect_text err 'wal_dir of a new database must be empty'
    planted logs || fail "foreign logs were changed"
    [ ! -e logged ] || fail "a failed start left its directory"
}

conform_settings() {
    fill settings -wal false -settings 'write_buffer_size=3M,block_based_table_factory={block_size=8k}'
    expect_acknowledged memory
    cat settings/OPTIONS-* >options
    expect_text options '^ *write_buffer_size=3145728$'
    expect_text options '^ *block_size=8192$'
    expect_stored settings "$records"
    run 2 settings -settings write_bufer_size=1
    expect_text err 'setting write_bufer_size'
}

conform_embedded logs settings
