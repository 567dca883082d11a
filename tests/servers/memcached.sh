# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# start_memcached [OPTION...]: a private server. Sets $port and $server_pid.
start_memcached() {
    need memcached
    port=$(free_port)
    # With one queue for each size class, memcdump sees every key.
    background "memcached-$port.log" memcached -l 127.0.0.1 -p "$port" -U 0 -u "$(id -un)" -t 1 \
        -m 512 -I 4m -o no_lru_maintainer "$@"
    server_pid=$pid
    wait_until python3 -c "import socket; socket.create_connection(('127.0.0.1', $port))"
}

# The same, but it admits only the user sbk with $password, through SASL.
start_memcached_with_login() {
    need saslpasswd2
    mkdir sasl
    printf 'mech_list: plain\nsasldb_path: %s\n' "$PWD/sasl/users" >sasl/memcached.conf
    printf %s "$password" | saslpasswd2 -p -a memcached -c -f sasl/users sbk
    export SASL_CONF_PATH="$PWD/sasl"
    start_memcached -S "$@"
}
