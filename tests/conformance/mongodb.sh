# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/servers/mongodb.sh
. "$SBK_SRCDIR/tests/servers/mongodb.sh"
need_driver mongodb
# shellcheck source=tests/conformance/databases.sh
. "$SBK_SRCDIR/tests/conformance/databases.sh"
start_mongodb --setParameter enableTestCommands=1
things=documents
quoted_name="a'b\"c\`d;{e: 1} \\f%s" # the server allows no dollar sign

on_target() {
    name=$1
    shift
    "$@" -class mongodb -url "mongodb://127.0.0.1:${via:-$port}" -user sbk \
        -password "$password" -collection "$name"
}

stored() {
    mongo "$1" 'collection.count_documents({})'
}

sizes() {
    mongo "$1" '"\n".join(str(len(found["sbk_data"])) for found in collection.find())'
}

descriptions() {
    mongo sbk-datasets "collection.count_documents({'sbk_describes': '$1'})"
}

undescribe() {
    mongo sbk-datasets "collection.delete_many({'sbk_describes': '$1'})" >/dev/null
}

plant() {
    mongo "$1" 'collection.insert_one({"data": "precious"})'
}

planted() {
    [ "$(mongo "$1" '[found["data"] for found in collection.find()]')" = "['precious']" ]
}

exists() {
    [ "$(mongo "$1" 'collection.name in client.demo.list_collection_names()')" = True ]
}

make_empty() {
    mongo "$1" 'client.demo.create_collection(collection.name)'
}

forge() {
    mongo "$1" "collection.replace_one({'_id': '$2'}, {'sbk_data': b'precious'}, upsert=True)"
}

forged() {
    [ "$(mongo "$1" "collection.find_one('$2')['sbk_data']")" = "b'precious'" ]
}

# refuse COMMAND TIMES: the server answers the next such commands with "not primary".
refuse() {
    mongo any "client.admin.command('configureFailPoint', 'failCommand', mode={'times': $2},
        data={'failCommands': ['$1'], 'errorCode': 10107, 'namespace': 'demo.retries'})"
}

# The collection of descriptions goes with its last document, and one that is the user's stays.
conform_side_collection() {
    fill side -dataset one -cleanup true
    ! exists sbk-datasets || fail "the collection of descriptions is still there"
    plant sbk-datasets
    fill side -dataset one
    read_back side -dataset one -cleanup true
    planted sbk-datasets || fail "the user's collection was changed"
    mongo sbk-datasets 'collection.drop()'
}

conform_retries() {
    fill retries
    expect_acknowledged "server's memory"
    refuse find 1
    run 0 retries -readers 1 -keys "$records" -records "$records" -overwrite true
    expect_json out 'ending.counters.retries == null' # that was the untimed check of the collection
    keep_writing retries -mix read=1,write=1 -keys "$records" -settings journal=true
    refuse find 1
    sleep 1
    end_writer TERM
    expect_acknowledged 'journal on disk'
    expect_json out 'total("read").errors == 0 and
        (ending.counters | .retries == 1 and .["retries after error 10107"] == 1)'
    refuse delete 3
    run 0 retries -cleanup only
    expect_cleaned "$records" 0
    ! exists sbk-claims || fail "the collection of claims is still there"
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

conform side_collection known_size ragged unnamed partitions \
    count verify access missing sizes datasets sync mixed paced rerun cleanup foreign quotes \
    ownership leavings recreated claims nodes retries journal refusal settings password drip outage
