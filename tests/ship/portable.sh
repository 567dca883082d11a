#!/bin/sh
# The tarball, built in place by clang with every library but no call that only Linux has; then
# installed, used without its source, and uninstalled.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
need clang nm
need_json

build_release source ./configure CC=clang --disable-linux

case_of 'no Linux-only call is linked'
nm -u source/bin/sbk* source/modules/.libs/*.so >symbols
expect_text symbols ' pthread_create'
expect_no_text symbols ' (epoll_|io_uring_|sched_[gs]etaffinity)'
expect_no_text symbols ' (eventfd|fallocate(64)?|memfd_create|prctl|statx|syscall)(@|$)'

expect_passes source "$quick_tests"
expect_agreement source

case_of 'make install'
quietly make -C source install DESTDIR="$PWD/stage"
mv source away
expect_main_job "$PWD/stage/usr/local/bin"
mv away source

case_of 'make uninstall'
quietly make -C source uninstall DESTDIR="$PWD/stage"
expect_equal "$(find stage ! -type d)" '' 'what is left'

case_of 'make distclean'
quietly make -C source distclean
tar -tzf sbk.tar.gz | sed '/\/$/d; s|[^/]*|source|' | sort >shipped
find source ! -type d | sort | diff shipped -
