TESTS += tests/faults/full-disk.sh tests/faults/limits.sh tests/faults/output.sh \
    tests/faults/stages.sh
LONG_TESTS += tests/faults/soak.sh
