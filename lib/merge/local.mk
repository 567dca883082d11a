lib_libsbk_la_SOURCES += \
    lib/cli/aggregate.c lib/cli/aggregate.h \
    lib/merge/conductor.c lib/merge/conductor.h \
    lib/merge/counts.h \
    lib/merge/hello.c lib/merge/hello.h \
    lib/merge/input.c \
    lib/merge/merger.c lib/merge/merger.h \
    lib/merge/offset.c lib/merge/offset.h \
    lib/merge/reducer.c lib/merge/reducer.h \
    lib/merge/shift.c lib/merge/shift.h \
    lib/merge/skew.c lib/merge/skew.h \
    lib/merge/state.h \
    lib/net/address.c lib/net/address.h \
    lib/net/dial.c lib/net/dial.h
