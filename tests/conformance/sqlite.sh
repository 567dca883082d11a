# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
need_driver sqlite
need sqlite3

on_target() {
    name=$1
    shift
    "$@" -class sqlite -url jdbc:sqlite:test.db -table "$name"
}

stored() {
    sqlite3 test.db "SELECT count(*) FROM \"$(printf %s "$1" | sed 's/"/""/g')\"" || echo 0
}

plant() {
    sqlite3 test.db "CREATE TABLE \"$1\" (id, data); INSERT INTO \"$1\" VALUES (1, 'precious')"
}

planted() {
    [ "$(sqlite3 test.db "SELECT * FROM \"$1\"")" = '1|precious' ]
}

conform count verify access missing sync mixed paced rerun cleanup foreign quotes
