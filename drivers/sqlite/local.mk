if HAVE_SQLITE
driver_LTLIBRARIES += modules/sqlite.la
modules_sqlite_la_SOURCES = \
    drivers/sqlite/dialect.c \
    drivers/sqlite/file.c drivers/sqlite/file.h \
    drivers/sqlite/lite.h \
    drivers/sqlite/session.c \
    drivers/sqlite/sqlite.c
modules_sqlite_la_CPPFLAGS = $(DRIVER_CPPFLAGS) $(SQLITE_CFLAGS)
modules_sqlite_la_LDFLAGS = $(DRIVER_LDFLAGS)
modules_sqlite_la_LIBADD = drivers/common/libcommon.la $(SQLITE_LIBS)
man_MANS += man/sbk-sqlite.7
endif

TESTS += tests/conformance/sqlite.sh tests/conformance/full-disk.sh
