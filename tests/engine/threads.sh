#!/bin/sh
# The ring under ThreadSanitizer.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need cc pkg-config setarch
need_feature CHECK

echo 'int main(void) { return 0; }' >empty.c
cc -fsanitize=thread empty.c 2>/dev/null || skip 'the compiler has no ThreadSanitizer'

cd "$SBK_SRCDIR"
# shellcheck disable=SC2046 # a list of flags
cc -fsanitize=thread -O1 -g -include "$SBK_BUILDDIR/config.h" -Iinclude -Ilib -Isrc \
    -o "$scratch/ring" tests/unit/ring.c tests/unit/main.c src/sbk-run/worker/ring.c \
    lib/stream/block.c lib/stream/frame.c lib/base/buffer.c lib/base/clock.c lib/base/diag.c \
    lib/base/memory.c lib/base/text.c -lz $(pkg-config --cflags --libs check)
# Some kernels randomise addresses more widely than the sanitizer's memory layout allows.
CK_FORK=no TSAN_OPTIONS=halt_on_error=1 setarch "$(uname -m)" -R "$scratch/ring"
