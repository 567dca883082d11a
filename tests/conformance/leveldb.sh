# shellcheck shell=sh
# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
need_driver leveldb
# shellcheck source=tests/conformance/embedded.sh
. "$SBK_SRCDIR/tests/conformance/embedded.sh"
/usr/bin/python3 -c 'import plyvel' 2>/dev/null || skip "python3-plyvel is not installed"
class=leveldb directory_option=-lfile

stored() {
    /usr/bin/python3 -c 'import plyvel, sys
print(sum(1 for _ in plyvel.DB(sys.argv[1])))' "$1" || echo 0
}

sizes() {
    /usr/bin/python3 -c 'import plyvel, sys
for _, value in plyvel.DB(sys.argv[1]): print(len(value))' "$1"
}

forge() {
    /usr/bin/python3 -c 'import plyvel, sys
plyvel.DB(sys.argv[1]).put(sys.argv[2].encode(), b"precious")' "$@"
}

forged() {
    /usr/bin/python3 -c 'import plyvel, sys
sys.exit(plyvel.DB(sys.argv[1]).get(sys.argv[2].encode()) != b"precious")' "$@"
}

conform_settings() {
    run 2 settings -settings write_buffer_size=1k
    expect_text err 'must be from 65536'
    run 2 settings -cache 1M
    expect_text err '-cache has no effect'
    fill settings -settings write_buffer_size=64k,compression=false,bloom_bits=10
    cat settings/*.ldb | grep -aq BloomFilter || fail "no table has a filter"
    read_back settings -cache 1M
    run 2 settings -settings write_bufer_size=1
    expect_text err 'no setting write_bufer_size'
}

conform_embedded settings
