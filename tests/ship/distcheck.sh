#!/bin/sh
# make distcheck, by a user who is not root, with the quick tests in place of them all.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
need_json

# Root could write to the source directory, which distcheck makes read-only.
as_user() {
    set -- env -i PATH=/usr/local/bin:/usr/bin:/bin HOME="$scratch" "$@"
    if [ "$(id -u)" = 0 ]; then
        chown -R 65534:65534 "$scratch"
        set -- setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
    fi
    quietly "$@"
}

unpack_release
cd source
as_user ./configure
as_user make -j "$jobs" distcheck DISTCHECK_CONFIGURE_FLAGS='--enable-werror CFLAGS=-O0' \
    TESTS="$quick_tests" VERBOSE=1
expect_text "$scratch/step.log" '^# SKIP: +0'
expect_text "$scratch/step.log" 'archives ready for distribution'
