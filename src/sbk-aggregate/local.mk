bin_PROGRAMS += bin/sbk-aggregate
bin_sbk_aggregate_SOURCES = \
    src/sbk-aggregate/client.c src/sbk-aggregate/client.h \
    src/sbk-aggregate/endpoint.c src/sbk-aggregate/endpoint.h \
    src/sbk-aggregate/files.c src/sbk-aggregate/files.h \
    src/sbk-aggregate/hub.c src/sbk-aggregate/hub.h \
    src/sbk-aggregate/key.c src/sbk-aggregate/key.h \
    src/sbk-aggregate/link.c src/sbk-aggregate/link.h \
    src/sbk-aggregate/listener.c src/sbk-aggregate/listener.h \
    src/sbk-aggregate/output.c src/sbk-aggregate/output.h \
    src/sbk-aggregate/parent.c src/sbk-aggregate/parent.h \
    src/sbk-aggregate/place.c src/sbk-aggregate/place.h \
    src/sbk-aggregate/uplink.c src/sbk-aggregate/uplink.h \
    src/sbk-aggregate/waits.c src/sbk-aggregate/waits.h \
    src/sbk-aggregate/main.c src/sbk-aggregate/shared.h
bin_sbk_aggregate_LDADD = lib/libsbk.la $(OPENSSL_LIBS)

TESTS += \
    tests/aggregate/barrier.sh tests/aggregate/clock.sh tests/aggregate/jobs.sh \
    tests/aggregate/key.sh \
    tests/aggregate/leave.sh tests/aggregate/listen.sh tests/aggregate/merge.sh \
    tests/aggregate/ranks.sh tests/aggregate/targets.sh
LONG_TESTS += tests/aggregate/slurm.sh
man_MANS += man/sbk-aggregate.1
