#!/bin/sh
# A clone of the last commit builds, leaves git nothing to report, and runs once installed.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
need git autoreconf clang
[ -e "$SBK_SRCDIR/.git" ] || skip 'the source is not a git checkout'

quietly git clone "file://$SBK_SRCDIR" clone
quietly clone/bootstrap
build_in clone ./configure CC=clang --disable-optional --prefix="$PWD/prefix"
expect_equal "$(git -C clone status --porcelain)" '' 'the status'
quietly make -C clone install
rm -rf clone
expect_main_job "$PWD/prefix/bin"
