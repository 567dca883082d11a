# shellcheck shell=sh
# Shared by the tests that build SBK afresh. They leave optimisation off, to take minutes less.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need make tar dash
unset MAKEFLAGS MFLAGS MAKELEVEL
jobs=$(getconf _NPROCESSORS_ONLN)

# The build under test is reached only through this, so that it cannot stand in for another.
PATH=${PATH#"$SBK_BUILDDIR/bin:"}
usual() {
    "$SBK_BUILDDIR/sbk-env" "$@"
}

# Tests that need no server and have no deadline to meet; the first need only the core libraries.
plain_tests='tests/cli/completion.sh tests/cli/help.sh tests/engine/installed.sh'
json_tests='tests/cli/files.sh tests/conformance/file.sh
    tests/engine/data.sh tests/file/engines.sh tests/file/layout.sh tests/file/safety.sh
    tests/report/compare.sh tests/report/dump.sh tests/report/figures.sh'
# shellcheck disable=SC2034 # the tests use it
quick_tests=$(echo "$plain_tests $json_tests" | xargs)

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >"$scratch/step.log" 2>&1 && return
    tail -n 150 "$scratch/step.log" >&2
    fail "$*"
}

# Leaves the tarball in sbk.tar.gz and its contents in source/. The name in the build directory is
# this test's own, since others may be making theirs.
unpack_release() {
    quietly make -C "$SBK_BUILDDIR" dist distdir="sbk-$$"
    mv "$SBK_BUILDDIR/sbk-$$.tar.gz" sbk.tar.gz
    tar -xzf sbk.tar.gz
    mv "sbk-$$" source
}

# From here on, a call of any of the Autotools fails.
hide_autotools() {
    mkdir hidden
    version=$(sed -n "s/^am__api_version='\(.*\)'/\1/p" source/configure)
    for tool in aclocal "aclocal-$version" autoconf autoheader autom4te automake \
        "automake-$version" autoreconf libtool libtoolize m4; do
        printf '#!/bin/sh\necho "%s was called" >&2\nexit 1\n' "$tool" >"hidden/$tool"
        chmod +x "hidden/$tool"
    done
    PATH=$PWD/hidden:$PATH
}

# build_in DIRECTORY CONFIGURE OPTION...: CONFIGURE is named from that directory.
build_in() (
    mkdir -p "$1"
    cd "$1"
    shift
    quietly env CONFIG_SHELL="$(command -v dash)" dash "$@" --enable-werror CFLAGS=-O0
    quietly make -j "$jobs"
)

# build_release DIRECTORY CONFIGURE OPTION...
build_release() {
    unpack_release
    hide_autotools
    build_in "$@"
}

# expect_passes DIRECTORY TESTS: a skip would prove nothing, so it counts as a failure.
expect_passes() {
    quietly make -C "$1" -j 2 check TESTS="$2" VERBOSE=1
    expect_no_text "$1/test-suite.log" '^SKIP'
}

# expect_main_job BINDIR: those programs, and nothing of a build tree, write and verify a file.
expect_main_job() (
    cd "$(mktemp -d "$scratch/job.XXXXXX")"
    expect_exit 0 env -i PATH="$1" sbk -class file -file data -records 500
    expect_text out '^write: 500 records'
    expect_exit 0 env -i PATH="$1" sbk -class file -file data -readers 2 -records 500 -verify true
    expect_text out '^read: 500 records'
)

# expect_agreement DIRECTORY: that build and the one under test read each other's data and streams.
expect_agreement() {
    for pair in "$1 $SBK_BUILDDIR" "$SBK_BUILDDIR $1"; do
        writer=${pair% *}/sbk-env reader=${pair#* }/sbk-env
        rm -f data
        "$writer" sbk-run -class file -file data -records 999 -data-compressibility 30 >written
        expect_exit 0 "$reader" sbk -class file -file data -readers 1 -records 999 -verify true
        expect_same_report "$1" written
    done
}

# expect_same_report DIRECTORY STREAM: leaves the report in the file report.
expect_same_report() {
    "$1/sbk-env" sbk-perl -csv "$2" >report
    usual sbk-perl -csv "$2" | diff - report || fail "the two builds report $2 differently"
}
