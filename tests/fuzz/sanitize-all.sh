#!/bin/sh
# Every test and a longer spell of fuzzing, under the sanitizers.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need clang make

"$SBK_SRCDIR/tests/fuzz/sanitize" "$SBK_BUILDDIR/sanitized-long" long
