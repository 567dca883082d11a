# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"

on_target() {
    name=$1
    shift
    "$@" -class file -file "$name.dat"
}

stored() {
    if [ -e "$1.dat" ]; then echo $(($(wc -c <"$1.dat") / size)); else echo 0; fi
}

plant() {
    seq 20000 >"$1.dat"
}

planted() {
    seq 20000 | cmp - "$1.dat"
}

# A counted pass over a file may not go round again, so this stands in for the case `access`.
conform_patterns() {
    fill patterns
    for pattern in sequential random shuffle zipf; do
        read_back patterns -access "$pattern"
    done
}

conform count verify patterns async sync mixed paced rerun cleanup foreign quotes
