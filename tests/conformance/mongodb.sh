# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/mongodb.sh
. "$SBK_SRCDIR/tests/servers/mongodb.sh"
need_driver mongodb
start_mongodb
quoted_name="a'b\"c\`d;{e: 1} \\f%s" # the server allows no dollar sign

on_target() {
    name=$1
    shift
    "$@" -class mongodb -url "mongodb://127.0.0.1:$port" -user sbk -password "$password" \
        -collection "$name"
}

stored() {
    mongo "$1" 'collection.count_documents({})'
}

plant() {
    mongo "$1" 'collection.insert_one({"data": "precious"})'
}

planted() {
    [ "$(mongo "$1" '[found["data"] for found in collection.find()]')" = "['precious']" ]
}

journal_syncs() {
    mongo any 'client.admin.command("serverStatus")["wiredTiger"]["log"]["log sync operations"]'
}

conform_journal() {
    before=$(journal_syncs)
    run 0 journal -records 200 -sync 1
    [ $(($(journal_syncs) - before)) -ge 200 ] || fail "a sync did not flush the journal"
}

# shellcheck disable=SC2016 # this is an operator of MongoDB
conform_refusal() {
    mongo refusal 'client.demo.create_collection(
        "refusal", validator={"_id": {"$ne": "sbk:000000000005"}})'
    run 1 refusal -records 6
    expect_json out 'total("write") | .records == 5 and .causes == {"error 121": 1}'
}

conform_settings() {
    fill settings -settings tls=true,tlsCAFile=mongodb/server.crt,w=majority
    make_certificate stranger
    run 1 settings -records 1 -settings tls=true,tlsCAFile=stranger.crt
    expect_text err TLS
    run 2 settings -settings w=0
    expect_text err unacknowledged
    run 2 settings -settings jornal=true
    expect_text err 'setting jornal'
}

conform count verify access missing sizes datasets sync mixed paced rerun cleanup foreign quotes \
    journal refusal settings password outage
