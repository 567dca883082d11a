#!/bin/sh
# The tarball against musl.
# shellcheck source=tests/ship/lib.sh
. "$SBK_SRCDIR/tests/ship/lib.sh"
need musl-gcc pkg-config ar
need_json

# Debian has no libraries for musl. Its static zlib and jansson serve, given the few functions of
# glibc's that they call.
mkdir include lib
musl-gcc -c -fPIC -o fortify.o "$SBK_SRCDIR/tests/ship/fortify.c"
for name in z jansson; do
    cp "$(gcc -print-file-name="lib$name.a")" lib
    ar -rs "lib/lib$name.a" fortify.o
done
cp /usr/include/zlib.h /usr/include/zconf.h /usr/include/jansson*.h include

build_release build ../source/configure CC=musl-gcc CPPFLAGS=-I../include LDFLAGS=-L../lib \
    --disable-optional --with-jansson
grep -q ld-musl build/bin/sbk-run || fail 'sbk-run does not use musl'
expect_passes build "$quick_tests"
expect_agreement build
