# shellcheck shell=sh disable=SC2154 # the suite and the driver's file set the variables
# For the SQL drivers, whose files define `sql STATEMENT` and set $quote, which goes around a name.
# shellcheck source=tests/conformance/databases.sh
. "$SBK_SRCDIR/tests/conformance/databases.sh"
things=rows

exists() {
    sql "SELECT 1 FROM $1" >/dev/null 2>&1
}

make_empty() {
    sql "CREATE TABLE $1 (sbk_key varchar(100) PRIMARY KEY, sbk_data $blob)"
}

forge() {
    sql "DELETE FROM $1 WHERE sbk_key = '$2'; INSERT INTO $1 VALUES ('$2', 'precious')"
}

forged() {
    [ "$(sql "SELECT count(*) FROM $1 WHERE sbk_key = '$2' AND sbk_data = 'precious'")" = 1 ]
}

stored() {
    sql "SELECT count(*) FROM $quote$(printf %s "$1" | sed "s/$quote/&&/g")$quote" || echo 0
}

sizes() {
    sql "SELECT length(sbk_data) FROM $1"
}

# These look at the whole database, so the cases that use them come first.
descriptions() {
    sql 'SELECT count(*) FROM sbk_datasets' 2>/dev/null || echo 0
}

undescribe() {
    sql 'DROP TABLE IF EXISTS sbk_datasets'
}

plant() {
    sql "CREATE TABLE $quote$1$quote (id int, data text);
        INSERT INTO $quote$1$quote VALUES (1, 'precious')"
}

planted() {
    [ "$(sql "SELECT data FROM $quote$1$quote")" = precious ]
}

# Readers must not look for a row before its commit.
conform_transactions() {
    run 0 transactions -writers 2 -readers 2 -records "$records" -sync 7 -verify true
    expect_total write "$records"
    expect_total read "$records"
    expect_stored transactions "$records"
}

# A table with SBK's columns, made by hand so that it turns down the sixth row.
conform_refusal() {
    sql "CREATE TABLE refusal (sbk_key varchar(100) PRIMARY KEY, sbk_data $blob,
        CHECK (sbk_key <> 'sbk:000000000005'))"
    run 1 refusal -writers 1 -records 6
    expect_json out 'total("write") | .records == 5 and .errors == 1'
    expect_stored refusal 5
    sql 'DELETE FROM refusal'
    on_target refusal pipeline -writers 1 -records 12 -sync 4 -max-errors 10 >out 2>err || :
    expect_json out 'total("sync") | .records >= 2 and .causes == {"rolled back": 1}'
    expect_stored refusal 7 # all but the failed write and the group of 4 around it
    expect_equal "$(written)" 7 'the number of writes in the report'
}

conform_replacement() {
    plant replaced
    run 2 replaced -readers 1 -records 1 -recreate true
    planted replaced || fail "a reader replaced the table"
    fill replaced -recreate true
    expect_stored replaced "$records"
    run 1 absent -readers 1 -records 1
    expect_text err absent
}

# The table of descriptions goes with its last row, and one that is the user's is left alone.
conform_side_table() {
    sql 'CREATE TABLE anchor (id int)' # keeps SQLite's file there
    fill side -dataset one
    fill side -dataset two
    run 0 side -dataset one -cleanup only
    expect_equal "$(descriptions)" 1 'the number of descriptions'
    sql 'DROP TABLE side'
    unsized 0 side -dataset three -records 12 -cleanup true
    ! exists sbk_datasets || fail "the table of descriptions is still there"

    make_empty sbk_datasets
    fill side -dataset one
    expect_stored sbk_datasets 0
    read_back side -dataset one -cleanup true
    exists sbk_datasets || fail "the user's table is gone"
    undescribe
}

# A table that was SBK's is the user's once they have renamed it.
conform_renamed() {
    fill original
    sql 'ALTER TABLE original RENAME TO renamed'
    run 0 renamed -cleanup only
    expect_cleaned "$records" 0
    exists renamed || fail "the table is gone"
}

# What the user has built on SBK's rows outlasts a clean-up.
conform_dependents() {
    run 0 built -records 12 -dataset d
    sql "CREATE TABLE notes (k ${key_type:-text},
            FOREIGN KEY (k) REFERENCES built (sbk_key) ON DELETE CASCADE);
        INSERT INTO notes VALUES ('sbk.d:000000000003');
        ALTER TABLE built ADD COLUMN remark text;
        UPDATE built SET remark = 'mine' WHERE sbk_key = 'sbk.d:000000000005'"
    run 1 built -dataset d -cleanup only
    expect_text err "2 of SBK's rows are left.*foreign key of notes"
    expect_text err 'column remark'
    expect_cleaned 10 2
    run 1 built -dataset d -records 1 -recreate true
    expect_stored built 2
    expect_stored notes 1

    sql 'DROP TABLE notes; ALTER TABLE built DROP COLUMN remark;
        CREATE VIEW seen AS SELECT sbk_key FROM built'
    run 0 built -dataset d -cleanup only
    expect_cleaned 2 0
    expect_json out 'finding("data-kept") and ending.counters["cleanup left tables"] == 1'
    exists seen || fail "the view is broken"
    sql 'DROP VIEW seen'
    run 0 built -dataset d -cleanup only
    ! exists built || fail "the table is still there"

    sql "CREATE TABLE stamped (sbk_key varchar(100) PRIMARY KEY, sbk_data $blob, n int DEFAULT 7)"
    run 0 stamped -records 12 -cleanup true
    expect_cleaned 12 0
}

# For servers, whose files define `end_sessions`, which ends every connection but its own.
conform_terminated() {
    for options in '-sync 50' '-sync 2' ${pipelined:+"$pipelined"}; do
        sql 'DROP TABLE IF EXISTS terminated_'
        # shellcheck disable=SC2086 # a list of words
        keep_writing terminated_ -rate 4000 -size 100 -writers 2 -max-errors 100% $options
        for _ in 1 2 3 4 5 6; do
            end_sessions
            sleep 0.1
        done
        end_writer TERM
        expect_json out 'total("write").errors > 0 and ending.counters.reconnections > 0'
        expect_stored terminated_ "$(written)"
    done
}

# conform_sql CASE...: the cases of every SQL driver, then those given.
conform_sql() {
    conform known_size side_table ragged count verify access missing sizes datasets sync mixed \
        paced rerun cleanup foreign quotes transactions refusal replacement ownership leavings \
        renamed recreated dependents unnamed partitions claims "$@"
}
