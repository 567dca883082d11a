# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/mariadb.sh
. "$SBK_SRCDIR/tests/servers/mariadb.sh"
need_driver mysql
# shellcheck source=tests/conformance/sql.sh
. "$SBK_SRCDIR/tests/conformance/sql.sh"
start_mariadb --innodb-flush-log-at-trx-commit=2
quote='`' key_type='varbinary(191)' blob=LONGBLOB
url=jdbc:mysql://127.0.0.1:$port/sbk

on_target() {
    name=$1
    shift
    "$@" -class mysql -url "${url%:*}:${via:-$port}/${url##*/}" -user sbk \
        -password "$password" -table "$name"
}

end_sessions() {
    for id in $(sql "SELECT id FROM information_schema.processlist
        WHERE user = 'sbk' AND id <> CONNECTION_ID()"); do
        sql "KILL CONNECTION $id" 2>/dev/null || :
    done
}

conform_acknowledged() {
    fill acknowledged
    expect_acknowledged 'page cache .innodb_flush_log_at_trx_commit=2'
    sql 'ALTER TABLE acknowledged ENGINE = MyISAM'
    fill acknowledged
    expect_acknowledged MyISAM
    run 1 acknowledged -records 12 -sync 4
    expect_text err 'MyISAM does not have'
}

conform_tls() {
    fill tls -settings ssl-ca=mariadb/server.crt,ssl-verify-server-cert=true
    make_certificate stranger
    run 1 tls -records 1 -settings ssl-ca=stranger.crt,ssl-verify-server-cert=true
    expect_text err certificate
}

conform_addresses() {
    for address in "jdbc:mariadb://sbk:$password@127.0.0.1:$port/sbk" \
        "$url?user=sbk&password=$password&compress=true" \
        "$url?user=sbk&password=$password&socket=$PWD/mariadb/socket"; do
        expect_exit 0 pipeline -class mariadb -url "$address" -records 3
        expect_total write 3
        expect_hidden
    done
    run 2 usage -settings sssl=true
    expect_text err 'no setting sssl'
}

conform_sql terminated acknowledged nodes tls addresses password drip outage
