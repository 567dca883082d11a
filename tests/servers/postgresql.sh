# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# shellcheck source=tests/servers/certificate.sh
. "$SBK_SRCDIR/tests/servers/certificate.sh"

# Debian keeps the server's programs off PATH.
for directory in /usr/lib/postgresql/*/bin; do PATH=$directory:$PATH; done

# start_postgresql [OPTION...]: a private server for the user sbk with $password. It offers TLS, with
# postgresql/server.crt. Sets $port and $server_pid.
start_postgresql() {
    need initdb postgres psql
    port=$(free_port)
    mkdir postgresql
    make_certificate postgresql/server
    echo "$password" >postgresql/password
    set -- postgres -D postgresql/data -h 127.0.0.1 -p "$port" -k '' -c ssl=on \
        -c "ssl_cert_file=$PWD/postgresql/server.crt" -c "ssl_key_file=$PWD/postgresql/server.key" \
        -c dynamic_shared_memory_type=mmap "$@"
    as_owner='env'
    if [ "$(id -u)" = 0 ]; then
        # The server refuses to be root.
        need setpriv
        as_owner="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
        chmod o+x .
        chown -R nobody postgresql
    fi
    $as_owner initdb -D postgresql/data -U sbk -A scram-sha-256 --pwfile postgresql/password \
        -E UTF8 --no-sync >postgresql.log 2>&1 || fail "initdb: $(cat postgresql.log)"
    # shellcheck disable=SC2086 # a list of words
    background postgresql.log $as_owner "$@"
    server_pid=$pid
    at_exit "stop_postgresql $pid"
    wait_until sql 'SELECT 1'
}

# A killed server would leave its children running and its shared memory behind.
stop_postgresql() {
    segment=$(awk 'NR == 7 { print $2 }' "$scratch/postgresql/data/postmaster.pid")
    if [ "$(ps -o ppid= -p "$1" | tr -d ' ')" = $$ ]; then kill -QUIT "$1" && wait "$1" && return; fi
    ipcrm -m "$segment" 2>/dev/null
}

sql() {
    PGPASSWORD=$password psql -XAtq -h 127.0.0.1 -p "$port" -U sbk -d postgres -c "$1"
}
