# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# shellcheck source=tests/servers/certificate.sh
. "$SBK_SRCDIR/tests/servers/certificate.sh"

# start_mariadb [OPTION...]: a private server with the database sbk, for the user sbk with $password.
# It offers TLS, with mariadb/server.crt. Sets $port and $server_pid.
start_mariadb() {
    need mariadb-install-db mariadbd mariadb
    port=$(free_port)
    mkdir mariadb
    make_certificate mariadb/server
    cat >mariadb/start.sql <<END
CREATE DATABASE sbk;
CREATE USER sbk IDENTIFIED BY '$password';
GRANT ALL ON *.* TO sbk;
END
    set -- --datadir="$PWD/mariadb/data" --tmpdir="$PWD/mariadb" --innodb-log-file-size=32M \
        --skip-name-resolve "$@"
    if [ "$(id -u)" = 0 ]; then set -- --user=root "$@"; fi
    mariadb-install-db --no-defaults --skip-test-db "$@" >mariadb.log 2>&1 ||
        fail "mariadb-install-db: $(cat mariadb.log)"
    background mariadb.log mariadbd --no-defaults --bind-address=127.0.0.1 --port="$port" \
        --socket="$PWD/mariadb/socket" --init-file="$PWD/mariadb/start.sql" \
        --ssl-cert="$PWD/mariadb/server.crt" --ssl-key="$PWD/mariadb/server.key" "$@"
    server_pid=$pid
    wait_until sql 'SELECT 1'
}

sql() {
    MYSQL_PWD=$password mariadb --no-defaults -NB -h 127.0.0.1 -P "$port" -u sbk sbk -e "$1"
}
