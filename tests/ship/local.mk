# Each of these builds the whole of SBK again, in another way.
LONG_TESTS += tests/ship/32-bit.sh tests/ship/clone.sh tests/ship/debian.sh \
    tests/ship/distcheck.sh tests/ship/musl.sh tests/ship/portable.sh
