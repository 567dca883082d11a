lib_libsbk_la_SOURCES += \
    lib/cli/aggregate.c lib/cli/aggregate.h \
    lib/merge/conductor.c lib/merge/conductor.h \
    lib/merge/counts.h \
    lib/merge/departures.c lib/merge/departures.h \
    lib/merge/go.c lib/merge/go.h \
    lib/merge/hello.c lib/merge/hello.h \
    lib/merge/hostsum.c lib/merge/hostsum.h \
    lib/merge/input.c \
    lib/merge/member.c lib/merge/member.h \
    lib/merge/merger.c lib/merge/merger.h \
    lib/merge/nodes.c lib/merge/nodes.h \
    lib/merge/offset.c lib/merge/offset.h \
    lib/merge/reducer.c lib/merge/reducer.h \
    lib/merge/roster.c lib/merge/roster.h \
    lib/merge/shift.c lib/merge/shift.h \
    lib/merge/skew.c lib/merge/skew.h \
    lib/merge/state.h \
    lib/merge/team.c lib/merge/team.h \
    lib/net/address.c lib/net/address.h \
    lib/net/dial.c lib/net/dial.h

if HAVE_CHECK
check_PROGRAMS += tests/unit/conductor.test tests/unit/merger.test
TESTS += tests/unit/conductor.test tests/unit/merger.test
MERGE_RIG = tests/unit/merge-rig.c tests/unit/merge-rig.h
tests_unit_conductor_test_SOURCES = tests/unit/conductor.c $(MERGE_RIG)
tests_unit_conductor_test_LDADD = $(UNIT_LIBS)
tests_unit_merger_test_SOURCES = tests/unit/merger.c $(MERGE_RIG)
tests_unit_merger_test_LDADD = $(UNIT_LIBS)
endif
