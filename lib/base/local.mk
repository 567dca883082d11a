noinst_LTLIBRARIES += lib/libbase.la
lib_libbase_la_SOURCES = \
    lib/base/buffer.c lib/base/buffer.h \
    lib/base/clock.c lib/base/clock.h \
    lib/base/diag.c lib/base/diag.h \
    lib/base/hot.h \
    lib/base/io.c lib/base/io.h \
    lib/base/memory.c lib/base/memory.h \
    lib/base/pairs.c lib/base/pairs.h \
    lib/base/portion.h \
    lib/base/random.c lib/base/random.h \
    lib/base/ranges.c lib/base/ranges.h \
    lib/base/text.c lib/base/text.h \
    lib/base/units.c lib/base/units.h
