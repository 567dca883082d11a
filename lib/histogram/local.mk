lib_libsbk_la_SOURCES += \
    lib/histogram/buckets.h lib/histogram/coding.c \
    lib/histogram/exact.c lib/histogram/exact.h \
    lib/histogram/histogram.c lib/histogram/histogram.h lib/histogram/query.c \
    lib/histogram/tally.c lib/histogram/tally.h

if HAVE_CHECK
check_PROGRAMS += tests/unit/histogram.test
TESTS += tests/unit/histogram.test
tests_unit_histogram_test_SOURCES = tests/unit/histogram.c
tests_unit_histogram_test_LDADD = $(UNIT_LIBS)
endif
