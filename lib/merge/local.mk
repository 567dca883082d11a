lib_libsbk_la_SOURCES += \
    lib/cli/aggregate.c lib/cli/aggregate.h \
    lib/merge/conductor.h \
    lib/merge/merger.h
