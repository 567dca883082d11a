lib_libsbk_la_SOURCES += lib/cli/run.c lib/cli/run.h

# The parts that stand alone, so that unit tests can link them.
noinst_LTLIBRARIES += src/sbk-run/libparts.la
src_sbk_run_libparts_la_SOURCES = \
    src/sbk-run/items/catalog.c src/sbk-run/items/catalog.h \
    src/sbk-run/items/description.c src/sbk-run/items/description.h \
    src/sbk-run/items/distinct.c src/sbk-run/items/distinct.h \
    src/sbk-run/items/items.c src/sbk-run/items/items.h \
    src/sbk-run/items/itemset.c src/sbk-run/items/itemset.h \
    src/sbk-run/items/keyspace.c src/sbk-run/items/keyspace.h \
    src/sbk-run/items/live.c src/sbk-run/items/live.h \
    src/sbk-run/sampler/devices.c src/sbk-run/sampler/devices.h \
    src/sbk-run/sampler/files.c src/sbk-run/sampler/files.h \
    src/sbk-run/sampler/history.c src/sbk-run/sampler/history.h \
    src/sbk-run/sampler/probes.c src/sbk-run/sampler/probes.h \
    src/sbk-run/sampler/stalls.c src/sbk-run/sampler/stalls.h \
    src/sbk-run/sampler/system.c src/sbk-run/sampler/system.h \
    src/sbk-run/source/mixer.c src/sbk-run/source/mixer.h \
    src/sbk-run/source/picker.c src/sbk-run/source/picker.h \
    src/sbk-run/source/quota.c src/sbk-run/source/quota.h \
    src/sbk-run/source/scatter.c src/sbk-run/source/scatter.h \
    src/sbk-run/source/share.c src/sbk-run/source/share.h \
    src/sbk-run/worker/ring.c src/sbk-run/worker/ring.h \
    src/sbk-run/worker/verify.c src/sbk-run/worker/verify.h

man_MANS += man/sbk-run.1 man/sbk-driver.7
bin_PROGRAMS += bin/sbk-run
bin_sbk_run_LDADD = src/sbk-run/libparts.la lib/libsbk.la
bin_sbk_run_SOURCES = \
    src/sbk-run/collector.c src/sbk-run/collector.h \
    src/sbk-run/command.c src/sbk-run/command.h \
    src/sbk-run/cpus.c src/sbk-run/cpus.h \
    src/sbk-run/dataset.c src/sbk-run/dataset.h \
    src/sbk-run/findings.c src/sbk-run/findings.h \
    src/sbk-run/host.c src/sbk-run/host.h \
    src/sbk-run/identity.c src/sbk-run/identity.h \
    src/sbk-run/inputs.c src/sbk-run/inputs.h \
    src/sbk-run/journal.c src/sbk-run/journal.h \
    src/sbk-run/layout.c src/sbk-run/layout.h \
    src/sbk-run/main.c \
    src/sbk-run/patience.c src/sbk-run/patience.h \
    src/sbk-run/progress.c src/sbk-run/progress.h \
    src/sbk-run/run.c src/sbk-run/run.h \
    src/sbk-run/sampler/sampler.c src/sbk-run/sampler/sampler.h \
    src/sbk-run/sampler/target.c src/sbk-run/sampler/target.h \
    src/sbk-run/session.c src/sbk-run/session.h \
    src/sbk-run/source/churner.c src/sbk-run/source/churner.h \
    src/sbk-run/source/follower.c src/sbk-run/source/follower.h \
    src/sbk-run/source/generator.c src/sbk-run/source/generator.h \
    src/sbk-run/source/source.c src/sbk-run/source/source.h \
    src/sbk-run/start.c src/sbk-run/start.h \
    src/sbk-run/supervisor.c src/sbk-run/supervisor.h \
    src/sbk-run/timer.c src/sbk-run/timer.h \
    src/sbk-run/watch.c src/sbk-run/watch.h \
    src/sbk-run/worker/inbox.c src/sbk-run/worker/inbox.h \
    src/sbk-run/worker/loop.c src/sbk-run/worker/loop.h \
    src/sbk-run/worker/nap.c src/sbk-run/worker/nap.h \
    src/sbk-run/worker/pacer.c src/sbk-run/worker/pacer.h \
    src/sbk-run/worker/record.c src/sbk-run/worker/record.h \
    src/sbk-run/worker/request.c src/sbk-run/worker/request.h \
    src/sbk-run/worker/slot.c src/sbk-run/worker/slot.h \
    src/sbk-run/worker/meters.c src/sbk-run/worker/meters.h \
    src/sbk-run/worker/worker.c src/sbk-run/worker/worker.h

TESTS += tests/engine/data.sh tests/engine/failure.sh tests/engine/installed.sh \
    tests/engine/keys.sh tests/engine/pacing.sh tests/engine/shape.sh tests/engine/terminal.sh \
    tests/engine/threads.sh tests/engine/model.sh
LONG_TESTS += tests/engine/model-long.sh

# -rpath makes Libtool build a module that can be loaded, though it is never installed.
check_LTLIBRARIES += tests/engine/faulty.la tests/engine/witness.la
tests_engine_witness_la_LDFLAGS = $(DRIVER_LDFLAGS) -rpath $(driverdir)
tests_engine_faulty_la_LDFLAGS = $(DRIVER_LDFLAGS) -rpath $(driverdir)

if HAVE_CHECK
ENGINE_UNITS = tests/unit/items.test \
    tests/unit/payload.test tests/unit/ring.test tests/unit/stream.test \
    tests/unit/workload.test
check_PROGRAMS += $(ENGINE_UNITS)
TESTS += $(ENGINE_UNITS)
tests_unit_items_test_SOURCES = tests/unit/items.c
tests_unit_items_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_payload_test_SOURCES = tests/unit/payload.c
tests_unit_payload_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_ring_test_SOURCES = tests/unit/ring.c
tests_unit_ring_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_stream_test_SOURCES = tests/unit/stream.c
tests_unit_stream_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
tests_unit_workload_test_SOURCES = tests/unit/workload.c
tests_unit_workload_test_LDADD = src/sbk-run/libparts.la $(UNIT_LIBS)
endif
