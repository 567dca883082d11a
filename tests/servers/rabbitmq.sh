# shellcheck shell=sh
# A private RabbitMQ server on loopback. Source this after tests/lib.sh.

# start_rabbitmq [LINE...]: sets $rabbit_port and $server_pid. The login is sbk with $password, and
# each LINE is added to the configuration.
# shellcheck disable=SC2034,SC2154 # results are for the caller; background sets $pid
start_rabbitmq() {
    # The script on PATH would switch to the system's account and its files.
    rabbit_server=/usr/lib/rabbitmq/bin/rabbitmq-server
    need "$rabbit_server" epmd python3
    rabbit_home=$(mktemp -d "$PWD/rabbitmq.XXXXXX")
    rabbit_port=$(free_port) epmd_port=$(free_port)
    printf '%s\n' "listeners.tcp.1 = 127.0.0.1:$rabbit_port" 'default_user = sbk' \
        "default_pass = $password" "$@" >"$rabbit_home/rabbitmq.conf"
    echo '[].' >"$rabbit_home/plugins"
    background "$rabbit_home/epmd.log" epmd -address 127.0.0.1 -port "$epmd_port"
    background "$rabbit_home/out" env HOME="$rabbit_home" ERL_EPMD_PORT="$epmd_port" \
        RABBITMQ_ALLOW_INPUT=true RABBITMQ_NODENAME=sbk@localhost \
        RABBITMQ_CONF_ENV_FILE="$rabbit_home/none" RABBITMQ_DIST_PORT="$(free_port)" \
        RABBITMQ_CONFIG_FILE="$rabbit_home/rabbitmq.conf" RABBITMQ_LOG_BASE="$rabbit_home" \
        RABBITMQ_MNESIA_BASE="$rabbit_home/data" RABBITMQ_PID_FILE="$rabbit_home/pid" \
        RABBITMQ_ENABLED_PLUGINS_FILE="$rabbit_home/plugins" \
        RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='-noinput -start_epmd false +sbwt none +sbwtdcpu none
            +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}' "$rabbit_server"
    server_pid=$pid
    wait_until grep -q 'Server startup complete' "$rabbit_home/sbk@localhost.log"
}

# rabbit_client ACTION QUEUE [TEXT]
rabbit_client() {
    /usr/bin/python3 "$SBK_SRCDIR/tests/brokers/rabbit_client.py" "$rabbit_port" "$password" "$@"
}
