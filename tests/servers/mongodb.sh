# shellcheck shell=sh disable=SC2034,SC2154 # variables are shared with the script that sources this
# shellcheck source=tests/servers/certificate.sh
. "$SBK_SRCDIR/tests/servers/certificate.sh"

# start_mongodb [OPTION...]: a private server for the user sbk with $password. It offers TLS, with
# mongodb/server.crt. Sets $port and $server_pid.
start_mongodb() {
    need mongod
    /usr/bin/python3 -c 'import pymongo' 2>/dev/null || skip "python3-pymongo is not installed"
    port=$(free_port)
    mkdir -p mongodb/data
    make_certificate mongodb/server
    cat mongodb/server.key mongodb/server.crt >mongodb/server.pem
    background mongodb.log mongod --bind_ip 127.0.0.1 --port "$port" --nounixsocket --auth \
        --dbpath mongodb/data --wiredTigerCacheSizeGB 0.25 --tlsMode allowTLS \
        --tlsCertificateKeyFile mongodb/server.pem --tlsCAFile mongodb/server.crt \
        --tlsAllowConnectionsWithoutCertificates \
        --setParameter scramSHA256IterationCount=5000 --setParameter scramIterationCount=5000 \
        --setParameter diagnosticDataCollectionEnabled=false "$@"
    server_pid=$pid
    wait_until grep -q 'Waiting for connections' mongodb.log
    /usr/bin/python3 -c 'import pymongo, sys
pymongo.MongoClient("127.0.0.1", int(sys.argv[1])).admin.command(
    "createUser", "sbk", pwd=sys.argv[2], roles=["root"])' "$port" "$password"
}

# mongo COLLECTION EXPRESSION: prints a Python expression on `collection`, in the database demo.
mongo() {
    /usr/bin/python3 -c 'import pymongo, sys
client = pymongo.MongoClient("127.0.0.1", int(sys.argv[1]), username="sbk", password=sys.argv[2])
collection = client.demo[sys.argv[3]]
print(eval(sys.argv[4]))' "$port" "$password" "$@"
}
