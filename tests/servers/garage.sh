# shellcheck shell=sh
# A private Garage server on loopback. Source this after tests/lib.sh.

garage_admin() {
    garage -c "$garage_home/garage.toml" "$@" 2>>"$garage_home/admin.log"
}

random_hex() {
    od -An -N "$1" -tx1 /dev/urandom | tr -d ' \n'
}

# start_garage REGION: sets $s3_url and $s3_pid, and exports the login as SBK_S3_ACCESS_KEY and
# SBK_S3_SECRET_KEY.
# shellcheck disable=SC2034,SC2154 # results are for the caller; background sets $pid
start_garage() {
    need garage python3
    garage_home=$(mktemp -d "$PWD/garage.XXXXXX")
    garage_port=$(free_port) garage_rpc=127.0.0.1:$(free_port)
    s3_url=http://127.0.0.1:$garage_port
    cat >"$garage_home/garage.toml" <<END
metadata_dir = "$garage_home/meta"
data_dir = "$garage_home/data"
db_engine = "sqlite"
replication_factor = 1
rpc_bind_addr = "$garage_rpc"
rpc_public_addr = "$garage_rpc"
rpc_secret = "$(random_hex 32)"
[s3_api]
s3_region = "$1"
api_bind_addr = "127.0.0.1:$garage_port"
END
    background "$garage_home/log" env RUST_LOG=warn garage -c "$garage_home/garage.toml" server
    s3_pid=$pid
    wait_until garage_admin status
    SBK_S3_ACCESS_KEY=GK$(random_hex 12) SBK_S3_SECRET_KEY=$(random_hex 32)
    export SBK_S3_ACCESS_KEY SBK_S3_SECRET_KEY
    {
        garage_admin layout assign -z test -c 1G "$(garage_admin node id -q | cut -d @ -f 1)"
        garage_admin layout apply --version 1
        garage_admin key import --yes -n test "$SBK_S3_ACCESS_KEY" "$SBK_S3_SECRET_KEY"
        garage_admin key allow --create-bucket test
    } >/dev/null
}
