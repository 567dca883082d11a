# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# start_twemproxy SETTING PORT...: a proxy that spreads keys over these servers. SETTING is lines of
# its pool's YAML, such as "redis: true". Sets $proxy_port.
start_twemproxy() {
    need nutcracker
    proxy_port=$(free_port)
    {
        printf 'pool:\n  listen: 127.0.0.1:%s\n  hash: murmur\n' "$proxy_port"
        echo "$1" | sed 's/^/  /'
        shift
        printf '  servers:\n'
        printf '    - 127.0.0.1:%s:1\n' "$@"
    } >"proxy-$proxy_port.yml"
    background "proxy-$proxy_port.log" nutcracker -c "proxy-$proxy_port.yml" -a 127.0.0.1 \
        -s "$(free_port)"
    wait_until python3 -c "import socket; socket.create_connection(('127.0.0.1', $proxy_port))"
}
