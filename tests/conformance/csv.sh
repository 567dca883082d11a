# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
need python3

on_target() {
    name=$1
    shift
    "$@" -class csv -file "$name.csv"
}

stored() {
    [ -e "$1.csv" ] || { echo 0 && return; }
    python3 -c 'import csv, sys
print(sum(len(bytes.fromhex(data)) == int(sys.argv[1]) for key, data in csv.reader(sys.stdin)))' \
        "$size" <"$1.csv"
}

plant() {
    echo 1,2026 >"$1.csv"
}

planted() {
    [ "$(cat "$1.csv")" = 1,2026 ]
}

conform count verify sync mixed paced rerun cleanup foreign quotes
