lib_libsbk_la_SOURCES += \
    lib/histogram/buckets.h lib/histogram/coding.c \
    lib/histogram/exact.c lib/histogram/exact.h \
    lib/histogram/histogram.c lib/histogram/histogram.h lib/histogram/query.c \
    lib/histogram/tally.c lib/histogram/tally.h
