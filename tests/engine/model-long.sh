#!/bin/sh
# Four thousand more seeded combinations of options, each held against a witness: see model.py.
[ ! -w /dev/shm ] || TMPDIR=/dev/shm
# shellcheck source=tests/engine/lib.sh
. "$SBK_SRCDIR/tests/engine/lib.sh"
need python3

python3 "$SBK_SRCDIR/tests/engine/model.py" 300 4000
