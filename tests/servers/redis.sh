# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# start_redis [OPTION...]: a private server that asks for $password. Sets $port and $server_pid.
start_redis() {
    need redis-server redis-cli
    port=$(free_port)
    background redis.log redis-server --bind 127.0.0.1 --port "$port" --save '' \
        --requirepass "$password" "$@"
    server_pid=$pid
    wait_until redis_answers
}

redis_cli() {
    REDISCLI_AUTH=$password redis-cli -h 127.0.0.1 -p "$port" "$@"
}

redis_answers() {
    [ "$(redis_cli ping)" = PONG ]
}
