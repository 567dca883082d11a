# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/postgresql.sh
. "$SBK_SRCDIR/tests/servers/postgresql.sh"
need_driver postgresql
# shellcheck source=tests/conformance/sql.sh
. "$SBK_SRCDIR/tests/conformance/sql.sh"
start_postgresql -c fsync=off
quote='"' blob=bytea
url=jdbc:postgresql://127.0.0.1:$port/postgres

on_target() {
    name=$1
    shift
    "$@" -class postgresql -url "${url%:*}:${via:-$port}/${url##*/}" -user sbk \
        -password "$password" -table "$name"
}

# Each pipelined write is its own transaction, so one failure takes no other write with it.
conform_pipelining() {
    sql 'CREATE TABLE parent (name text PRIMARY KEY);
        CREATE TABLE child (sbk_key text PRIMARY KEY REFERENCES parent INITIALLY DEFERRED,
            sbk_data bytea);'"
        INSERT INTO parent VALUES ('sbk:000000000001'), ('sbk:000000000003')"
    on_target child pipeline -records 12 -async-depth 8 -max-errors 20 >out 2>err || :
    expect_json out 'total("write") | .records == 2 and .causes == {"SQLSTATE 23503": 10}'
    expect_stored child 2
    fill grouped -async-depth 8 -sync 11
    expect_stored grouped "$records"
    run 0 grouped -mix read=3,write=1 -records 400 -async-depth 16 -verify true
    expect_total read 300
}

# Writers whose transactions shared keys would deadlock.
conform_deadlocks() {
    for pattern in sequential random shuffle zipf; do
        run 0 deadlocks -writers 4 -records 800 -keys 10 -sync 20 -access $pattern
        expect_total write 800
    done
    run 0 deadlocks -writers 4 -mix read=1,write=3 -records 800 -sync 20 -access zipf
    expect_total write 600
    expect_stored deadlocks 10
}

# A login that may use the rows but not their description works as if there were none.
conform_rights() {
    fill rights -dataset rights
    sql "CREATE ROLE guest LOGIN PASSWORD '$password'; GRANT ALL ON rights TO guest"
    expect_exit 0 sbk -class postgresql -url "$url" -user guest -password "$password" \
        -table rights -dataset rights -mix read=1,write=1 -records 20
    expect_sizes rights "$size"
}

pipelined='-sync 50 -async-depth 8'
end_sessions() {
    sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'sbk'" \
        >/dev/null
}

# A commit that the server refuses leaves the groups after it as they were meant to be.
conform_deferred() {
    sql 'CREATE TABLE allowed (name text PRIMARY KEY);
        CREATE TABLE deferred (sbk_key text PRIMARY KEY REFERENCES allowed INITIALLY DEFERRED,
            sbk_data bytea);'"
        INSERT INTO allowed SELECT 'sbk:' || lpad(n::text, 12, '0')
            FROM generate_series(0, 15) n WHERE n NOT IN (1, 6)"
    on_target deferred pipeline -records 16 -sync 4 -max-errors 100% >out 2>err || :
    expect_json out 'total("write") | .records == 8 and .errors == 8'
    expect_stored deferred 8
}

conform_acknowledged() {
    fill acknowledged
    expect_acknowledged 'page cache .fsync=off'
    fill acknowledged -settings 'options=-c synchronous_commit=off'
    expect_acknowledged 'memory .synchronous_commit=off'
}

conform_tls() {
    fill tls -settings sslmode=verify-full,sslrootcert=postgresql/server.crt
    make_certificate stranger
    run 1 tls -records 1 -settings sslmode=verify-full,sslrootcert=stranger.crt
    expect_text err certificate
}

conform_usage() {
    run 2 usage -settings sslmod=require
    expect_text err 'no setting sslmod'
    run 2 "$(printf %064d 0)"
    expect_text err '-table must have'
    for login in "sbk:$password%zz" "sbk:a@$password" "sbk:1/$password"; do
        expect_exit 2 pipeline -class postgresql -url "postgresql://$login@127.0.0.1:$port/postgres"
        expect_hidden
    done
    expect_exit 0 pipeline -class postgresql -url "$url?user=sbk&password=$password" -records 1
    expect_hidden
    expect_exit 0 env PGUSER=other PGPASSWORD=wrong sbk -class postgresql -records 1 \
        -url "$url?user=sbk" -settings "password=$password"
    sbk-gem -help >/dev/null 2>&1 || return 0
    # The node is this machine, without the controller's environment.
    expect_exit 0 env PGUSER=sbk "PGPASSWORD=$password" sbk -class postgresql -url "$url" \
        -records 1 -nodes node -rsh 'env -u PGUSER -u PGPASSWORD sh -c sh' -remote-dir "$PWD/copy"
    expect_hidden
}

conform_sql async pipelining deadlocks rights terminated deferred acknowledged nodes tls usage \
    password drip outage
