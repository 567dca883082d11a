#!/bin/sh
# Random runs of several jobs and nodes, merged in any order, against a model of their totals.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

for seed in 1 2 3 4 5 6 7 8; do
    case_of "seed $seed"
    python3 -B "$SBK_SRCDIR/tests/report/model.py" "$seed"
done
