lib_libsbk_la_SOURCES += lib/cli/run.c lib/cli/run.h

# The parts that stand alone, so that unit tests can link them.
noinst_LTLIBRARIES += src/sbk-run/libparts.la
src_sbk_run_libparts_la_SOURCES = \
    src/sbk-run/keyspace.c src/sbk-run/keyspace.h \
    src/sbk-run/picker.c src/sbk-run/picker.h \
    src/sbk-run/ring.c src/sbk-run/ring.h \
    src/sbk-run/scatter.c src/sbk-run/scatter.h \
    src/sbk-run/verify.c src/sbk-run/verify.h

man_MANS += man/sbk-run.1 man/sbk-driver.7
bin_PROGRAMS += bin/sbk-run
bin_sbk_run_LDADD = src/sbk-run/libparts.la lib/libsbk.la
bin_sbk_run_SOURCES = \
    src/sbk-run/collector.c src/sbk-run/collector.h \
    src/sbk-run/command.c src/sbk-run/command.h \
    src/sbk-run/cpus.c src/sbk-run/cpus.h \
    src/sbk-run/findings.c src/sbk-run/findings.h \
    src/sbk-run/follow.c src/sbk-run/follow.h \
    src/sbk-run/host.c src/sbk-run/host.h \
    src/sbk-run/inputs.c src/sbk-run/inputs.h \
    src/sbk-run/issue.c src/sbk-run/issue.h \
    src/sbk-run/journal.c src/sbk-run/journal.h \
    src/sbk-run/layout.c src/sbk-run/layout.h \
    src/sbk-run/loop-async.c \
    src/sbk-run/loop-plain.c \
    src/sbk-run/loop.c src/sbk-run/loop.h \
    src/sbk-run/main.c \
    src/sbk-run/nap.c src/sbk-run/nap.h \
    src/sbk-run/patience.c src/sbk-run/patience.h \
    src/sbk-run/progress.c src/sbk-run/progress.h \
    src/sbk-run/record.c src/sbk-run/record.h \
    src/sbk-run/run.c src/sbk-run/run.h \
    src/sbk-run/session.c src/sbk-run/session.h \
    src/sbk-run/slot.c src/sbk-run/slot.h \
    src/sbk-run/start.c src/sbk-run/start.h \
    src/sbk-run/supervisor.c src/sbk-run/supervisor.h \
    src/sbk-run/timer.c src/sbk-run/timer.h \
    src/sbk-run/watch.c src/sbk-run/watch.h \
    src/sbk-run/worker.c src/sbk-run/worker.h

TESTS += tests/engine/data.sh tests/engine/failure.sh tests/engine/installed.sh \
    tests/engine/keys.sh tests/engine/pacing.sh tests/engine/shape.sh tests/engine/terminal.sh \
    tests/engine/threads.sh

# -rpath makes Libtool build a module that can be loaded, though it is never installed.
check_LTLIBRARIES += tests/engine/faulty.la
tests_engine_faulty_la_LDFLAGS = $(DRIVER_LDFLAGS) -rpath $(driverdir)

if HAVE_CHECK
ENGINE_UNITS = tests/unit/payload.test tests/unit/ring.test tests/unit/stream.test \
    tests/unit/workload.test
check_PROGRAMS += $(ENGINE_UNITS)
TESTS += $(ENGINE_UNITS)
tests_unit_payload_test_SOURCES = tests/unit/payload.c
tests_unit_payload_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_ring_test_SOURCES = tests/unit/ring.c
tests_unit_ring_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_stream_test_SOURCES = tests/unit/stream.c
tests_unit_stream_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_workload_test_SOURCES = tests/unit/workload.c
tests_unit_workload_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
endif
